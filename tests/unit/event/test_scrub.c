#include "event/scrub.h"

#include <criterion/criterion.h>

/* Secrets are put together at run time, so that no scanner takes this file for a leak. */
static char *random_part(size_t length, const char *alphabet)
{
    char *part = g_malloc0(length + 1);
    for (size_t i = 0; i < length; i++)
        part[i] = alphabet[(i * 7 + 3) % strlen(alphabet)];
    return part;
}

#define MIXED "aB3cD4eF5gH6iJ7kL8mN9oP"

static char *scrubbed(Scrubber *scrubber, const char *text)
{
    g_autoptr(GString) scratch = g_string_new(NULL);
    return text_dup(scrub(scrubber, text_of(text), scratch));
}

/* `context` holds a § where the secret goes. */
static void expect_hidden(Scrubber *scrubber, const char *context, const char *secret)
{
    g_autoptr(GString) text = g_string_new(context);
    g_autoptr(GString) expected = g_string_new(context);
    g_string_replace(text, "§", secret, 0);
    g_string_replace(expected, "§", "[REDACTED]", 0);
    g_autofree char *result = scrubbed(scrubber, text->str);
    cr_expect_str_eq(result, expected->str, "%s became %s", text->str, result);
}

Test(scrub, hides_each_providers_keys_wherever_they_stand)
{
    static const struct {
        const char *prefix;
        size_t length;
        const char *alphabet;
    } keys[] = {
        {"sk-ant-api03-", 90, MIXED "-_"},
        {"sk-proj-", 48, MIXED},
        {"sk-", 48, MIXED},
        {"ghp_", 36, MIXED},
        {"ghs_", 36, "a"},
        {"github_pat_", 82, MIXED "_"},
        {"glpat-", 20, MIXED},
        {"AKIA", 16, "ABCDEFG234"},
        {"ASIA", 16, "ABCDEFG234"},
        {"AIza", 35, MIXED "-"},
        {"ya29.", 60, MIXED},
        {"GOCSPX-", 28, MIXED},
        {"xoxb-", 50, "0123456789-ab"},
        {"xapp-", 50, MIXED},
        {"sk_live_", 24, MIXED},
        {"rk_test_", 24, MIXED},
        {"whsec_", 32, MIXED},
        {"npm_", 36, MIXED},
        {"hf_", 34, MIXED},
        {"pypi-AgE", 70, MIXED},
        {"gsk_", 52, MIXED},
        {"xai-", 80, MIXED},
        {"dop_v1_", 64, "0123456789abcdef"},
        {"lin_api_", 40, MIXED},
        {"hvs.", 90, MIXED},
        {"dapi", 32, "0123456789abcdef"},
        {"SG.aB3cD4eF5gH6iJ7kL8mN9o.", 43, MIXED},
        {"AGE-SECRET-KEY-1", 58, "QPZRY9X8GF"},
        {"dckr_pat_", 27, MIXED},
        {"eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.", 43, MIXED "-_"},
    };
    static const char *const contexts[] = {"§",     "bad key § in use", "'§'", "/tmp/§ x",
                                           "a\\n§", "X=§\nY=§",         "é§é", "q=a%3D§&b"};
    g_autoptr(Scrubber) scrubber = scrubber_new();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *part = random_part(keys[i].length, keys[i].alphabet);
        g_autofree char *key = g_strconcat(keys[i].prefix, part, NULL);
        for (size_t j = 0; j < G_N_ELEMENTS(contexts); j++)
            expect_hidden(scrubber, contexts[j], key);
    }
}

