/* A tally's stored form, and the merge that reads it. */
#include "detect/tally.h"

#include "base/bytes.h"

#define FORMAT 1

static void put_smallest(GString *out, Smallest *smallest, size_t limit)
{
    if (limit && smallest->len > limit)
        smallest_settle(smallest, limit);
    bytes_put_number(out, smallest->len);
    Text text;
    for (size_t offset = 0; smallest_next(smallest, &offset, &text);)
        bytes_put_text(out, text);
}

static void merge_smallest(BytesReader *in, Smallest *smallest, size_t limit)
{
    for (size_t count = bytes_take_count(in); count; count--)
        smallest_add(smallest, limit, bytes_take_text(in));
}

static void put_cells(GString *out, const Evidence *evidence)
{
    const Cell *cells = evidence->cells.items;
    bytes_put_number(out, evidence->cells.len);
    for (guint32 i = 0; i < evidence->cells.len; i++) {
        bytes_put_text(out, text_of(cells[i].project));
        bytes_put_word(out, (guint64)cells[i].last_seen);
        bytes_put_number(out, cells[i].occurrences);
        bytes_put_number(out, cells[i].time_lost_ms);
    }
}

static void merge_cells(BytesReader *in, Tally *tally, Evidence *evidence)
{
    for (size_t count = bytes_take_count(in); count; count--) {
        Text project = bytes_take_text(in);
        Cell cell = tally_cell(tally, project, timestamp_checked((gint64)bytes_take_word(in)));
        cell.occurrences = bytes_take_number(in);
        cell.time_lost_ms = bytes_take_number(in);
        evidence_add_cell(evidence, &cell);
    }
}

static void put_labels(GString *out, const Evidence *evidence)
{
    const Label *labels = evidence->labels.items;
    bytes_put_number(out, evidence->labels.len);
    for (guint32 i = 0; i < evidence->labels.len; i++) {
        bytes_put_text(out, text_of(labels[i].text));
        bytes_put_number(out, labels[i].count);
    }
}

static void merge_labels(BytesReader *in, Tally *tally, Evidence *evidence)
{
    for (size_t count = bytes_take_count(in); count; count--) {
        Text text = bytes_take_text(in);
        evidence_add_label(tally, evidence, text, bytes_take_number(in));
    }
}

static void put_example(GString *out, const Example *example)
{
    bytes_put_text(out, example ? example->session : (Text){0});
    if (!example)
        return;
    bytes_put_text(out, example->agent);
    bytes_put_number(out, example->position);
    bytes_put_text(out, example->target);
    bytes_put_text(out, example->message);
}

static void merge_example(BytesReader *in, Evidence *evidence)
{
    Example example = {.session = bytes_take_text(in)};
    if (!example.session.len)
        return;
    example.agent = bytes_take_text(in);
    example.position = bytes_take_number(in);
    example.target = bytes_take_text(in);
    example.message = bytes_take_text(in);
    evidence_add_example(evidence, &example);
}

static void put_entry(GString *out, const Tally *tally, const Entry *entry)
{
    Evidence *evidence = entry->evidence;
    bool windowed = entry->window != ALL_TIME;
    bytes_put_number(out, entry->kind << 2 | (guint)windowed << 1 | (evidence != NULL));
    if (windowed)
        bytes_put_word(out, (guint64)entry->window);
    bytes_put_text(out, text_of(entry->tool));
    bytes_put_text(out, text_of(entry->detail));
    bytes_put_number(out, entry->calls);
    if (!evidence)
        return;
    bytes_put_number(out, evidence->sessions);
    bytes_put_word(out, (guint64)evidence->first_seen);
    put_cells(out, evidence);
    put_labels(out, evidence);
    put_smallest(out, &evidence->files, TALLY_MAX_FILES);
    put_smallest(out, &evidence->session_ids, tally->max_evidence);
    put_example(out, evidence->example);
}

static void merge_entry(BytesReader *in, Tally *tally)
{
    guint64 head = bytes_take_number(in);
    gint64 window = head & 2 ? (gint64)bytes_take_word(in) : ALL_TIME;
    Text tool = bytes_take_text(in);
    Text detail = bytes_take_text(in);
    if (head >> 2 >= KIND_COUNT) {
        *in = (BytesReader){.broken = true};
        return;
    }
    Entry *entry = tally_entry(tally, (Kind)(head >> 2), window, tool, detail);
    if (!entry->changed) {
        guint32 position = (guint32)(entry - tally_at(tally, 0));
        g_array_append_val(tally->changed, position);
        entry->changed = true;
    }
    entry->calls += bytes_take_number(in);
    if (!(head & 1))
        return;
    Evidence *evidence = entry_evidence(entry);
    evidence->sessions += bytes_take_number(in);
    evidence_add_time(evidence, timestamp_checked((gint64)bytes_take_word(in)));
    merge_cells(in, tally, evidence);
    merge_labels(in, tally, evidence);
    merge_smallest(in, &evidence->files, TALLY_MAX_FILES);
    merge_smallest(in, &evidence->session_ids, tally->max_evidence);
    merge_example(in, evidence);
}

void tally_encode(Tally *tally, guint32 *position, size_t size, GString *out)
{
    bytes_put_number(out, FORMAT);
    for (; *position < tally->entries.len && out->len <= size; ++*position)
        put_entry(out, tally, tally_at(tally, *position));
}

bool tally_merge(Tally *tally, Text encoded, GError **error)
{
    BytesReader in = {encoded};
    bool known = bytes_take_number(&in) == FORMAT;
    while (known && in.rest.len) {
        size_t bytes = in.rest.len;
        guint32 entries = tally->entries.len;
        merge_entry(&in, tally);
        tally->least_bytes += tally->entries.len > entries ? bytes - in.rest.len : 0;
    }
    return (known && !in.broken) ||
           fail(error, ERROR_FAILED,
                "stored tallies are damaged or from a later release; upgrade faultline, or rebuild "
                "them with `faultline replay --from earliest --promote`");
}
