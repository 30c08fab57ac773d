#include "detect/rank.h"

#include <math.h>
#include <stdlib.h>

#define SUPPORT_SESSIONS 5
#define SUPPORT_LIFT 1.5
#define Z_95 1.959963984540054

typedef struct {
    guint64 key; /* the entry's */
    guint64 id;
    guint32 entry, over; /* positions in the tally */
} Candidate;

typedef struct {
    guint64 key;
    Keyed candidates;
} Window;

struct Ranker {
    Tally *tally;
    const Settings *settings;
    Keyed windows;
};

bool view_has(const View *view, const Cell *cell)
{
    return !view || ((!view->project || g_str_equal(view->project, cell->project)) &&
                     (!view->dated || cell->day >= timestamp_floor(view->since, G_TIME_SPAN_DAY)));
}

Amounts view_amounts(const View *view, const Entry *entry)
{
    const Evidence *evidence = entry->evidence;
    if (!evidence)
        return (Amounts){0};
    if (!view_narrows(view))
        return (Amounts){evidence->occurrences, evidence->time_lost_ms};
    Amounts amounts = {0};
    const Cell *cells = evidence->cells.items;
    for (guint32 i = 0; i < evidence->cells.len; i++) {
        if (view_has(view, &cells[i])) {
            amounts.occurrences += cells[i].occurrences;
            amounts.time_lost_ms += cells[i].time_lost_ms;
        }
    }
    return amounts;
}

double result_confidence(const Result *result)
{
    return (double)entry_occurrences(result->entry) / (double)result->total;
}

static double failure_rate(const Entry *entry)
{
    return (double)entry_occurrences(entry) / (double)entry->calls;
}

double result_failure_rate(const Result *result)
{
    return failure_rate(result->entry);
}

double result_lift(const Result *result)
{
    return failure_rate(result->entry) / failure_rate(result->tool);
}

bool result_stands_out(const Result *result)
{
    if (!result->tool)
        return true;
    double calls = (double)result->entry->calls;
    double rate = failure_rate(result->entry);
    double spread = Z_95 * Z_95 / calls;
    double margin = Z_95 * sqrt((rate * (1 - rate) + spread / 4) / calls);
    double wilson_lower = (rate + spread / 2 - margin) / (1 + spread);
    return wilson_lower >= SUPPORT_LIFT * failure_rate(result->tool);
}

/* As printf rounds it. Scaling can move a value only across a half that it all but touches. */
static int round_confidence(double confidence)
{
    double scaled = confidence * 10000;
    if (fabs(scaled - floor(scaled) - 0.5) < 1e-6) {
        char text[16];
        scaled =
            g_ascii_strtod(g_ascii_formatd(text, sizeof text, "%.4f", confidence), NULL) * 10000;
    }
    return (int)lround(scaled);
}

