#include "detect/smallest.h"

#include <criterion/criterion.h>

static GString *listed(Smallest *smallest, size_t limit)
{
    GString *out = g_string_new(NULL);
    smallest_settle(smallest, limit);
    Text text;
    for (size_t offset = 0; smallest_next(smallest, &offset, &text);)
        g_string_append_printf(out, "%.*s ", TEXT_ARGS(text));
    return out;
}

static GString *expected(GHashTable *added, size_t limit)
{
    GString *out = g_string_new(NULL);
    guint count;
    g_autofree gpointer *texts = g_hash_table_get_keys_as_array(added, &count);
    qsort((void *)texts, count, sizeof *texts, text_order_strings);
    for (guint i = 0; i < count && (!limit || i < limit); i++)
        g_string_append_printf(out, "%s ", (char *)texts[i]);
    return out;
}

Test(smallest, it_keeps_what_sorting_all_would_whenever_it_is_read)
{
    static const size_t limits[] = {0, 1, 2, 10, 20, 100};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 120; round++) {
        size_t limit = limits[round % G_N_ELEMENTS(limits)];
        int distinct = g_rand_int_range(random, 1, round % 5 ? 40 : 2000);
        g_autoptr(GHashTable) added = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        Smallest smallest = {0};
        for (int i = 1; i <= 600; i++) {
            char *text = g_strdup_printf("%d", g_rand_int_range(random, 0, distinct));
            smallest_add(&smallest, limit, text_of(text));
            smallest_add(&smallest, limit, (Text){0});
            g_hash_table_add(added, text);
            if (i < 600 && g_rand_int_range(random, 0, 100))
                continue;
            g_autoptr(GString) got = listed(&smallest, limit);
            g_autoptr(GString) wanted = expected(added, limit);
            cr_assert_str_eq(got->str, wanted->str);
        }
        smallest_clear(&smallest);
    }
}