Test(scrub, hides_any_value_that_is_named_a_secret)
{
    static const char *const contexts[] = {
        "PGPASSWORD=§ psql",
        "export DB_PASS=§",
        "password=§&user=a",
        "password: §\nuser: a",
        "{\"password\": \"§\", \"a\": 1}",
        "{\\\"client_secret\\\":\\\"§\\\"}",
        "{'apiKey': '§'}",
        "token := \"§\"",
        "SECRET_KEY_BASE=§",
        "STRIPE_KEY=§",
        "GITHUB_TOKEN_RO=§ make",
        "env[\"API_TOKEN\"] = \"§\"",
        "Server=a;Pwd=§;",
        "?access_token=§",
        "<password>§</password>",
        "postgres://app:§@db:5432/app",
        "redis://:§@cache",
        "https://a@b.c:§@host/x",
        "login --password § --user a",
        "x --db-password='§'",
        "x --api-key \"§\"",
        "x --token=§",
        "mysql -u root -p§ db",
        "sshpass -p § ssh a",
        "docker login -u a -p § r",
        "redis-cli -h a -a § ping",
        "curl -u admin:§ https://a",
        "curl -s -uadmin:§ https://a",
        "bundle config set --global gems.example.com ci:§ && a",
        "Authorization: Bearer §",
        "-H 'authorization: token §'",
        "{\"Authorization\": \"Basic §\"}",
        "{\"password\": \"§",
        "ALTER USER a WITH PASSWORD '§';",
        "CREATE USER a IDENTIFIED BY '§'",
        "//registry/:_authToken=§",
        "PASS=§ ./run",
        "FORGE_PAT=§ ./run",
        "JWT='§'",
        "ENV DB_PASSWORD §",
        "setx MAIL_API_KEY \"§\"",
        "{\"name\": \"DB_PASSWORD\", \"value\": \"§\"}",
        "<add key=\"ApiKey\" value=\"§\" />",
        "ConvertTo-SecureString '§' -AsPlainText",
        "sqlcmd -S db -U sa -P '§' -Q go",
        "dotnet nuget push a.nupkg -k § -s feed",
        "dotnet user-secrets set \"Db:Main\" \"§\"",
        "gh secret set DEPLOY --body \"§\"",
        "kubectl create secret generic a --from-literal=db=§",
        "keytool -list -storepass §",
        "openssl rsa -passin pass:§ -in a",
        "echo hi; echo § | sudo -S ls",
        "echo -n \"§\" | docker login -u a --password-stdin",
        "printf %s '§' | gh auth login --with-token",
        "echo § | gh secret set DEPLOY",
        "echo § \\\n  | docker login \\\n  -u a --password-stdin",
        "docker login -u a --password-stdin <<< \"§\"",
        "sudo -S ls <<< §",
        "sudo -kS ls <<<'§' && a",
        "gh auth login \\\n  --with-token <<< §",
        "curl -su bob:§ https://a",
        "curl -fsSLu 'bob:§' https://a",
        "curl -sSu $USER:§",
        "curl \"https://a?b=1&c=2\" -H 'd: e; f' -su bob:§",
        "sudo -u app -S ls <<< §",
        "password: SecretStr = SecretStr(\"§\")",
        "password: | # the new one\n  §",
        "curl --proxy-user bob:§",
        "curl https://a \\\n  -H 'a: b' \\\n  -sSu bob:§",
        "login --password \\\n  § --user a",
        "login --token \\\r\n\t'§'",
        "mysql -u root \\\n  -p§ db",
        "docker login \\\n-p \\\n§",
        "const apiKey: string = \"§\";",
        "password: str = \"§\"",
        "def f(token:str='§'):",
        "secret: Optional[str] | None = b'§'",
        "const API_KEY: &'static str = \"§\";",
        "var password string = \"§\"",
        "char password[] = \"§\";",
        "const token =\n  '§';",
        "DSN=\"bob:§@tcp(db:3306)/x\"",
        "open mysql://bob:§@unix(/run/a)/x",
        "- name: DB_PASSWORD\n  value: §\n- name: A\n  value: b",
        "- name: \"STRIPE_KEY\"\r\n  value: '§'",
        "- {name: API_TOKEN, value: § }",
        "- name: APP_SECRET\n  value: |\n    §\n- name: A",
        "{\n  \"name\": \"DB_PASSWORD\",\n  \"value\": \"§\"\n}",
        "password: |\n  §\nuser: a",
        "db:\n  token: >-\n    §\n  user: a",
        "https:\\/\\/bob:§@host",
        "https:\\\\/\\\\/bob:§@host",
    };
    g_autoptr(Scrubber) scrubber = scrubber_new();
    for (size_t i = 0; i < G_N_ELEMENTS(contexts); i++) {
        expect_hidden(scrubber, contexts[i], "swordfish");
        expect_hidden(scrubber, contexts[i], "p@ss:w0rd!é");
    }
    expect_hidden(scrubber, "password = \"§\"", "two \\\"quoted\\\" words");
    expect_hidden(scrubber, "amqp://app:§@queue", "a/b+c");
    expect_hidden(scrubber, "a:\n  secret: |\n    §\n  b: c", "one two\n\n      three\n    four");
    expect_hidden(scrubber, "?to=https%3A%2F%2Fbob%3A§%40host", "sword%21fish");
}

