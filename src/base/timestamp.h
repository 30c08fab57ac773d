/* Times are microseconds since 1970 in UTC, within the years 1 to 9999. */
#pragma once

#include "base/text.h"

#define TIME_NONE G_MININT64
#define TIME_YEAR_1 (-62135596800 * G_TIME_SPAN_SECOND)

/* ISO 8601 with `T` or a space, a date alone, YYYY/MM/DD, or a time with the month's English name.
 * With no zone it is UTC. TIME_NONE for anything else. */
gint64 timestamp_parse(Text text);

/* A count since 1970 in seconds, milliseconds, microseconds or nanoseconds, told apart by size,
 * or the digits of a date of this century, such as 20260301091502. TIME_NONE when it is negative or
 * too large. */
gint64 timestamp_from_number(double number);

/* The time itself, or TIME_NONE outside the years 1 to 9999. */
gint64 timestamp_checked(gint64 time);

/* Appends 2026-03-01T00:10:11.000Z. `digits` is 3 or 6. */
void timestamp_append(GString *out, gint64 time, int digits);

/* The start of the tumbling `span` that holds `time`. The first span starts with the year 1, which
 * is what Go and .NET send for a time that was never set. */
static inline gint64 timestamp_floor(gint64 time, gint64 span)
{
    gint64 rest = time % span;
    return MAX(time - (rest < 0 ? rest + span : rest), TIME_YEAR_1);
}

/* A span such as 250ms, 90s, 15m, 1h, 7d or 2w, of at most 100 years. 0 for anything else. */
gint64 span_parse(const char *text);

/* Appends a span of whole milliseconds as span_parse reads it. */
void span_append(GString *out, gint64 span);
