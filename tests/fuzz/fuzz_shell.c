/* Any command gives a short, printable shape, and what does harm as a command does so as prose. */
#include "detect/learn_shell.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *valid = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_autofree char *unended = g_memdup2(valid, strlen(valid));
    Text command = {unended, strlen(valid)};
    g_autoptr(GString) shape = g_string_new(NULL);
    Effect effect = shell_describe(command, shape);
    g_assert_true(effect != EFFECT_HARM || shell_harm(command));
    g_assert_true((shape->len > 0) ==
                  (effect == EFFECT_LOOK || effect == EFFECT_REMEDY || effect == EFFECT_UNSURE));
    g_assert_true(shape->len < 300 && g_str_is_ascii(shape->str) && !strpbrk(shape->str, "\n`"));
    return 0;
}
