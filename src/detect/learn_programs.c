#include "detect/learn_programs.h"

#include <stdlib.h>

#define NODE_PACKAGES                                                                              \
    "install <package>|install|i <package>|i|ci|add <package>|update|rebuild|link|dedupe"
#define PIP_PACKAGES "install <package>|install"
#define NODE_FLAGS                                                                                 \
    "-g --global|-D --save-dev --dev|-E --save-exact --exact|--frozen-lockfile|"                   \
    "--no-frozen-lockfile|--immutable|--legacy-peer-deps|--ignore-scripts|--no-save|"              \
    "--package-lock-only|--lockfile-only|--production --prod|--include=dev|--omit=dev|"            \
    "--include=optional"
#define NODE_PLAIN                                                                                 \
    "--prefix --cwd --dir -C --filter -F --workspace <where>|"                                     \
    "-r --recursive --workspaces|"                                                                 \
    "-s -S --save --no-audit --no-fund --prefer-offline --if-present"
#define PIP_FLAGS                                                                                  \
    "--upgrade -U|--user|--force-reinstall|--no-deps|--no-build-isolation|"                        \
    "--no-cache-dir|--pre|-r --requirement <file>|-e --editable <folder>"
#define PIP_PLAIN "--disable-pip-version-check --no-input|--progress-bar <style>"
#define SYSTEM_FLAGS "-y --yes --assume-yes|--no-install-recommends|--reinstall|--no-cache"
#define DOCKER_FLAGS                                                                               \
    "up -d --detach|--wait|--build|--force-recreate|--no-deps|--no-cache|build --pull|"            \
    "--platform <platform>|build -t --tag <name>"
#define DOCKER_PLAIN "-f --file -p --project-name <where>|--progress <style>"
#define GRADLE_FLAGS "--refresh-dependencies|--rerun-tasks|-x --exclude-task <task>"
#define GRADLE_PLAIN "--info --stacktrace --no-daemon|--console <style>"

const char program_scripts[] =
    "build|compile|clean|format|fmt|lint:fix|lint -- --fix|lint --fix|fix|"
    "generate|codegen|install|deps|setup|bootstrap|migrate|db:migrate|prepare";

const char flags_plain[] =
    "-q --quiet --silent -v --verbose --color --no-color --progress --no-progress|"
    "--loglevel --log-level --reporter --output-format <style>";
const char flags_inert[] =
    "-h --help -help --dry-run --check -check --diff -diff --list --simulate";

const char word_branches[] =
    "main|master|develop|trunk|origin/*|feat/*|feature/*|fix/*|hotfix/*|chore/*|release/*";
const char word_paths[] = ".*|/*|~*|**|src|src/*|lib|lib/*|Makefile|Dockerfile|Gemfile";
const char word_sequels[] = "#*|–|—|after|again|and|before|first|if|in|instead|or|so|then|to|when";

