/* Counts occurrences within one session into a tally. */
#pragma once

#include "detect/sessions.h"
#include "detect/settings.h"
#include "detect/tally.h"

#define COUNT_MAX_WAITING 32

typedef struct {
    Evidence *evidence;
    guint64 entry_key;
    bool pattern;
    Cell amounts;
} WaitingSum;

typedef struct {
    const Settings *settings;
    Tally *tally;
    GString *scratch, *slot;
    bool news; /* a pattern has occurred */

    /* Of the call in hand */
    Session *session;
    Text session_id, agent;
    bool indexed;

    /* Cells and marks are seldom in the cache, so a call's are fetched side by side. */
    WaitingSum waiting[COUNT_MAX_WAITING];
    size_t waiting_len;
} Counter;

/* When and where something occurred. Its texts may be empty. */
typedef struct {
    gint64 index, time;
    guint64 duration_ms;
    Text project, file, target, message;
    guint64 fingerprint;
} Occurrence;

/* The entry in the window of `time`, or NULL when an untimed call is in no window. */
Entry *count_entry(Counter *counter, Kind kind, Text tool, Text detail, gint64 time);

/* Adds one to its `calls`. */
void count_call(Counter *counter, Kind kind, Text tool, Text detail, gint64 time);

/* Adds an occurrence and its session to the sums. A pattern also gets its proof. Returns the
 * evidence, or NULL as above. */
Evidence *count_occurrence(Counter *counter, Kind kind, Text tool, Text detail,
                           const Occurrence *occurrence);

/* Completes the sums of the call in hand. */
void count_flush(Counter *counter);

/* Offers an occurrence that is counted already as an example again, with its file. */
void count_example(Counter *counter, Kind kind, Text tool, Text detail,
                   const Occurrence *occurrence);