/* A bar in the tool's name becomes a byte that no text has, or two patterns could share an id. */
static guint64 pattern_id(const Entry *entry)
{
    g_autofree char *tool = g_strdelimit(g_strdup(entry->tool), "|", '\xff');
    g_autofree char *name = g_strjoin("|", kinds[entry->kind].name, tool, entry->detail, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    digest[16] = '\0';
    return g_ascii_strtoull(digest, NULL, 16);
}

Ranker *ranker_new(Tally *tally, const Settings *settings)
{
    Ranker ranker = {tally, settings};
    return g_memdup2(&ranker, sizeof ranker);
}

void ranker_free(Ranker *ranker)
{
    Window *windows = ranker->windows.items;
    for (guint32 i = 0; i < ranker->windows.len; i++)
        keyed_clear(&windows[i].candidates);
    keyed_clear(&ranker->windows);
    g_free(ranker);
}

static Window *window_of(Ranker *ranker, gint64 start)
{
    guint64 key = hash_mix(0, (guint64)start);
    Window *window = keyed_find(&ranker->windows, sizeof *window, key);
    return window ? window : keyed_add(&ranker->windows, sizeof *window, key);
}

/* Counts only grow, so a candidate stays one. */
static void consider(Ranker *ranker, guint32 position)
{
    Tally *tally = ranker->tally;
    const Entry *entry = tally_at(tally, position);
    if (!kinds[entry->kind].family ||
        entry_occurrences(entry) < (guint64)ranker->settings->min_occurrences ||
        entry->evidence->sessions < (guint64)ranker->settings->min_sessions)
        return;
    Keyed *candidates = &window_of(ranker, entry->window)->candidates;
    if (keyed_find(candidates, sizeof(Candidate), entry->key))
        return;
    Kind kind = kinds[entry->kind].over;
    const Entry *over = tally_find(tally, kind, entry->window,
                                   kind == KIND_TOOL ? text_of(entry->tool) : (Text){0}, (Text){0});
    g_assert(over);
    Candidate *candidate = keyed_add(candidates, sizeof *candidate, entry->key);
    *candidate =
        (Candidate){entry->key, pattern_id(entry), position, (guint32)(over - tally_at(tally, 0))};
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return (*(const gint64 *)a > *(const gint64 *)b) - (*(const gint64 *)a < *(const gint64 *)b);
}

/* The windows of the entries at `positions`, or of all entries, in order. */
static GArray *notice(Ranker *ranker, const GArray *positions)
{
    GArray *starts = g_array_new(FALSE, FALSE, sizeof(gint64));
    Keyed seen = {0};
    for (guint32 i = 0; i < (positions ? positions->len : ranker->tally->entries.len); i++) {
        guint32 position = positions ? g_array_index(positions, guint32, i) : i;
        gint64 start = tally_at(ranker->tally, position)->window;
        consider(ranker, position);
        if (keyed_mark(&seen, hash_mix(0, (guint64)start)))
            g_array_append_val(starts, start);
    }
    keyed_clear(&seen);
    g_array_sort(starts, compare_numbers);
    return starts;
}

GArray *ranker_notice(Ranker *ranker)
{
    return notice(ranker, ranker->tally->changed);
}

static Admission admission(const Result *result, const Settings *settings)
{
    bool bound = settings->min_confidence >= 0;
    if (result_confidence(result) >= (bound ? settings->min_confidence : DEFAULT_MIN_CONFIDENCE))
        return ADMITTED_BY_CONFIDENCE;
    bool supported = !bound && !settings->rules.strict &&
                     result->entry->evidence->sessions >= SUPPORT_SESSIONS &&
                     result_stands_out(result);
    return supported ? ADMITTED_BY_SUPPORT : ADMITTED_NOT;
}

static Result judge(const Ranker *ranker, const Candidate *candidate)
{
    const Entry *entry = tally_at(ranker->tally, candidate->entry);
    const Entry *over = tally_at(ranker->tally, candidate->over);
    Result result = {
        .entry = entry,
        .tool = kinds[entry->kind].context && !ranker->settings->rules.strict ? over : NULL,
        .id = candidate->id,
        .total = over->kind == KIND_TOOL ? entry_occurrences(over) : over->calls,
    };
    result.rounded = round_confidence(result_confidence(&result));
    result.admitted = admission(&result, ranker->settings);
    return result;
}

static int compare_families(const Result *a, const Result *b)
{
    return strcmp(kinds[a->entry->kind].family, kinds[b->entry->kind].family);
}

static int compare_ids(const Result *a, const Result *b)
{
    return (a->id > b->id) - (a->id < b->id);
}

static int compare_for_cap(gconstpointer one, gconstpointer other, gpointer strict)
{
    const Result *a = one;
    const Result *b = other;
    guint64 merit_a = strict ? (guint64)a->rounded : a->entry->evidence->sessions;
    guint64 merit_b = strict ? (guint64)b->rounded : b->entry->evidence->sessions;
    int order = compare_families(a, b);
    order = order ? order : (merit_a < merit_b) - (merit_a > merit_b);
    return order ? order : compare_ids(a, b);
}

static int compare_for_output(gconstpointer one, gconstpointer other)
{
    const Result *a = one;
    const Result *b = other;
    int order = compare_families(a, b);
    order = order ? order : strcmp(a->entry->tool, b->entry->tool);
    order = order ? order : b->rounded - a->rounded;
    return order ? order : compare_ids(a, b);
}

void ranker_rank(Ranker *ranker, gint64 window, const View *view, GArray *reported, GArray *others)
{
    const Keyed *candidates = &window_of(ranker, window)->candidates;
    g_autoptr(GArray) admitted = g_array_new(FALSE, FALSE, sizeof(Result));
    for (guint32 i = 0; i < candidates->len; i++) {
        Result result = judge(ranker, (const Candidate *)candidates->items + i);
        if (result.admitted && view_amounts(view, result.entry).occurrences)
            g_array_append_val(admitted, result);
        else if (others)
            g_array_append_val(others, result);
    }
    g_array_sort_with_data(admitted, compare_for_cap,
                           GINT_TO_POINTER(ranker->settings->rules.strict));
    guint start = reported->len;
    gint64 place = 0;
    for (guint i = 0; i < admitted->len; i++) {
        Result *result = &g_array_index(admitted, Result, i);
        place = i && compare_families(result - 1, result) == 0 ? place + 1 : 0;
        result->reported = place < ranker->settings->max_results;
        if (result->reported || others)
            g_array_append_val(result->reported ? reported : others, *result);
    }
    if (reported->len > start)
        qsort(&g_array_index(reported, Result, start), reported->len - start, sizeof(Result),
              compare_for_output);
}

GArray *rank_all(Tally *tally, const Settings *settings, const View *view)
{
    g_autoptr(Ranker) ranker = ranker_new(tally, settings);
    g_autoptr(GArray) windows = notice(ranker, NULL);
    GArray *reported = g_array_new(FALSE, FALSE, sizeof(Result));
    for (guint i = 0; i < windows->len; i++)
        ranker_rank(ranker, g_array_index(windows, gint64, i), view, reported, NULL);
    return reported;
}
