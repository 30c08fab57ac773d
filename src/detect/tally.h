/* Counts that merge in any order: sums, minima, maxima, unions and smallest-k lists. Tallies of
 * disjoint sessions add up to the tally of all, for threads, partitions and workers alike.
 *
 * The order of entries, cells and labels depends on arrival, so whatever shows them sorts first. */
#pragma once

#include "base/keyed.h"
#include "detect/kinds.h"
#include "detect/smallest.h"

#define ALL_TIME TIME_NONE
#define TALLY_MAX_FILES 10
#define TALLY_MAX_PROJECTS 100

/* The occurrences on one UTC day in one project. */
typedef struct {
    guint64 key;
    gint64 day;          /* its start, or TIME_NONE */
    const char *project; /* "" for none */
    guint64 occurrences, time_lost_ms;
    gint64 last_seen;
} Cell;

/* A counted text: for a pattern, a fingerprint of its failures. */
typedef struct {
    guint64 key;
    const char *text;
    guint64 count;
} Label;

/* One occurrence. The smallest by session, agent and position is the example. */
typedef struct {
    Text session, agent;
    guint64 position; /* the index; calls without one come after all that have */
    Text target, message;
} Example;

typedef struct {
    guint64 occurrences, sessions, time_lost_ms;
    gint64 first_seen, last_seen; /* TIME_NONE until a timed occurrence */
    Keyed cells, labels;
    guint64 labels_digest; /* the same for the same counts, in whatever order they came */
    Smallest files, session_ids;
    Example *example; /* one allocation with its texts; may be NULL */

    /* Derived: see evidence_settle. */
    Keyed projects;
    Smallest project_ids;
    guint32 cells_settled;
} Evidence;

typedef struct {
    guint64 key;
    gint64 window; /* its start, or ALL_TIME */
    const char *tool, *detail;
    guint64 calls;
    Evidence *evidence; /* NULL until the first occurrence */
    Kind kind;
    bool changed; /* it is in `changed` */
} Entry;

typedef struct {
    Keyed entries;
    GArray *changed;    /* guint32 positions of the entries that tally_merge touched */
    size_t least_bytes; /* that it encodes to: those of each merged entry when it first came */
    size_t max_evidence;
    Keyed names;
    GStringChunk *strings;
} Tally;

Tally *tally_new(size_t max_evidence);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

/* An Entry pointer lasts until the next entry is made. Its position lasts for good. */
static inline Entry *tally_at(const Tally *tally, size_t position)
{
    return (Entry *)tally->entries.items + position;
}

/* Makes the entry if need be. */
Entry *tally_entry(Tally *tally, Kind kind, gint64 window, Text tool, Text detail);
Entry *tally_find(Tally *tally, Kind kind, gint64 window, Text tool, Text detail);

/* The `calls` of an entry, or 0 if there is none. */
guint64 tally_calls(Tally *tally, Kind kind, gint64 window, Text tool, Text detail);

/* Empties `changed`. */
void tally_forget_changes(Tally *tally);

/* Makes the evidence if need be. */
Evidence *entry_evidence(Entry *entry);

static inline guint64 entry_occurrences(const Entry *entry)
{
    return entry && entry->evidence ? entry->evidence->occurrences : 0;
}

void evidence_add_time(Evidence *evidence, gint64 time);
void evidence_add_example(Evidence *evidence, const Example *example);
void evidence_add_label(Tally *tally, Evidence *evidence, Text text, guint64 count);

/* A cell of the tally that was last seen at `time`, and has no sums yet. */
Cell tally_cell(Tally *tally, Text project, gint64 time);

/* Adds the sums of such a cell to the evidence's like one, and to its own. */
void evidence_add_cell(Evidence *evidence, const Cell *amounts);

/* Brings `files`, `session_ids`, `projects` and `project_ids` up to date for reading. */
void evidence_settle(const Tally *tally, Evidence *evidence);

/* Appends entries from `*position` on, until none is left or `out` has grown past `size`. What it
 * appends is a tally of its own. */
void tally_encode(Tally *tally, guint32 *position, size_t size, GString *out);

/* Adds an encoded tally. After a failure the tally is of no use. */
bool tally_merge(Tally *tally, Text encoded, GError **error);
