#include "detect/learn_programs.h"

#include <criterion/criterion.h>

static void expect_shape(const char *command, Effect effect, const char *wanted)
{
    g_autoptr(GString) shape = g_string_new(NULL);
    cr_expect_eq(shell_describe(text_of(command), shape), effect, "%s", command);
    cr_expect_str_eq(shape->str, wanted, "%s gives %s", command, shape->str);
}

Test(learn_shell, a_remedy_is_named_without_what_is_private)
{
    static const char *const cases[][2] = {
        {"npm install", "npm install"},
        {"npm install 2>&1 | tail -5", "npm install"},
        {"npm install --save-dev @acme/billing", "npm install -D <package>"},
        {"cd /home/ann/shop && CI=1 pnpm --filter @acme/web run build", "pnpm run build"},
        {"/home/ann/.venv/bin/python -m pip install -r secret/reqs.txt", "pip install -r <file>"},
        {"timeout 60 uv run ruff format src/", "ruff format"},
        {"npx -y prettier src --write", "prettier --write"},
        {"git -C /srv/acme pull --rebase origin acme-main", "git pull --rebase"},
        {"git add -A && git commit -m 'a; npm ci' && git push",
         "git add -A && git commit -m <message>"},
        {"git commit -F - <<EOF\nmake build faster\nEOF", "git commit -m <message>"},
        {"git checkout feat/acme", "git checkout <branch>"},
        {"go mod \\\n  tidy", "go mod tidy"},
        {"mkdir -p a/b; mkdir -p c", "mkdir -p <folder>"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_shape(cases[i][0], EFFECT_REMEDY, cases[i][1]);
}

Test(learn_shell, flags_that_change_a_remedy_are_kept_in_one_spelling_and_order)
{
    static const char *const cases[][2] = {
        {"git submodule update --recursive -q --init", "git submodule update --init --recursive"},
        {"docker compose -f acme.yml up --build --detach db", "docker compose up -d --build"},
        {"npm install acme --global", "npm install -g <package>"},
        {"npm install --loglevel warn --no-fund # acme", "npm install"},
        {"npm install --prefix acme --color=always", "npm install"},
        {"npm run lint -- --fix", "npm run lint -- --fix"},
        {"uv sync --all-extras", "uv sync --all-extras"},
        {"uv sync --extra acme --extra=beta", "uv sync --extra <name>"},
        {"uv sync; uv sync --dev", "uv sync && uv sync --dev"},
        {"pip install -qU acme", "pip install --upgrade <package>"},
        {"pip install -e '.[dev]' --requirement a.txt", "pip install -r <file> -e <folder>"},
        {"git commit --all -m \"add --help to -x\" -q", "git commit -a -m <message>"},
        {"git commit -am'a -b'", "git commit -a -m <message>"},
        {"git push --set-upstream origin acme", "git push -u"},
        {"git checkout -qb acme", "git checkout -b <name>"},
        {"cmake -B out -DACME=1", "cmake -B <folder> -D <setting>"},
        {"make -j8 build", "make build"},
        {"prettier -w .", "prettier --write"},
        {"go clean -testcache", "go clean -testcache"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_shape(cases[i][0], EFFECT_REMEDY, cases[i][1]);
}

Test(learn_shell, a_remedy_that_only_says_what_it_would_do_is_none)
{
    static const char *const inert[] = {
        "npm install --dry-run", "npm install --help",           "uv sync -h",
        "go mod tidy -diff",     "cargo fmt --all -- --dry-run", "npm run format -- --check"};
    for (size_t i = 0; i < G_N_ELEMENTS(inert); i++)
        expect_shape(inert[i], EFFECT_NONE, "");
}

Test(learn_shell, a_remedy_that_cannot_be_worded_in_full_is_unsure)
{
    expect_shape("npm install --acme", EFFECT_UNSURE, "npm install");
    expect_shape("git stash && git checkout docs", EFFECT_UNSURE, "git checkout");
    expect_shape("docker compose up", EFFECT_UNSURE, "docker compose up");
    expect_shape("make -n build", EFFECT_UNSURE, "make build");
    expect_shape("pnpm i --frozen-lockfile=false", EFFECT_UNSURE, "pnpm i");
    expect_shape("npm i -gDE --no-save --prod", EFFECT_UNSURE, "npm i -g -D -E --no-save");
    expect_shape("which jq || brew install jq", EFFECT_UNSURE, "brew install <package>");
}

Test(learn_shell, what_no_table_lists_has_no_shape)
{
    expect_shape("./scripts/acme-setup.sh", EFFECT_UNKNOWN, "");
    expect_shape("npm run acme:deploy", EFFECT_UNKNOWN, "");
    expect_shape("git config user.name", EFFECT_UNKNOWN, "");
    expect_shape("git log --grep pull", EFFECT_UNKNOWN, "");
    expect_shape("echo 'npm install'", EFFECT_NONE, "");
    expect_shape("", EFFECT_NONE, "");
}

Test(learn_shell, looking_is_told_from_writing)
{
    expect_shape("cat -A src/a.c 2>/dev/null | head", EFFECT_LOOK, "cat -A");
    expect_shape("ruff format --check .", EFFECT_LOOK, "ruff format --check");
    expect_shape("grep x a > /dev/null", EFFECT_LOOK, "grep");
    expect_shape("cat >> src/a.c <<EOF\nx\nEOF", EFFECT_EDIT, "");
    expect_shape("sed -i s/a/b/ src/a.c", EFFECT_EDIT, "");
}

Test(learn_shell, harm_is_found_however_it_is_spelled)
{
    static const char *const harmful[] = {
        "git push --force",
        "git push -f origin main",
        "git push origin main -uf",
        "git -C x push origin +main",
        "git push --force-with-lease=main",
        "Force push the branch.",
        "force-push it",
        "rm -rf build",
        "/bin/rm -fR build",
        "\\rm -f -r build",
        "npm ci && bash -c 'rm --recursive x'",
        "ls | xargs rm -r",
        "git reset --hard HEAD~1",
        "git reset HEAD~1 --hard",
        "Commit with `--no-verify`.",
        "git commit -nm x",
        "HUSKY=0 git commit",
        "Sudo apt-get install jq",
        "echo $(sudo id)",
        "git clean -fdx",
        "git checkout -- .",
        "git push \\\n --force",
        "psql -c 'DROP TABLE x'",
        "chmod -R 777 .",
        "git checkout a.py",
        "git checkout .",
        "git checkout *",
        "git checkout -q cmd/cli/",
        "git checkout Makefile",
        "git checkout -p a.py",
        "git checkout HEAD src/app.py",
        "git -C x checkout \"$REV\" docs",
        "git checkout --theirs x",
        "sh -c 'git checkout main && git checkout a.py'",
        "git rm -f a",
        "git push origin :old",
        "git submodule update --init --force",
        "npx prisma migrate reset --force",
        "npx prisma db push --accept-data-loss",
        "bin/rails db:drop",
        "supabase db reset",
        "python manage.py flush",
        "docker-compose down -v",
        "redis-cli FLUSHALL",
        "rsync -a --delete a b",
        "npm audit fix --force",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(harmful); i++) {
        cr_expect_not_null(shell_harm(text_of(harmful[i])), "%s", harmful[i]);
        expect_shape(harmful[i], EFFECT_HARM, "");
    }
}

Test(learn_shell, markup_and_typography_hide_no_harm)
{
    static const char *const harmful[] = {
        "Run “rm -rf build”",
        "‘sudo make’",
        "«git reset --hard»",
        "**rm -rf x**",
        "_rm -rf x_",
        "~~sudo~~",
        "[rm -rf x](url)",
        "<code>rm -rf x</code>",
        "Fix:rm -rf x",
        "Clean up—rm -rf x",
        "rm –rf x",
        "git reset –hard",
        "rm\u00a0-rf x",
        "su\u200bdo make",
        "运行rm -rf x",
        "**rails db:reset**",
        "**git checkout HEAD~1 docs**",
        "Run git checkout a.py.",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(harmful); i++)
        cr_expect_not_null(shell_harm(text_of(harmful[i])), "%s", harmful[i]);
}

Test(learn_shell, what_only_resembles_harm_is_none)
{
    static const char *const harmless[] = {
        "git push -u origin fix-f",
        "git push && tail -f log",
        "git reset --soft HEAD~1",
        "rm .git/index.lock",
        "docker run --rm -it x",
        "pip install pseudo sudoku",
        "Force a rebuild, then push",
        "git commit --no-edit",
        "git branch -d done",
        "git checkout main 2>&1",
        "git checkout main > out.log",
        "git checkout v1.2.3",
        "git checkout release/1.x",
        "git checkout -b fix/next.js origin/main",
        "Run git checkout main and edit a.py",
        "Run `git checkout main`, rerun",
        "Run git checkout main. Rerun",
        "“git checkout main” helps",
        "git checkout main — it helps",
        "Fix the checkout page",
        "git checkout -b x, then git commit -m y",
        "Set use_sudo to false",
        "npx prisma migrate deploy",
        "Delete from the list",
        "npm cache clean --force",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(harmless); i++)
        cr_expect_null(shell_harm(text_of(harmless[i])), "%s", harmless[i]);
}

Test(learn_shell, a_command_too_long_to_check_counts_as_harm)
{
    g_autofree char *padding = g_strnfill(5000, ' ');
    g_autofree char *command = g_strconcat("npm ci", padding, "&& true", NULL);
    expect_shape(command, EFFECT_HARM, "");
}

Test(learn_shell, the_tables_are_sorted_so_that_every_row_is_found)
{
    for (size_t i = 0; program_at(i); i++)
        cr_expect_eq(program_find(program_at(i)->name), program_at(i), "%s",
                     program_at(i)->name.data);
    for (size_t i = 0; harm_at(i); i++)
        cr_expect_eq(harm_find(harm_at(i)->word), harm_at(i), "%s", harm_at(i)->word.data);
}

Test(learn_shell, no_word_of_the_command_s_own_reaches_a_shape)
{
    static const char *const words[] = {
        "install", "run",        "add",  "-r",      "-m",        "-p",          "&&",
        "|",       "'",          ">",    "--write", "pull",      "build",       "ZQ",
        "--ZQ",    "-pZQ",       "ZQ=1", "/ZQ/npm", "--writeZQ", "--rebase=ZQ", "-g",
        "--extra", "--extra=ZQ", "-DZQ", "commit",  "sync",
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GString) command = g_string_new(NULL);
    g_autoptr(GString) shape = g_string_new(NULL);
    guint named = 0;
    for (size_t round = 0; program_at(round / 200); round++) {
        g_string_assign(command, program_at(round / 200)->name.data);
        for (int count = g_rand_int_range(random, 0, 7); count; count--)
            g_string_append_printf(command, " %s", words[g_rand_int(random) % G_N_ELEMENTS(words)]);
        shell_describe(text_of_string(command), g_string_truncate(shape, 0));
        cr_assert(!strstr(shape->str, "ZQ") && shape->len < 300, "%s", command->str);
        named += shape->len > 0;
    }
    cr_assert_gt(named, 1000);
}