Test(scrub, hides_a_random_value_where_prose_could_stand)
{
    static const char *const contexts[] = {
        "got Bearer § from",
        "got Basic § from",
        "x-api-key: § was refused",
        "secret: § is old",
        "aws_secret_access_key = §",
        "aws configure set aws_secret_access_key §",
        "https://§@github.com/a/b",
        "https://a/b?sv=1&sig=§",
        "https://a/b?key=§",
        "https://hooks.slack.com/services/§",
        "{\"auth\": \"§\"}",
        "Authorization: §",
        "KEY=§ ./run",
        "curl -su §: https://a",
        "password:\n  §\nuser: a",
        "\"https:\\/\\/hooks.slack.com\\/services\\/§\"",
        "Incorrect API key provided: §",
        "machine a login b password §",
    };
    g_autoptr(Scrubber) scrubber = scrubber_new();
    g_autofree char *value = random_part(40, MIXED);
    for (size_t i = 0; i < G_N_ELEMENTS(contexts); i++)
        expect_hidden(scrubber, contexts[i], value);
    expect_hidden(scrubber, "-H 'Cookie: §' a", "sid=abc; theme=dark");
    expect_hidden(scrubber, "curl --cookie '§' a", "sid=abc");
    expect_hidden(scrubber, "curl -s -b '§' a", "sid=abc; theme=dark");
    expect_hidden(scrubber, "curl -b § a", "sid=abc");
}

Test(scrub, hides_a_private_key_even_when_cut_off)
{
    static const char *const kinds[] = {"", "RSA ", "OPENSSH ", "ENCRYPTED "};
    static const char *const breaks[] = {"\n", "\r\n", "\\n", "\n    "};
    g_autoptr(Scrubber) scrubber = scrubber_new();
    g_autofree char *line = random_part(64, MIXED "+/");
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *begin = g_strconcat("-----BEGIN ", kinds[i], "PRIVATE", " KEY-----", NULL);
        g_autofree char *end = g_strconcat("-----END ", kinds[i], "PRIVATE", " KEY-----", NULL);
        g_autofree char *whole = g_strjoin(breaks[i], begin, line, line, end, NULL);
        g_autofree char *head = g_strjoin(breaks[i], begin, line, "aB3", NULL);
        g_autofree char *tail = g_strjoin(breaks[i], line, line, end, NULL);
        expect_hidden(scrubber, "before § after §.", whole);
        expect_hidden(scrubber, "before §", head);
        expect_hidden(scrubber, "cut] § after", tail);
    }
}

