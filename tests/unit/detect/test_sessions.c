#include "detect/sessions.h"

#include <criterion/criterion.h>

#define DAY G_TIME_SPAN_DAY
#define START (20000 * DAY)

/* Twenty sessions with `prefix`, enough to move the clock. */
static void touch_crowd(Sessions *sessions, char prefix, gint64 time)
{
    for (char i = 0; i < 20; i++)
        keyed_mark(&sessions_touch(sessions, (Text){(char[]){prefix, i}, 2}, time)->marks, 1);
}

static bool remembers(Sessions *sessions, Text id)
{
    return keyed_has(&sessions_touch(sessions, id, TIME_NONE)->marks, 1);
}

static void free_piece(gpointer piece)
{
    g_string_free(piece, TRUE);
}

Test(sessions, a_session_lives_for_the_ttl_and_not_much_longer)
{
    g_autoptr(Sessions) sessions = sessions_new(7 * DAY);
    touch_crowd(sessions, 'a', START);
    touch_crowd(sessions, 'b', START + 7 * DAY);
    cr_expect_eq(sessions_count(sessions), 40);
    touch_crowd(sessions, 'c', START + 7 * DAY + DAY / 2);
    cr_expect_eq(sessions_count(sessions), 40);
    cr_expect(!remembers(sessions, TEXT("a\1")));
    cr_expect(remembers(sessions, TEXT("b\1")));
}

Test(sessions, a_session_with_a_wrong_clock_expires_no_other)
{
    g_autoptr(Sessions) sessions = sessions_new(7 * DAY);
    touch_crowd(sessions, 'a', START);
    for (int i = 0; i < 1000; i++) {
        sessions_touch(sessions, TEXT("wrong"), START + 400 * DAY + i);
        if (i >= 500)
            sessions_touch(sessions, TEXT("right"), START + i);
    }
    cr_expect(remembers(sessions, TEXT("a\1")));
}

Test(sessions, a_record_from_the_past_does_not_expire_its_own_session)
{
    g_autoptr(Sessions) sessions = sessions_new(7 * DAY);
    touch_crowd(sessions, 'a', START);
    keyed_mark(&sessions_touch(sessions, TEXT("slow"), 1000)->marks, 1);
    touch_crowd(sessions, 'b', START + DAY);
    cr_expect(remembers(sessions, TEXT("slow")));
}

Test(sessions, a_session_with_no_time_to_trust_outlives_the_clock_s_next_leap_and_a_restart)
{
    g_autoptr(GPtrArray) journal = g_ptr_array_new_with_free_func(free_piece);
    g_autoptr(Sessions) sessions = sessions_new(7 * DAY);
    keyed_mark(&sessions_touch(sessions, TEXT("first"), TIME_NONE)->marks, 1);
    touch_crowd(sessions, 'a', START);
    cr_expect(remembers(sessions, TEXT("first")));
    keyed_mark(&sessions_touch(sessions, TEXT("slow"), 1000)->marks, 1);
    sessions_save(sessions, false, journal);

    g_autoptr(Sessions) loaded = sessions_new(7 * DAY);
    cr_assert(sessions_load(loaded, text_of_string(journal->pdata[0]), NULL));
    sessions_loaded(loaded);
    touch_crowd(loaded, 'b', START + 30 * DAY);
    cr_expect_eq(sessions_count(loaded), 22);
    touch_crowd(loaded, 'c', START + 60 * DAY);
    cr_expect_eq(sessions_count(loaded), 20);
}

Test(sessions, a_journal_brings_back_neither_expired_sessions_nor_their_marks)
{
    g_autoptr(GPtrArray) journal = g_ptr_array_new_with_free_func(free_piece);
    g_autoptr(Sessions) sessions = sessions_new(7 * DAY);
    touch_crowd(sessions, 'a', START);
    sessions_save(sessions, false, journal);
    cr_expect(!sessions_want_snapshot(sessions));
    touch_crowd(sessions, 'b', START + 30 * DAY);
    sessions_touch(sessions, TEXT("a\1"), START + 30 * DAY);
    cr_expect(sessions_want_snapshot(sessions));
    sessions_save(sessions, false, journal);

    g_autoptr(Sessions) loaded = sessions_new(7 * DAY);
    for (guint i = 0; i < journal->len; i++)
        cr_assert(sessions_load(loaded, text_of_string(journal->pdata[i]), NULL));
    sessions_loaded(loaded);
    cr_expect_eq(sessions_count(loaded), 21);
    cr_expect(!remembers(loaded, TEXT("a\1")));
    cr_expect(sessions_want_snapshot(loaded));
}

Test(sessions, a_checkpoint_of_a_long_session_holds_only_what_is_new)
{
    g_autoptr(GPtrArray) journal = g_ptr_array_new_with_free_func(free_piece);
    g_autoptr(Sessions) sessions = sessions_new(7 * DAY);
    for (guint64 i = 0; i <= 100000; i++) {
        if (i == 100000)
            sessions_save(sessions, false, journal);
        cr_assert(
            keyed_mark(&sessions_touch(sessions, TEXT("long"), START)->marks, hash_mix(1, i)));
    }
    sessions_save(sessions, false, journal);
    cr_expect_lt(((GString *)journal->pdata[journal->len - 1])->len, 100);
}