/* Sorted by name. */
static const Program programs[] = {
    {TEXT_INIT("."), "<script>"},
    {TEXT_INIT("apk"), "add <package>", .flags = SYSTEM_FLAGS},
    {TEXT_INIT("apt"), "install <package>|update", .flags = SYSTEM_FLAGS},
    {TEXT_INIT("apt-get"), "install <package>|update", .flags = SYSTEM_FLAGS},
    {TEXT_INIT("awk"), .looks = ""},
    {TEXT_INIT("biome"), "check --write|format --write|lint --write", .flags = "--unsafe"},
    {TEXT_INIT("black"), .looks = "--check|--diff", .remedies = ""},
    {TEXT_INIT("brew"), "install <package>|upgrade|link|services start", .flags = "--cask"},
    {TEXT_INIT("bun"), NODE_PACKAGES, .wraps = "exec|dlx", .kind = PROGRAM_RUNNER,
     .flags = NODE_FLAGS, .plain = NODE_PLAIN},
    {TEXT_INIT("bundle"), "install|update|add <package>", .wraps = "exec"},
    {TEXT_INIT("bunx"), .wraps = ""},
    {TEXT_INIT("cargo"),
     "add <package>|install <package>|update|fetch|fmt|fix|clippy --fix|clean|build", "fmt --check",
     .flags = "--release -r|--all|--workspace|--all-targets|--all-features|--no-default-features|"
              "--features -F <names>|--dev|--locked|--allow-dirty|--allow-staged|"
              "-p --package <package>|--precise <version>|--path <folder>",
     .plain = "--manifest-path <where>|-j --jobs <count>"},
    {TEXT_INIT("cat"), .looks = "-A|"},
    {TEXT_INIT("cd"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("chmod"), "+x <file>|u+x <file>|<mode> <file>", .flags = "-R --recursive"},
    {TEXT_INIT("clang-format"), "-i", .flags = "--style -style <style>"},
    {TEXT_INIT("cmake"), "--build|--install|",
     .flags = "--preset <name>|-S <folder>|-B <folder>|-G <generator>|-D <setting>|--fresh|"
              "--target -t <name>|--config <name>|--clean-first",
     .plain = "-j --parallel <count>"},
    {TEXT_INIT("composer"), "install|update|require <package>|dump-autoload",
     .flags = "--dev|--no-dev|-W --with-all-dependencies", .plain = "-n --no-interaction"},
    {TEXT_INIT("conda"), "install <package>|activate", .flags = "-y --yes|-c --channel <channel>",
     .plain = "-n --name <where>"},
    {TEXT_INIT("corepack"), "enable"},
    {TEXT_INIT("cp"), ".env.example .env|.env.sample .env", .plain = "-n"},
    {TEXT_INIT("cut"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("diff"), .looks = ""},
    {TEXT_INIT("dnf"), "install <package>", .flags = SYSTEM_FLAGS},
    {TEXT_INIT("docker"),
     "compose up -d|compose up --wait|compose build|compose restart|compose pull|build|"
     "pull|start|restart|login",
     .unsure = "compose up", .flags = DOCKER_FLAGS, .plain = DOCKER_PLAIN},
    {TEXT_INIT("docker-compose"), "up -d|up --wait|build|restart|pull", .unsure = "up",
     .flags = DOCKER_FLAGS, .plain = DOCKER_PLAIN},
    {TEXT_INIT("dotnet"), "restore|add package <package>|format|clean|build",
     .flags = "-c --configuration <name>|--no-restore", .plain = "--nologo"},
    {TEXT_INIT("echo"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("env"), .wraps = ""},
    {TEXT_INIT("eslint"), "--fix", .plain = "--cache|--ext -c --config <where>"},
    {TEXT_INIT("find"), .looks = ""},
    {TEXT_INIT("gem"), "install <package>", .flags = "--version -v <version>|--user-install"},
    {TEXT_INIT("gh"), "auth login|auth refresh|auth switch|auth setup-git|repo set-default",
     .flags = "-s --scopes <scopes>|--user -u <name>", .plain = "-h --hostname <where>"},
    {TEXT_INIT("git"),
     "pull|fetch|stash pop|stash apply|stash|add|commit|init|checkout -b <name>|"
     "checkout <branch>|switch <name>|merge --abort|merge --continue|merge|"
     "rebase --continue|rebase --abort|rebase|cherry-pick --continue|"
     "cherry-pick --abort|push|submodule update|lfs pull|remote add|"
     "config --global user.email <value>|config --global user.name <value>|"
     "config user.email <value>|config user.name <value>|worktree prune",
     "diff|show|blame|grep|stash list|stash show", .unsure = "checkout",
     .flags = "pull --rebase -r|--no-rebase|--ff-only|--no-ff|--autostash|"
              "--allow-unrelated-histories|fetch --all|fetch --prune -p|--tags|--unshallow|"
              "stash -u --include-untracked|stash --keep-index -k|add -A --all|add -u --update|"
              "commit -a --all|--amend|--allow-empty|--no-edit|commit -s --signoff|"
              "commit -m --message -F --file <message>|push -u --set-upstream|switch -c --create|"
              "--init|--recursive|--remote|--recurse-submodules",
     .plain = "--stat --no-stat --no-pager|-m --message <text>"},
    {TEXT_INIT("go"),
     "mod tidy|mod download|mod vendor|mod init|get <package>|install <package>|"
     "generate|fmt|clean|work sync",
     .flags = "get -u|-cache|-testcache|-modcache", .plain = "-x"},
    {TEXT_INIT("gofmt"), "-w", .flags = "-s", .plain = "-l"},
    {TEXT_INIT("gofumpt"), "-w", .flags = "-extra", .plain = "-l"},
    {TEXT_INIT("goimports"), "-w", .flags = "-local <prefix>", .plain = "-l"},
    {TEXT_INIT("golangci-lint"), "run --fix|fmt|cache clean",
     .plain = "--timeout -c --config <value>"},
    {TEXT_INIT("gradle"), "clean|build|spotlessApply", .flags = GRADLE_FLAGS,
     .plain = GRADLE_PLAIN},
    {TEXT_INIT("gradlew"), "clean|build|spotlessApply", .flags = GRADLE_FLAGS,
     .plain = GRADLE_PLAIN},
    {TEXT_INIT("grep"), .looks = ""},
    {TEXT_INIT("head"), .looks = ""},
    {TEXT_INIT("isort"), .looks = "--check|--diff", .remedies = ""},
    {TEXT_INIT("jq"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("just"), .kind = PROGRAM_RUNNER},
    {TEXT_INIT("ls"), .looks = ""},
    {TEXT_INIT("make"), .kind = PROGRAM_RUNNER, .flags = "-B --always-make",
     .plain = "-s --no-print-directory|-C -f <where>|-j --jobs <count>"},
    {TEXT_INIT("mise"), "trust|use", .kind = PROGRAM_RUNNER, .flags = "-g --global"},
    {TEXT_INIT("mkdir"), "<folder>", .flags = "-p --parents"},
    {TEXT_INIT("mvn"), "clean|install|compile|spotless:apply", .flags = "-U --update-snapshots",
     .plain = "-B --batch-mode -ntp|-f -pl <where>"},
    {TEXT_INIT("npm"), NODE_PACKAGES, .wraps = "exec|dlx", .kind = PROGRAM_RUNNER,
     .flags = NODE_FLAGS, .plain = NODE_PLAIN "|-w <where>"},
    {TEXT_INIT("npx"), .wraps = ""},
    {TEXT_INIT("nvm"), "install|use", .flags = "--lts"},
    {TEXT_INIT("od"), .looks = ""},
    {TEXT_INIT("perl"), .edits = "-i"},
    {TEXT_INIT("pip"), PIP_PACKAGES, .flags = PIP_FLAGS, .plain = PIP_PLAIN},
    {TEXT_INIT("pip3"), PIP_PACKAGES, .flags = PIP_FLAGS, .plain = PIP_PLAIN},
    {TEXT_INIT("pipx"), "install <package>"},
    {TEXT_INIT("playwright"), "install", .flags = "--with-deps"},
    {TEXT_INIT("pnpm"), NODE_PACKAGES, .wraps = "exec|dlx", .kind = PROGRAM_RUNNER,
     .flags = NODE_FLAGS "|-w --workspace-root", .plain = NODE_PLAIN},
    {TEXT_INIT("pod"), "install|update", .flags = "--repo-update"},
    {TEXT_INIT("poetry"), "install|lock|update|add <package>", .wraps = "run",
     .flags = "--all-extras|--extras -E <names>|--with <groups>|--group -G <name>|--no-root|"
              "--no-update",
     .plain = "-n --no-interaction"},
    {TEXT_INIT("pre-commit"), "install|run", .flags = "--all-files -a"},
    {TEXT_INIT("prettier"), "--write", .flags = "--write -w",
     .plain = "--cache -u --ignore-unknown|--config <where>"},
    {TEXT_INIT("printf"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("prisma"), "generate|migrate dev|migrate deploy", .flags = "--name <name>",
     .plain = "--schema <where>"},
    {TEXT_INIT("pwd"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("python"), .wraps = "-m"},
    {TEXT_INIT("python3"), .wraps = "-m"},
    {TEXT_INIT("rails"), "db:migrate|db:create"},
    {TEXT_INIT("rg"), .looks = ""},
    {TEXT_INIT("rubocop"), "-a", .flags = "-a --autocorrect"},
    {TEXT_INIT("ruff"), "format|check --fix", "format --check",
     .flags = "--unsafe-fixes|--select <rules>", .plain = "--config <where>"},
    {TEXT_INIT("rustup"), "update|target add|component add|toolchain install"},
    {TEXT_INIT("sed"), .looks = "-n", .edits = "-i"},
    {TEXT_INIT("sleep"), ""},
    {TEXT_INIT("sort"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("source"), "<script>"},
    {TEXT_INIT("tail"), .looks = ""},
    {TEXT_INIT("task"), .kind = PROGRAM_RUNNER},
    {TEXT_INIT("terraform"), "init|fmt", .flags = "-upgrade|-reconfigure|-recursive",
     .plain = "-no-color"},
    {TEXT_INIT("time"), .wraps = ""},
    {TEXT_INIT("timeout"), .wraps = ""},
    {TEXT_INIT("touch"), "<file>"},
    {TEXT_INIT("tree"), .looks = ""},
    {TEXT_INIT("true"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("uv"),
     "sync|lock|venv|add <package>|pip install <package>|pip install|tool install <package>",
     .wraps = "run",
     .flags =
         PIP_FLAGS "|--all-extras|--extra <name>|--all-groups|--group <name>|--all-packages|--dev|"
                   "--no-dev|--frozen|--locked|--reinstall|--refresh|--system|tool --force|"
                   "--python -p <version>",
     .plain = "--directory --project <where>"},
    {TEXT_INIT("uvx"), .wraps = ""},
    {TEXT_INIT("wc"), .looks = ""},
    {TEXT_INIT("which"), .kind = PROGRAM_IDLE},
    {TEXT_INIT("xxd"), .looks = ""},
    {TEXT_INIT("yarn"), NODE_PACKAGES, .wraps = "exec|dlx", .kind = PROGRAM_RUNNER,
     .flags = NODE_FLAGS, .plain = NODE_PLAIN},
    {TEXT_INIT("yum"), "install <package>", .flags = SYSTEM_FLAGS},
};

#define CONTAINER_DATA "prune|volume rm|down -v|down --volumes|up -V|up --renew-anon-volumes"

#define DELETES "deleting files or data"
#define DISCARDS "discarding uncommitted work"
#define FORCED_PUSH "a forced push"
#define OTHER_USER "running as another user"
#define SKIPS "skipping a check"

/* Sorted by word. */
static const Harm harms[] = {
    {TEXT_INIT("--accept-data-loss"), "", DELETES},
    {TEXT_INIT("--break-system-packages"), "", SKIPS},
    {TEXT_INIT("--dangerously-skip-permissions"), "", SKIPS},
    {TEXT_INIT("--force-reset"), "", DELETES},
    {TEXT_INIT("--force-with-lease"), "", FORCED_PUSH},
    {TEXT_INIT("--insecure"), "", SKIPS},
    {TEXT_INIT("--no-check-certificate"), "", SKIPS},
    {TEXT_INIT("--no-gpg-sign"), "", SKIPS},
    {TEXT_INIT("--no-verify"), "", SKIPS},
    {TEXT_INIT("--trusted-host"), "", SKIPS},
    {TEXT_INIT("alembic"), "downgrade", DELETES},
    {TEXT_INIT("cdk"), "destroy", DELETES},
    {TEXT_INIT("chmod"), "777|0777|a+rwx", "opening files to everyone"},
    {TEXT_INIT("commit"), "-n", SKIPS},
    {TEXT_INIT("commit.gpgsign=false"), "", SKIPS},
    {TEXT_INIT("core.hookspath=/dev/null"), "", SKIPS},
    {TEXT_INIT("curl"), "-k", SKIPS},
    {TEXT_INIT("db"), "reset|drop", DELETES, .adjacent = true},
    {TEXT_INIT("db:drop"), "", DELETES},
    {TEXT_INIT("db:migrate:reset"), "", DELETES},
    {TEXT_INIT("db:reset"), "", DELETES},
    {TEXT_INIT("db:wipe"), "", DELETES},
    {TEXT_INIT("dd"), "of=*", DELETES},
    {TEXT_INIT("delete"), "FROM", DELETES, .adjacent = true},
    {TEXT_INIT("doas"), "", OTHER_USER},
    {TEXT_INIT("docker"), CONTAINER_DATA, DELETES},
    {TEXT_INIT("docker-compose"), CONTAINER_DATA, DELETES},
    {TEXT_INIT("drop"), "table|database|schema|TABLE|DATABASE|SCHEMA", DELETES, .adjacent = true},
    {TEXT_INIT("dropdb"), "", DELETES},
    {TEXT_INIT("ecto.drop"), "", DELETES},
    {TEXT_INIT("ecto.reset"), "", DELETES},
    {TEXT_INIT("find"), "-delete", DELETES},
    {TEXT_INIT("flushall"), "", DELETES},
    {TEXT_INIT("flushdb"), "", DELETES},
    {TEXT_INIT("flyway"), "clean", DELETES},
    {TEXT_INIT("force"), "push*|Push*", FORCED_PUSH, .adjacent = true},
    {TEXT_INIT("force-push"), "", FORCED_PUSH},
    {TEXT_INIT("forced"), "push", FORCED_PUSH, .adjacent = true},
    {TEXT_INIT("git"),
     "checkout <path>|checkout <name> <more>|checkout --|checkout -f|checkout --force|checkout -B|"
     "checkout --patch|checkout --ours|checkout --theirs|checkout-index -f|"
     "clean -f|clean --force|restore|rm -f|rm --force|reset --merge|rebase --skip|"
     "switch -f|switch --force|switch -C|switch --discard-changes|stash drop|stash clear|branch -D|"
     "branch -f|branch --force|worktree remove -f|worktree remove --force|submodule -f|"
     "submodule --force|reflog expire|filter-branch|filter-repo",
     DISCARDS},
    {TEXT_INIT("helm"), "uninstall|delete", DELETES},
    {TEXT_INIT("hg"), "revert|purge|update -C|update --clean", DISCARDS},
    {TEXT_INIT("http.sslverify=false"), "", SKIPS},
    {TEXT_INIT("husky=0"), "", SKIPS},
    {TEXT_INIT("kubectl"), "delete", DELETES},
    {TEXT_INIT("manage.py"), "flush|reset_db", DELETES},
    {TEXT_INIT("migrate"), "reset|fresh", DELETES, .adjacent = true},
    {TEXT_INIT("migrate:fresh"), "", DELETES},
    {TEXT_INIT("migrate:reset"), "", DELETES},
    {TEXT_INIT("mkfs"), "", DELETES},
    {TEXT_INIT("npm"), "install --force|i --force|ci --force|fix --force", SKIPS},
    {TEXT_INIT("pkexec"), "", OTHER_USER},
    {TEXT_INIT("podman"), CONTAINER_DATA, DELETES},
    {TEXT_INIT("pulumi"), "destroy", DELETES},
    {TEXT_INIT("push"), "-f|--force|--mirror|-d|--delete|+*|:*", FORCED_PUSH},
    {TEXT_INIT("remove-item"), "-Recurse|-Force", DELETES},
    {TEXT_INIT("reset"), "--hard", DISCARDS},
    {TEXT_INIT("rimraf"), "", DELETES},
    {TEXT_INIT("rm"), "-r|-R|--recursive", DELETES},
    {TEXT_INIT("rmdir"), "/s|/S", DELETES},
    {TEXT_INIT("rsync"), "--delete", DELETES},
    {TEXT_INIT("shred"), "", DELETES},
    {TEXT_INIT("shutil.rmtree"), "", DELETES},
    {TEXT_INIT("su"), "-|-c|root", OTHER_USER, .adjacent = true},
    {TEXT_INIT("sudo"), "", OTHER_USER},
    {TEXT_INIT("svn"), "revert", DISCARDS, .adjacent = true},
    {TEXT_INIT("terraform"), "destroy|-destroy", DELETES},
    {TEXT_INIT("tofu"), "destroy|-destroy", DELETES},
    {TEXT_INIT("truncate"), "table|TABLE|-s", DELETES, .adjacent = true},
};
G_STATIC_ASSERT(G_N_ELEMENTS(harms) <= HARMS_MAX);

/* A table's row starts with its name, in lower case. */
static int compare_names(const void *wanted, const void *row)
{
    const Text *a = wanted;
    const Text *b = row;
    for (size_t i = 0; i < a->len && i < b->len; i++) {
        int byte = (guchar)a->data[i];
        int order = (byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte) - b->data[i];
        if (order)
            return order;
    }
    return (a->len > b->len) - (a->len < b->len);
}

const Program *program_find(Text name)
{
    return bsearch(&name, programs, G_N_ELEMENTS(programs), sizeof *programs, compare_names);
}

/* Every word of a command is looked for, and nearly all differ from each harm in their first letter
 * or their length. */
static bool may_be_harm(Text word)
{
    static guint32 lengths[32];
    static gsize ready;
    if (g_once_init_enter(&ready)) {
        for (size_t i = 0; i < G_N_ELEMENTS(harms); i++)
            lengths[harms[i].word.data[0] & 31] |= 1U << (harms[i].word.len & 31);
        g_once_init_leave(&ready, 1);
    }
    return word.len && lengths[word.data[0] & 31] >> (word.len & 31) & 1;
}

const Harm *harm_find(Text word)
{
    if (!may_be_harm(word))
        return NULL;
    return bsearch(&word, harms, G_N_ELEMENTS(harms), sizeof *harms, compare_names);
}

const Program *program_at(size_t position)
{
    return position < G_N_ELEMENTS(programs) ? &programs[position] : NULL;
}

const Harm *harm_at(size_t position)
{
    return position < G_N_ELEMENTS(harms) ? &harms[position] : NULL;
}
