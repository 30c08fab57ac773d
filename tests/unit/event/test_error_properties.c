#include "event/error_properties.h"

#include <criterion/criterion.h>

static const char *const pieces[] = {
    "\n",
    "\n",
    " ",
    "    ",
    "\r",
    "\t",
    "\x1b[",
    "\x1b]",
    "31m",
    "\a",
    "é",
    "\xc2\xa0",
    "│",
    "'",
    "\"",
    "\\",
    "=",
    ": ",
    "@",
    "(",
    ")",
    ".",
    "^",
    "12",
    "|",
    "aB3cD4eF5gH6iJ7kL8mN",
    "a.go:1:2: ",
    "--> ",
    "<tool_use_error>",
    "</tool_use_error>",
    "<error>",
    "Exit code 1\n",
    "Exit code 137\n",
    "File \"",
    "to replace",
    "\nString:",
    "validation",
    "\"input\":",
    "password",
    "token=",
    "sk-",
    "ghp_",
    "eyJ",
    "://",
    "Bearer ",
    "[REDACTED]",
    "-----BEGIN ",
    "-----END ",
    "PRIVATE KEY-----",
    "--secret ",
    "error: ",
    "TypeError: ",
    "No module named ",
    ": command not found",
    "Did you mean",
    "___ a ___\n",
    ">   ",
    "E   ",
    "a.py:1: ",
    "in ",
    "warning: ",
    "Traceback (most recent call last):\n",
    "During handling of the above exception, another exception occurred:\n",
    " value: ",
    "@tcp(",
};

Test(error_properties, hold_for_random_messages)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(5);
    g_autoptr(Diagnoser) diagnoser = diagnoser_new(NULL, NULL);
    g_autoptr(Scrubber) scrubber = scrubber_new();
    for (int round = 0; round < 10000; round++) {
        g_autoptr(GString) message = g_string_new(NULL);
        for (int count = round % 500 ? round % 24 : 8000; count; count--)
            g_string_append(message, pieces[g_rand_int_range(rand, 0, G_N_ELEMENTS(pieces))]);
        const char *broken = broken_error_property(diagnoser, scrubber, text_of_string(message));
        if (broken)
            cr_assert_fail("round %d breaks: %s", round, broken);
    }
}
