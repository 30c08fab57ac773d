#include "event/diagnose.h"

#include <criterion/criterion.h>

static Diagnoser *diagnoser;

static void set_up(void)
{
    diagnoser = diagnoser_new(NULL, NULL);
}

static void tear_down(void)
{
    diagnoser_free(diagnoser);
}

TestSuite(diagnose, .init = set_up, .fini = tear_down);

static Diagnosis diagnosis_with(const char *message, const char *path, const char *command)
{
    Diagnosis diagnosis;
    diagnose(diagnoser, diagnoser_clean(diagnoser, text_of(message)), text_of(path),
             text_of(command), &diagnosis);
    return diagnosis;
}

static Diagnosis diagnosis_of(const char *message)
{
    return diagnosis_with(message, NULL, NULL);
}

static void expect_text(Text actual, const char *expected, const char *message)
{
    cr_expect(text_equal(actual, text_of(expected)), "\"%.*s\", not \"%s\", for: %s",
              TEXT_ARGS(actual), expected ? expected : "", message);
}

#define FAILED "Exit code 1\n"
#define TRACEBACK                                                                                  \
    FAILED "Traceback (most recent call last):\n  File \"/a/b.py\", line 3, in f\n    g()\n"

Test(diagnose, tells_declined_calls)
{
    static const char *const cases[][2] = {
        {"The user doesn't want to proceed with this tool use. It was rejected", "user_rejected"},
        {"Error: The user doesn't want to take this action right now.", "user_rejected"},
        {"Permission for this tool use was denied. The user said:\nNo such file", "user_rejected"},
        {"User rejected tool use", "user_rejected"},
        {"hold on, can we use the other branch?", "user_rejected"},
        {"[Request interrupted by user for tool use]", "interrupted"},
        {"Exit code 137\n[Request interrupted by user for tool use]\n--- FAIL: T", "interrupted"},
        {"Permission to use Bash with command a\nb has been denied.", "not_permitted"},
        {"Claude requested permissions to write to /a, but you haven't granted it",
         "not_permitted"},
        {"This command requires approval", "not_permitted"},
        {"This Bash command contains multiple operations. The following part", "not_permitted"},
        {"ls in '/a' was blocked. For security, Claude Code may only list files", "not_permitted"},
        {"Permission for this action has been denied. Reason: risky", "not_permitted"},
        {"PreToolUse:Bash hook error: [./guard.sh]: use pnpm", "hook_blocked"},
        {"Edit operation blocked by hook:\n- no", "hook_blocked"},
        {"BLOCKED by the guard\n\nrm: No such file or directory", "hook_blocked"},
        {"🚫 Blocked: use the task runner", "hook_blocked"},
        {"Schema edit blocked during a freeze.", "hook_blocked"},
        {"<tool_use_error>Sibling tool call errored</tool_use_error>", "sibling_failed"},
        {"Cancelled: parallel tool call Bash(ls) errored", "sibling_failed"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Diagnosis diagnosis = diagnosis_of(cases[i][0]);
        cr_expect(diagnosis.declined, "%s", cases[i][0]);
        expect_text(diagnosis.type, cases[i][1], cases[i][0]);
    }
}

Test(diagnose, does_not_take_a_quoted_refusal_for_one)
{
    static const char *const messages[] = {
        FAILED "The user doesn't want to proceed with this tool use.",
        FAILED "[Request interrupted by user for tool use]",
        FAILED "ls in '/a' was blocked. For security, Claude Code may only list files",
        "a.jsonl:3: Sibling tool call errored",
        "log:\nPreToolUse:Bash hook error",
        "String to replace not found in file.\nString: This command requires approval",
        "Permission denied",
        "Please provide a valid id",
        "Sorry, we could not find it. Did you mean a?",
        FAILED "please try again",
        FAILED "BLOCKED: 3 tickets",
        "Blocked: sleep 30 followed by: ls",
        "Blocked by the site's firewall",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(messages); i++)
        cr_expect_not(diagnosis_of(messages[i]).declined, "%s", messages[i]);
}

Test(diagnose, names_the_cause_and_its_language)
{
    static const char *const cases[][3] = {
        {"File has not been read yet. Read it first before writing to it.", "file_not_read"},
        {"Found 3 matches of the string to replace, but replace_all is false.",
         "string_not_unique"},
        {"File content (30123 tokens) exceeds maximum allowed tokens (25000).", "file_too_large"},
        {"EISDIR: illegal operation on a directory, read", "is_directory"},
        {"InputValidationError: Grep failed:\nThe required parameter `pattern` is missing",
         "invalid_input"},
        {"MCP error -32000: Connection closed", "mcp_unavailable"},
        {"Request failed with status code 403", "http_error"},
        {"### Error\nTimeoutError: locator.click: Timeout 5000ms exceeded.", "timeout"},
        {"Exit code 143\nCommand timed out after 2m 0s\n--- FAIL: TestA", "timeout"},
        {TRACEBACK "KeyError: 'a'", "key_error", "python"},
        {TRACEBACK "SyntaxError: something new", "syntax_error", "python"},
        {TRACEBACK "TypeError: something new", "type_error", "python"},
        {"SyntaxError: invalid syntax", "syntax_error", "python"},
        {"TypeError: 'int' object is not iterable", "type_error", "python"},
        {FAILED "FAILED tests/a.py::test_b - assert 1 == 2", "test_failure", "python"},
        {FAILED "F821 Undefined name `y`\n --> a.py:1:3", "lint_error", "python"},
        {FAILED "a.py:1: error: Incompatible types  [assignment]", "type_error", "python"},
        {"ERROR: No matching distribution found for nope", "package_not_found", "python"},
        {"TypeError: a.map is not a function", "type_error", "javascript"},
        {"TypeError: Cannot read properties of undefined (reading 'a')", "null_reference",
         "javascript"},
        {FAILED "TypeError: something new\n    at f (/a/b.js:1:2)", "type_error", "javascript"},
        {"SyntaxError: Unexpected token '}'", "syntax_error", "javascript"},
        {"SyntaxError: Unexpected token '<', \"<a\" is not valid JSON", "parse_error"},
        {"a.ts(1,2): error TS2322: Type 'a' is not assignable to type 'b'.", "type_error",
         "javascript"},
        {FAILED "  3:7  error  'a' is never used  no-unused-vars", "lint_error", "javascript"},
        {FAILED " FAIL  src/a.test.ts > b\nAssertionError: no", "test_failure", "javascript"},
        {FAILED "npm error code ERESOLVE", "dependency_conflict", "javascript"},
        {FAILED "a.go:3:2: undefined: b\nFAIL\ta [build failed]", "undefined_name", "go"},
        {FAILED "[lint] a.go:3:2: Error is not checked (errcheck)", "lint_error", "go"},
        {FAILED "open a: no such file or directory\n--- FAIL: TestA (0.0s)", "test_failure", "go"},
        {FAILED "error[E0308]: mismatched types\n --> a.rs:1:2", "compile_error", "rust"},
        {FAILED "error: expected expression\n --> a.rs:1:2", "compile_error", "rust"},
        {FAILED "thread 'main' panicked at src/main.rs:2:5:", "panic", "rust"},
        {"cargo: something new", "unknown"},
        {FAILED "A.java:1: error: cannot find symbol", "compile_error", "java"},
        {FAILED "[ERROR] Tests run: 3, Failures: 1, Errors: 0", "test_failure", "java"},
        {FAILED "a.c:1:10: fatal error: zlib.h: No such file or directory", "missing_header", "c"},
        {FAILED "a.cpp:1:19: error: 'x' was not declared in this scope", "compile_error", "c"},
        {FAILED "a.c:(.text+0xa): undefined reference to `f'", "link_error", "c"},
        {FAILED "CONFLICT (content): Merge conflict in a.go", "merge_conflict"},
        {FAILED " ! [rejected]  main -> main (fetch first)", "push_rejected"},
        {FAILED "git@host: Permission denied (publickey).", "auth_failed"},
        {FAILED "(eval):cd:1: no such file or directory: a", "directory_not_found"},
        {FAILED "bash: -c: line 1: syntax error near unexpected token `('", "shell_syntax"},
        {FAILED "Get-Item: Cannot find path 'C:\\a' because it does not exist.", "file_not_found"},
        {FAILED "Cannot connect to the Docker daemon at unix:///a.", "docker_unavailable"},
        {FAILED "curl: (6) Could not resolve host: a.example", "host_not_found"},
        {FAILED "Error: listen EADDRINUSE: address already in use :::3000", "port_in_use"},
        {"Exit code 127", "command_not_found"},
        {"Exit code 3\nall quiet\nhere", "exit_3"},
        {"Exit code 2\nerror: the frobnicator jammed", "exit_2"},
        {"Exit code -1073741819", "exit_-1073741819"},
        {"Exit code unknown", "unknown"},
        {"", "unknown"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Diagnosis diagnosis = diagnosis_of(cases[i][0]);
        expect_text(diagnosis.type, cases[i][1], cases[i][0]);
        expect_text(diagnosis.language, cases[i][2], cases[i][0]);
    }
}

Test(diagnose, knows_the_wordings_of_further_toolchains)
{
    static const char *const cases[][3] = {
        {"a.rb:2:in 'Cart#sum': undefined method 'price' for nil (NoMethodError)", "null_reference",
         "ruby"},
        {"a.rb:2:in `<main>': uninitialized constant Cart (NameError)", "undefined_name", "ruby"},
        {"a.rb:2:in 'Integer#/': divided by 0 (ZeroDivisionError)", "exception", "ruby"},
        {"a.rb:9: syntax error, unexpected end-of-input", "syntax_error", "ruby"},
        {"Could not find pg-1.5.0, puma-6.0.0 in locally installed gems", "missing_module", "ruby"},
        {"a.rb:1:1: C: [Correctable] Style/Semicolon: Do not use them.", "lint_error", "ruby"},
        {"4 runs, 9 assertions, 0 failures, 1 errors, 0 skips", "test_failure", "ruby"},
        {"e: file:///a/B.kt:3:5 Unresolved reference 'cart'.\nBUILD FAILED in 2s", "undefined_name",
         "kotlin"},
        {"e: C:\\my app\\B.kt: (3, 5): Type mismatch\nBUILD FAILED in 2s", "compile_error",
         "kotlin"},
        {"e: file:///a/build.gradle.kts:3:5: Expecting ')'", "compile_error", "kotlin"},
        {"w: file:///a/B.kt:3:5 Variable is never used\nBUILD FAILED in 2s", "build_failed",
         "kotlin"},
        {"Unsupported class file major version 67", "wrong_toolchain"},
        {"A.cs(1,7): error CS0246: The type 'B' could not be found [A.csproj]", "undefined_name",
         "csharp"},
        {"A.cs(1,7): error CS1002: ; expected [A.csproj]\nBuild FAILED.", "compile_error",
         "csharp"},
        {"A.csproj : error NU1101: Unable to find package B.", "package_not_found", "csharp"},
        {"A.csproj : error NU1605: Detected package downgrade: B", "dependency_conflict", "csharp"},
        {"MSBUILD : error MSB1003: Specify a project or solution file.", "project_not_found"},
        {"Failed!  - Failed:     2, Passed:    10, Skipped:     0", "test_failure", "csharp"},
        {"Unhandled exception. System.InvalidOperationException: It is empty", "exception"},
        {"  error - a.dart:6:6 - Undefined name 'b'. - undefined_identifier", "compile_error",
         "dart"},
        {"warning - a.dart:1:8 - Unused import. - unused_import\n1 issue found.", "lint_error",
         "dart"},
        {"ERROR Unknown option: 'fast'", "invalid_option"},
        {"a.cpp(3): error C2065: 'b': undeclared identifier", "compile_error", "c"},
        {"  test/a_test.exs:9: (test)\n2 doctests, 8 tests, 1 failure", "test_failure", "elixir"},
        {"8 tests, 0 failures", "exit_1"},
        {"PHP Parse error:  syntax error, unexpected end of file in a.php", "syntax_error", "php"},
        {"lib/a.dart:3:1: Error: Expected ';' after this.", "compile_error", "dart"},
        {"jq : Der Begriff\n + CategoryInfo : ObjectNotFound: (jq:String) [], CommandNotFoundException",
         "command_not_found"},
        {"Unexpected token 'b' in expression or statement.", "shell_syntax"},
        {"Get-Item: A positional parameter cannot be found that accepts argument 'b'.",
         "invalid_usage"},
        {" + CategoryInfo : SecurityError: (:) [], PSSecurityException", "permission_denied"},
        {"dependency failed to start: container shop-db-1 is unhealthy", "container_failed"},
        {"Error response from daemon: ports are not available: exposing port", "port_in_use"},
        {"Error response from daemon: network shop not found", "container_failed"},
        {"failed to solve: failed to compute cache key: \"/dist\": not found", "file_not_found"},
        {"no matching manifest for linux/arm64/v8 in the manifest list entries", "image_not_found"},
        {"Post \"https://a.example/graphql\": EOF", "connection_lost"},
        {"{\"message\":\"Not Found\",\"status\":\"404\"}", "http_error"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = g_strconcat(FAILED, cases[i][0], NULL);
        Diagnosis diagnosis = diagnosis_of(message);
        expect_text(diagnosis.type, cases[i][1], cases[i][0]);
        expect_text(diagnosis.language, cases[i][2], cases[i][0]);
    }
}

/* Each output has the type given, and the fingerprint of its cause alone. */
static void expect_causes(const char *const (*cases)[3], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *message = g_strconcat(FAILED, cases[i][0], cases[i][1], NULL);
        guint64 fingerprint = diagnosis_of(cases[i][1]).fingerprint;
        Diagnosis diagnosis = diagnosis_of(message);
        expect_text(diagnosis.type, cases[i][2], message);
        cr_expect_eq(diagnosis.fingerprint, fingerprint, "%s", message);
    }
}

Test(diagnose, looks_past_warnings_and_skips)
{
    static const char *const cases[][3] = {
        {"npm warn EBADENGINE Unsupported engine {\n", "sh: 1: nope: not found",
         "command_not_found"},
        {"npm warn ERESOLVE overriding peer\n", "npm error code E404", "package_not_found"},
        {"npm WARN ERESOLVE overriding peer\n", "npm error EACCES: permission denied",
         "permission_denied"},
        {" WARN  Unsupported engine: wanted\n", "Error: read ECONNRESET", "connection_lost"},
        {"warning a@1: The engine \"node\" is incompatible\n", "ENOSPC: no space left on device",
         "out_of_resources"},
        {"[WARNING] A.java:[1,2] old API\n", "There are test failures", "test_failure"},
        {"2026-01-02 10:00:00 WARNING a: No module named 'b'\n", "KeyError: 1", "key_error"},
        {"time=1 level=warning msg=\"permission denied\"\n", "Connection refused",
         "connection_refused"},
        {"[warn] KeyError: 1\n", "Connection refused", "connection_refused"},
        {"a.py:1: UserWarning: No module named 'b'\n  warn(e)\n", "KeyError: 1", "key_error"},
        {"warning: could not open a: No such file or directory\n", "error: it jammed", "exit_1"},
        {"SKIPPED [1] a.py:3: could not import 'b': No module named 'b'\n", "FAILED a.py::c",
         "test_failure"},
        {"XFAIL a.py::b - KeyError: No module named 'b'\n", "FAILED a.py::c", "test_failure"},
        {"b (a.T.b) ... skipped \"No module named 'b'\"\n", "FAILED (failures=1)", "test_failure"},
        {"a\n", "WARNING: DATA RACE", "data_race"},
        {"[warn] a.js\n", "[warn] Code style issues found in 1 file.", "format_error"},
        {"a\n", "ERROR in warning: Connection refused", "connection_refused"},
        {"", "Warning: Connection refused", "connection_refused"},
    };
    expect_causes(cases, G_N_ELEMENTS(cases));
}

#define OPENS "Traceback (most recent call last):\n"
#define NO_MODULE "ModuleNotFoundError: No module named 'b'\n"
#define HANDLING "During handling of the above exception, another exception occurred:\n"
#define CAUSING "The above exception was the direct cause of the following exception:\n"
#define GROUP "  + Exception Group " OPENS "  | ExceptionGroup: a (1 sub-exception)\n  +-+-- 1 --\n"

Test(diagnose, takes_the_exception_that_was_not_handled)
{
    static const char *const cases[][3] = {
        {OPENS NO_MODULE "\n" HANDLING "\n" OPENS, "KeyError: 'a'", "key_error"},
        {NO_MODULE "\n" HANDLING "\n" OPENS, "KeyError: 'a'", "key_error"},
        {OPENS NO_MODULE "\n" CAUSING "\n" OPENS "OSError: a\n" HANDLING OPENS, "ValueError: a",
         "exception"},
        {"__ test_a __\nE   " NO_MODULE HANDLING, "E   KeyError: 'a'", "key_error"},
        {GROUP "    | ", "ValueError: a", "exception"},
        {GROUP "    | " OPENS "    | " NO_MODULE "    | \n    | " HANDLING "    | ", "KeyError: 1",
         "key_error"},
        {GROUP "    | " OPENS "    | " NO_MODULE HANDLING OPENS, "KeyError: 1", "key_error"},
        {"", OPENS NO_MODULE "\n" CAUSING "\n" OPENS "RuntimeError: a", "missing_module"},
        {"",
         "__ test_a __\nE   " NO_MODULE "__ test_b __\nE   OSError: a\n" HANDLING "E   KeyError: 1",
         "missing_module"},
        {OPENS NO_MODULE HANDLING OPENS, "Failed to start", "exit_1"},
    };
    expect_causes(cases, G_N_ELEMENTS(cases));
}

Test(diagnose, lets_the_command_or_path_tell_only_the_language_of_an_error_in_code)
{
    static const char *const cases[][4] = {
        {"TypeError: new", NULL, "cd a && CI=1 .venv/bin/python b", "python"},
        {"TypeError: new", "a/b.tsx", NULL, "javascript"},
        {"Exit code 1", NULL, "cargo build", "rust"},
        {"Exit code 1", NULL, "echo go"},
        {"File has not been read yet.", "a.py"},
        {"String to replace not found in file.\nString: a.go:1", "a.go"},
        {"The editor is new and says no", "a.go"},
        {FAILED "fatal: not a git repository", NULL, "npm run release"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Diagnosis diagnosis = diagnosis_with(cases[i][0], cases[i][1], cases[i][2]);
        expect_text(diagnosis.language, cases[i][3], cases[i][0]);
        cr_expect_eq(diagnosis.fingerprint, diagnosis_of(cases[i][0]).fingerprint);
    }
}

Test(diagnose, gives_one_error_one_fingerprint_and_another_another)
{
    static const char *const errors[][4] = {
        {"ModuleNotFoundError: No module named 'yaml'",
         TRACEBACK "ModuleNotFoundError: No module named 'yaml'",
         FAILED "E   ModuleNotFoundError: No module named 'yaml'\n= 1 failed in 0.1s =",
         "No module named yaml"},
        {"ModuleNotFoundError: No module named 'toml'"},
        {"Error: Cannot find module 'yaml'",
         "a.ts(1,2): error TS2307: Cannot find module 'yaml' or"},
        {"Cannot find module './a'", "Cannot find module 'C:\\b.js'",
         "Cannot find module 'lib/c.js'"},
        {"File does not exist.",
         "<tool_use_error>File does not exist. Did you mean a.go?</tool_use_error>",
         "File does not exist. Note: your current working directory is /a."},
        {"bash: line 1: jq: command not found", "Exit code 127\n(eval):1: command not found: jq",
         "sh: 1: jq: not found", "jq: The term 'jq' is not recognized as a name of a cmdlet"},
        {"bash: rg: command not found"},
        {"a.go:1:2: undefined: x",
         FAILED "# b\n\x1b[31mb/c.go:30:4: undefined: y.Z (typecheck)\x1b[0m\r\n"},
        {"a.ts(1,2): error TS2322: Type 'a' is not assignable to type '{ b: \"c\"; }'.",
         "b.ts:9:1 - error TS2322: Type 'x[]' is not assignable to type 'y'."},
        {"a.ts(1,2): error TS2345: Type 'a' is not assignable to type 'b'."},
        {"Request failed with status code 404", "gh: Not Found (HTTP 404)"},
        {"Request failed with status code 403"},
        {"widget 12 at /a/b jammed after 3.5s", FAILED "widget 7f3a9c at C:\\x jammed after 20ms",
         "Error: widget 1 at ~/c jammed after 1s. Did you mean gadget?",
         FAILED "a\nerror: widget 2 at ./d jammed after 9s\nb"},
        {"widget 12 at /a/b melted after 3.5s"},
        {"{\"error\": \"seat is taken\"}", "{\"id\":7,\"message\":\"seat is taken\"}"},
        {"{\"error\": \"seat is broken\"}"},
        {FAILED "one\ntwo"},
        {FAILED "one\nthree"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++) {
        guint64 fingerprint = diagnosis_of(errors[i][0]).fingerprint;
        for (size_t j = 1; j < G_N_ELEMENTS(errors[i]) && errors[i][j]; j++)
            cr_expect_eq(diagnosis_of(errors[i][j]).fingerprint, fingerprint, "%s", errors[i][j]);
        for (size_t j = 0; j < i; j++)
            cr_expect_neq(diagnosis_of(errors[j][0]).fingerprint, fingerprint, "%s", errors[i][0]);
    }
}

Test(diagnose, leaves_names_but_not_codes_out_of_the_coarse_fingerprint)
{
    guint64 module = diagnosis_of("No module named 'a'").coarse_fingerprint;
    cr_expect_eq(diagnosis_of("No module named 'b'").coarse_fingerprint, module);
    cr_expect_neq(diagnosis_of("Cannot find module 'a'").coarse_fingerprint, module);
    guint64 status = diagnosis_of("HTTP 404").coarse_fingerprint;
    cr_expect_neq(diagnosis_of("HTTP 500").coarse_fingerprint, status);
    cr_expect_eq(diagnosis_of("").coarse_fingerprint, 0);
    cr_expect_eq(diagnosis_of("").fingerprint, 0);
}

/* Fingerprints are stored. If these change in a release, so does FINGERPRINT_VERSION. */
Test(diagnose, keeps_the_fingerprints_of_its_version)
{
    Diagnosis diagnosis = diagnosis_of("ModuleNotFoundError: No module named 'yaml'");
    cr_expect_eq(diagnosis.fingerprint, 0x63307e9b892257d0U, "%lx", diagnosis.fingerprint);
    cr_expect_eq(diagnosis.coarse_fingerprint, 0x074e33d61d001962U, "%lx",
                 diagnosis.coarse_fingerprint);
}

Test(diagnose, shows_no_path_or_source_text_in_a_signature)
{
    static const char *const cases[][2] = {
        {"Path does not exist: /home/a/secret plans", "Path does not exist"},
        {"ValueError: bad 'a b' in load_plans() of myPlans at /a/b.py:3",
         "ValueError: bad … in … of … at …"},
        {"it can't open \"a, see E1234 or --force", "it can't open …"},
        {"it can't open a.txt, b.txt, see E1234 or --force",
         "it can't open …, see E1234 or --force"},
        {FAILED "the plan is\nto win", "Output that states no cause"},
        {"bash: /home/a/run: command not found", "command not found: …"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_text(diagnosis_of(cases[i][0]).signature, cases[i][1], cases[i][0]);
}

Test(diagnose, takes_the_line_of_the_first_diagnostic_as_the_cause)
{
    const char *message =
        FAILED "# a\n  a.go:1:2: \"os\" imported and not used\na.go:2:2: undefined: b";
    expect_text(diagnosis_of(message).cause, "a.go:1:2: \"os\" imported and not used", message);
}

Test(diagnose, cleans_away_wrappers_escapes_secrets_and_quoted_contents)
{
    static const char *const cases[][2] = {
        {" <tool_use_error>\x1b[1;31mno\x1b[0m\r\nway</tool_use_error>\n", "no\nway"},
        {"1/2\r2/2\r\n\x1b]8;;file:///a\x1b\\link\x1b]8;;\a!", "1/2\n2/2\nlink!"},
        {"String to replace not found in file.\nString: plans\nmore",
         "String to replace not found in file."},
        {"Found 2 matches of the string to replace.\nString: plans",
         "Found 2 matches of the string to replace."},
        {"InputValidationError: not JSON.\nYou sent (first 9): {\"plans",
         "InputValidationError: not JSON."},
        {"1 validation error for A\n  bad [type=x, input_value='plans']",
         "1 validation error for A\n  bad [type=x"},
        {"error: a\n  12 | plans\n> 13 │ plans\nend", "error: a\nend"},
        {"a.go:1:2: bad\n\tplans()\n\t^\nend", "a.go:1:2: bad\nend"},
        {"T:\n  File \"a\", line 1\n    plans()\n    ~~^^\nE", "T:\n  File \"a\", line 1\nE"},
        {"PASS\x1b[0mWORD=swordfish", "PASSWORD=[REDACTED]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_text(diagnoser_clean(diagnoser, text_of(cases[i][0])), cases[i][1], cases[i][0]);
}

Test(diagnose, cleans_away_the_code_that_python_and_pytest_list)
{
    static const char *const cases[][2] = {
        {"__ test_a __\n\n    def test_a():\n        plans()\n>       assert b\nE       assert 0\n\na.py:3: AssertionError",
         "__ test_a __\nE       assert 0\n\na.py:3: AssertionError"},
        {"cut\n        plans()\n    \n>       f(\n            plans)\n\na.py:3: \n_ _ _ ",
         "cut\na.py:3: \n_ _ _"},
        {"_ test_a _\nb = 1\n    def test_a(b):\n        plans()", "_ test_a _\nb = 1"},
        {"web | __ a __\nweb |     plans()\nweb | >   plans()\nweb | E   no",
         "web | __ a __\nweb | E   no"},
        {"__ a __\nE   no\n-- Captured stdout call --\n    out",
         "__ a __\nE   no\n-- Captured stdout call --\n    out"},
        {"a.py:2: in f\n    plans()\nE   no", "a.py:2: in f\nE   no"},
        {"web | a.py:2: in f\nweb |     plans()\nweb | E   no", "web | a.py:2: in f\nweb | E   no"},
        {"a.py:2: UserWarning: old\n  plans()\nend", "a.py:2: UserWarning: old\nend"},
        {"__ a __\n  + T:\n  |   File \"a\"\n  |     a | plans\n  |     ^^^\n  | G: a\n    |   File \"b\"\n    |     plans()\n    | E",
         "__ a __\n  + T:\n  |   File \"a\"\n  | G: a\n    |   File \"b\"\n    | E"},
        {"#8 0.1   File \"a\"\n#8 0.1     plans()\n#8 0.1 E", "#8 0.1   File \"a\"\n#8 0.1 E"},
        {"T:\n        File \"a\"\n          wrapped =\n      plans()\n      OSError: a",
         "T:\n        File \"a\"\n      OSError: a"},
        {"diff\n>     a\n    b\nend", "diff\n>     a\n    b\nend"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_text(diagnoser_clean(diagnoser, text_of(cases[i][0])), cases[i][1], cases[i][0]);
}

Test(diagnose, keeps_both_ends_of_a_huge_message)
{
    g_autoptr(GString) message = g_string_new(FAILED);
    while (message->len < (size_t)16 * 1024 * 1024)
        g_string_append(message,
                        "é, and more of the log of a long build that went well for a while\n");
    g_string_append(message, "ModuleNotFoundError: No module named 'yaml'");
    Text clean = diagnoser_clean(diagnoser, text_of_string(message));
    cr_expect_leq(clean.len, 16384);
    cr_expect(g_utf8_validate_len(clean.data, clean.len, NULL));
    cr_expect(text_has_prefix(clean, TEXT(FAILED)));
    cr_expect(text_has_suffix(clean, TEXT("No module named 'yaml'")));
}

Test(diagnose, scrubs_before_it_clips)
{
    g_autofree char *tail = g_strnfill(9000, '.');
    for (size_t before = 8050; before < 8200; before += 5) {
        g_autofree char *head = g_strnfill(before, '.');
        g_autofree char *message =
            g_strconcat(head, " https://me:swordfish-swordfish@host ", tail, NULL);
        cr_assert_null(text_find(diagnoser_clean(diagnoser, text_of(message)), TEXT("sword")));
    }
}
