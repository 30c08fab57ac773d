#include "base/text.h"

#include <criterion/criterion.h>

static char *invent(GRand *random, size_t len)
{
    char *bytes = g_malloc(len);
    for (size_t i = 0; i < len; i++)
        bytes[i] = "ab\0\x80\xff"[g_rand_int_range(random, 0, 5)];
    return bytes;
}

Test(text, a_needle_is_found_where_memmem_finds_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < 20000; i++) {
        size_t len = 1 + i % 61;
        size_t needle_len = 1 + i % 5;
        g_autofree char *text = invent(random, len);
        g_autofree char *needle = invent(random, needle_len);
        cr_assert_eq(text_find((Text){text, len}, (Text){needle, needle_len}),
                     memmem(text, len, needle, needle_len));
    }
    cr_expect_null(text_find((Text){0}, TEXT("a")));
}