Test(scrub, returns_ordinary_text_itself)
{
    static const char *const texts[] = {
        "",
        "/home/a/src/auth/token_test.go:12: undefined: secretKey",
        "src/task-management-and-scheduling-overview.md",
        "sk-learn-is-a-python-library-name",
        "commit 3af4a879e53647ba1f1e5203bedff558b482f178",
        "SyntaxError: Unexpected token: '}'",
        "error: 1Password: agent returned an error",
        "invalid token: expired",
        "max_tokens=1024",
        "token_count=5 TOKEN_FILE=/run/t",
        "PASSWORD=$DB_PASSWORD TOKEN=${T} SECRET=$(cat s)",
        "token: ${{ secrets.T }}",
        "password = getpass()",
        "if token == other",
        "PWD=/home/a",
        "password authentication failed for user \"a\"",
        "cat: /etc/passwd: denied",
        "--- PASS: TestKey (0.01s)",
        "http://localhost:3000/@vite/client",
        "git@github.com:a/b.git",
        "ssh://git@host:22/a",
        "https://registry/@scope/a@1.0",
        "Bearer authentication is needed",
        "Basic TypeScript support",
        "docker run -u 1000:1000 a",
        "docker run -u node:node a",
        "wslpath -u 'C:/a'",
        "git push -u origin main",
        "curl -b cookies.txt http://a:8080/",
        "bundle config set path vendor/bundle",
        "mysql -u a -p",
        "mkdir -p mongo",
        "docker login --password-stdin",
        "npm_config_registry_url_override=a",
        "key: value",
        "hf_hub_download_with_progress()",
        "gh auth login --with-token < f",
        "sort --key 2",
        "echo $TOKEN | docker login --password-stdin",
        "echo start && cat f | sudo -S ls",
        "PASS=$P FAIL=0",
        "PASS=0 FAIL=0",
        "KEY=value",
        "unrecognized token: \"!\"",
        "ENV NODE_ENV production",
        "the password field is empty",
        "use_token=false",
        "curl -su bob:$PASSWORD https://a",
        "curl 'https://a' && rsync -au b:c 'd' e",
        "curl -o menu https://a:8080/",
        "curl -s https://a\nsort -u a:b",
        "login --password \\\n  --user a",
        "sudo -S ls <<< \"$PASSWORD\"",
        "sudo -s cat <<< text",
        "sudo -S ls; cat <<< text",
        "echo start\ncat f | sudo -S ls",
        "def f(password: str, user=\"bob\"):",
        "token: string = read()",
        "Sprintf(\"%s:%s@tcp(%s)/a\")",
        "root:@tcp(db:3306)/a mysql://bob@tcp(db:3306)/a",
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db",
        "- name: TOKEN_URL\n  value: https://a",
        "- name: DB_PASSWORD\n  value: ${DB_PASSWORD}",
        "secret:\n  base64Name: a",
        "f({ token, value: other })",
        "http:\\/\\/localhost:3000\\/@vite\\/client",
        "[REDACTED] password=[REDACTED]",
    };
    g_autoptr(Scrubber) scrubber = scrubber_new();
    g_autoptr(GString) scratch = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        Text result = scrub(scrubber, text_of(texts[i]), scratch);
        cr_expect_eq(result.data, texts[i], "%s became %.*s", texts[i], TEXT_ARGS(result));
    }
}

/* Each cue starts an attempt that could run to the end of the text. */
Test(scrub, gets_through_text_that_nearly_matches_everywhere, .timeout = 120)
{
    static const char *const units[] = {
        "eyJ",          "-eyJ",           "sk-",      "://a:",      "token",
        "-pass",        "mysql ",         "Basic ",   "npm_",       "xox",
        "password=\"",  "password=",      "token: a", "-----END",   "ghp_",
        "bearer ",      "secret_",        "glpat-",   "curl \\\n",  "curl -u",
        "sudo -S \\\n", "echo a|sudo -S", "a:@tcp(",  "token: |\n", ":\\/\\/a:",
    };
    g_autoptr(Scrubber) scrubber = scrubber_new();
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        while (text->len < (size_t)256 * 1024)
            g_string_append(text, units[i]);
        g_string_append(text, "\"\n PASSWORD=swordfish");
        g_autofree char *result = scrubbed(scrubber, text->str);
        cr_expect_null(strstr(result, "swordfish"), "%s", units[i]);
    }
}
