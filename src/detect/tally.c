#include "detect/tally.h"

typedef struct {
    guint64 key;
    const char *text;
} Name;

Tally *tally_new(size_t max_evidence)
{
    Tally *tally = g_new0(Tally, 1);
    tally->max_evidence = max_evidence;
    tally->changed = g_array_new(FALSE, FALSE, sizeof(guint32));
    tally->strings = g_string_chunk_new(16384);
    return tally;
}

static void evidence_free(Evidence *evidence)
{
    keyed_clear(&evidence->cells);
    keyed_clear(&evidence->labels);
    keyed_clear(&evidence->projects);
    smallest_clear(&evidence->files);
    smallest_clear(&evidence->session_ids);
    smallest_clear(&evidence->project_ids);
    g_free(evidence->example);
    g_free(evidence);
}

void tally_free(Tally *tally)
{
    for (guint32 i = 0; i < tally->entries.len; i++)
        g_clear_pointer(&tally_at(tally, i)->evidence, evidence_free);
    keyed_clear(&tally->entries);
    keyed_clear(&tally->names);
    g_array_unref(tally->changed);
    g_string_chunk_free(tally->strings);
    g_free(tally);
}

static const char *copy(Tally *tally, Text text)
{
    return text.len ? g_string_chunk_insert_len(tally->strings, text.data, (gssize)text.len) : "";
}

static const char *intern(Tally *tally, Text text, guint64 hash)
{
    Name *name = keyed_find(&tally->names, sizeof *name, hash);
    if (!name) {
        name = keyed_add(&tally->names, sizeof *name, hash);
        name->text = copy(tally, text);
    }
    return name->text;
}

/* Sessions store these keys, to count each session once for an entry. */
static guint64 entry_key(Kind kind, gint64 window, guint64 tool_hash, Text detail)
{
    return hash_mix(hash_mix(tool_hash + kind, (guint64)window), text_hash(detail, 0));
}

Entry *tally_find(Tally *tally, Kind kind, gint64 window, Text tool, Text detail)
{
    return keyed_find(&tally->entries, sizeof(Entry),
                      entry_key(kind, window, text_hash(tool, 0), detail));
}

guint64 tally_calls(Tally *tally, Kind kind, gint64 window, Text tool, Text detail)
{
    const Entry *entry = tally_find(tally, kind, window, tool, detail);
    return entry ? entry->calls : 0;
}

Entry *tally_entry(Tally *tally, Kind kind, gint64 window, Text tool, Text detail)
{
    guint64 tool_hash = text_hash(tool, 0);
    guint64 key = entry_key(kind, window, tool_hash, detail);
    Entry *entry = keyed_find(&tally->entries, sizeof *entry, key);
    if (!entry) {
        entry = keyed_add(&tally->entries, sizeof *entry, key);
        *entry =
            (Entry){key, window, intern(tally, tool, tool_hash), copy(tally, detail), .kind = kind};
    }
    return entry;
}

void tally_forget_changes(Tally *tally)
{
    for (guint i = 0; i < tally->changed->len; i++)
        tally_at(tally, g_array_index(tally->changed, guint32, i))->changed = false;
    g_array_set_size(tally->changed, 0);
}

Evidence *entry_evidence(Entry *entry)
{
    if (!entry->evidence) {
        entry->evidence = g_new0(Evidence, 1);
        entry->evidence->first_seen = entry->evidence->last_seen = TIME_NONE;
    }
    return entry->evidence;
}

void evidence_add_time(Evidence *evidence, gint64 time)
{
    if (time != TIME_NONE && (evidence->first_seen == TIME_NONE || time < evidence->first_seen))
        evidence->first_seen = time;
    evidence->last_seen = MAX(evidence->last_seen, time);
}

/* One call can be offered twice, when its parameters come late. The one with a target wins. */
static int example_compare(const Example *a, const Example *b)
{
    int order = text_compare(a->session, b->session);
    order = order ? order : text_compare(a->agent, b->agent);
    order = order ? order : (a->position > b->position) - (a->position < b->position);
    order = order ? order : text_compare(b->target, a->target);
    return order ? order : text_compare(a->message, b->message);
}

void evidence_add_example(Evidence *evidence, const Example *example)
{
    if (evidence->example && example_compare(example, evidence->example) >= 0)
        return;
    Text texts[] = {example->session, example->agent, example->target, example->message};
    size_t count = G_N_ELEMENTS(texts);
    Example *kept = g_realloc(evidence->example, sizeof *kept + texts_size(texts, count));
    texts_copy(texts, count, (char *)(kept + 1));
    *kept = (Example){texts[0], texts[1], example->position, texts[2], texts[3]};
    evidence->example = kept;
}

void evidence_add_label(Tally *tally, Evidence *evidence, Text text, guint64 count)
{
    guint64 key = text_hash(text, 0);
    Label *label = keyed_find(&evidence->labels, sizeof *label, key);
    if (!label) {
        label = keyed_add(&evidence->labels, sizeof *label, key);
        label->text = intern(tally, text, key);
    }
    label->count += count;
    evidence->labels_digest += key * count;
}

Cell tally_cell(Tally *tally, Text project, gint64 time)
{
    guint64 project_hash = text_hash(project, 0);
    gint64 day = time == TIME_NONE ? TIME_NONE : timestamp_floor(time, G_TIME_SPAN_DAY);
    return (Cell){hash_mix(project_hash, (guint64)day), day, intern(tally, project, project_hash),
                  .last_seen = time};
}

void evidence_add_cell(Evidence *evidence, const Cell *amounts)
{
    Cell *cell = keyed_find(&evidence->cells, sizeof *cell, amounts->key);
    if (!cell) {
        cell = keyed_add(&evidence->cells, sizeof *cell, amounts->key);
        *cell = (Cell){amounts->key, amounts->day, amounts->project, .last_seen = TIME_NONE};
    }
    cell->occurrences += amounts->occurrences;
    cell->time_lost_ms += amounts->time_lost_ms;
    cell->last_seen = MAX(cell->last_seen, amounts->last_seen);
    evidence->occurrences += amounts->occurrences;
    evidence->time_lost_ms += amounts->time_lost_ms;
    evidence_add_time(evidence, amounts->last_seen);
}

void evidence_settle(const Tally *tally, Evidence *evidence)
{
    const Cell *cells = evidence->cells.items;
    for (; evidence->cells_settled < evidence->cells.len; evidence->cells_settled++) {
        Text project = text_of(cells[evidence->cells_settled].project);
        if (project.len && keyed_mark(&evidence->projects, text_hash(project, 0)))
            smallest_add(&evidence->project_ids, TALLY_MAX_PROJECTS, project);
    }
    smallest_settle(&evidence->project_ids, TALLY_MAX_PROJECTS);
    smallest_settle(&evidence->files, TALLY_MAX_FILES);
    smallest_settle(&evidence->session_ids, tally->max_evidence);
}
