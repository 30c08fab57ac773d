/* What is remembered of the sessions of one partition, and its journal.
 *
 * A session is known by a 64-bit hash of its id. What it must recognise for as long as it lives
 * (call ids, stray indexes, the entries that it has counted for) is one append-only set of marks,
 * so a checkpoint costs what changed, however long the session has run. */
#pragma once

#include "base/keyed.h"
#include "event/halves.h"

/* The calls of one agent of a session: those with an index, or those without. */
typedef struct {
    guint64 key;
    gint64 low, high; /* every index from low to high has come; others that have are marks */
    gint64 top;       /* the highest index, or -1 */
    guint64 missing;  /* bit N: index top - 1 - N has not come, and would be in time */
    char *slots;      /* see window.h */
    guint32 slots_size;
    bool dirty;
} Sequence;

typedef struct {
    guint64 key;
    Keyed marks, sequences;
    Halves halves;
    gint64 active_at;
    guint32 marks_saved;
    bool adrift; /* its last record had no time to trust, so it takes that of the next sweep */
    bool saved, dirty;
} Session;

typedef struct Sessions Sessions;

/* A session is forgotten between 1 and 17/16 `ttl` after its last record. */
Sessions *sessions_new(gint64 ttl);
void sessions_free(Sessions *sessions);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sessions, sessions_free)

size_t sessions_count(const Sessions *sessions);

/* The session of a record that was sent at `sent_at`, made if need be. It moves the partition's
 * clock, which may expire others. With TIME_NONE the clock stands still. The pointer lasts until
 * the next call. */
Session *sessions_touch(Sessions *sessions, Text id, gint64 sent_at);

/* Three steps that bring a session into the processor's cache. Each needs what the one before has
 * fetched, so the caller does other work in between. A wrong guess changes nothing. */
guint64 sessions_expect(const Sessions *sessions, Text id);
void sessions_expect_soon(const Sessions *sessions, guint64 key);
void sessions_expect_call(Sessions *sessions, guint64 key, const Call *call);

Sequence *session_sequence(Session *session, Text agent, bool indexed);

/* Whether the journal has outgrown the sessions, or holds expired ones. */
bool sessions_want_snapshot(const Sessions *sessions);

/* Adds GString pieces of journal to `pieces`: what changed since the last save, or with `snapshot`
 * everything, in place of all earlier pieces. */
void sessions_save(Sessions *sessions, bool snapshot, GPtrArray *pieces);

/* Takes the pieces in the order of their saving; then call sessions_loaded. */
bool sessions_load(Sessions *sessions, Text piece, GError **error);
void sessions_loaded(Sessions *sessions);
