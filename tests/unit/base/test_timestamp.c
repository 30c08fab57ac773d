#include "base/timestamp.h"

#include <criterion/criterion.h>

Test(timestamp, every_spelling_of_a_moment_is_that_moment)
{
    const char *spellings[] = {
        "2026-03-01T09:15:02Z",
        "2026-03-01t09:15:02.000z",
        "2026-03-01 09:15:02",
        "2026-03-01T10:15:02+01:00",
        "2026-03-01T03:45:02-0530",
        "20260301T091502Z",
        "2026/03/01 09:15:02 UTC",
        " 2026-03-01 11:15:02 +02\r",
        "2026-03-01T09:15:02,0000009Z",
        "Sun, 01 Mar 2026 09:15:02 GMT",
        "1 MARCH 2026 10:15:02 +0100",
        "Sun Mar 1 04:15:02 2026 -0500",
        "Sun Mar  1 09:15:02 UTC 2026",
        "Mar 1, 2026 09:15:02",
        "2026-03-01T10:15:02+01:00[Europe/Paris]",
        "Sun Mar 01 2026 10:15:02 GMT+0100 (Central European Standard Time)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        cr_expect_eq(timestamp_parse(text_of(spellings[i])), 1772356502000000, "%s", spellings[i]);
    cr_expect_eq(timestamp_from_number(1772356502), 1772356502000000);
    cr_expect_eq(timestamp_from_number(1772356502000), 1772356502000000);
    cr_expect_eq(timestamp_from_number(20260301091502), 1772356502000000);
    cr_expect_eq(timestamp_from_number(202603010915), 1772356500000000);
    cr_expect_eq(timestamp_from_number(20260301), 1772323200000000);
}

Test(timestamp, impossible_and_ambiguous_dates_are_no_time)
{
    const char *texts[] = {"",
                           "2026-02-29",
                           "2026-13-01",
                           "01/02/2026",
                           "0000-01-01",
                           "2026-03-01T25:00Z",
                           "yesterday",
                           "9999-12-31T23:00-05",
                           "2026-03-01T09:15:02[Europe/Paris]",
                           "2026-03-01 09:15:02 (CET)",
                           "30 Feb 2026 09:15:02",
                           "1 Mar 26 09:15:02",
                           "Sun Mar  1 09:15:02 CST 2026",
                           "Mar 1, 2026 09:15:02 PM"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        cr_expect_eq(timestamp_parse(text_of(texts[i])), TIME_NONE, "%s", texts[i]);
}

Test(timestamp, any_time_reads_back_as_it_was_written)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        gint64 time = (gint64)g_rand_double_range(random, -6.2e16, 2.5e17) + i;
        g_autoptr(GString) text = g_string_new(NULL);
        timestamp_append(text, time, 6);
        cr_assert_eq(timestamp_parse(text_of_string(text)), time, "%s", text->str);
    }
}
