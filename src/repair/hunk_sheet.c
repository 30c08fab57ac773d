#include "repair/hunk_sheet.h"

#include <math.h>

/* A few seconds of work. */
#define MOST_STEPS 500000000

static const Line top = {.key = 1, .mark = ' ', .edge = true};
static const Line bottom = {.key = 2, .mark = ' ', .edge = true};

Line line_of(Text body)
{
    Line line = {.body = body, .key = 3};
    size_t word = 0;
    for (size_t i = 0; i <= body.len; i++) {
        char byte = i < body.len ? body.data[i] : ' ';
        if (!g_ascii_isspace(byte))
            line.key = hash_mix(line.key, (guchar)byte);
        if (is_word_byte(byte))
            continue;
        if (i > word) {
            guint64 bit = text_hash((Text){body.data + word, i - word}, 0);
            line.words[bit / 64 % LINE_WORD_BLOCKS] |= (guint64)1 << bit % 64;
        }
        word = i + 1;
    }
    return line;
}

void line_append(GString *out, const Line *line)
{
    if (!line->edge)
        diff_line_append(out, &(DiffLine){.body = line->body, .unended = line->unended});
}

Text line_indent(const Line *line)
{
    size_t len = 0;
    while (len < line->body.len && (line->body.data[len] == ' ' || line->body.data[len] == '\t'))
        len++;
    return (Text){line->body.data, len};
}

int line_likeness(const Line *a, const Line *b)
{
    int shared = 0, all = 0;
    for (int i = 0; i < LINE_WORD_BLOCKS; i++)
        if (a->words[i] & b->words[i])
            shared += __builtin_popcountll(a->words[i] & b->words[i]);
    for (int i = 0; shared && i < LINE_WORD_BLOCKS; i++)
        all += __builtin_popcountll(a->words[i]) + __builtin_popcountll(b->words[i]);
    return all ? 200 * shared / all : 0;
}

guint sheet_find(const Sheet *sheet, const Line *line)
{
    const Line *first = g_hash_table_lookup(sheet->first, &line->key);
    return first ? (guint)(first - sheet->lines) : SHEET_NOWHERE;
}

Sheet *sheet_new(Text content)
{
    guint len = 0;
    for (Text rest = content; rest.len; text_cut(&rest, '\n'))
        if (++len > DIFF_MOST_LINES)
            return NULL;
    Sheet *sheet = g_new(Sheet, 1);
    *sheet = (Sheet){g_new(Line, len + 2), len + 2, g_hash_table_new(g_int64_hash, g_int64_equal),
                     MOST_STEPS};
    Text rest = content;
    sheet->lines[0] = top;
    for (guint i = 1; i <= len; i++)
        sheet->lines[i] = line_of(text_cut(&rest, '\n'));
    sheet->lines[len].unended = len && !text_has_suffix(content, TEXT("\n"));
    sheet->lines[len + 1] = bottom;
    for (guint i = sheet->len; i-- > 0;) {
        Line *line = &sheet->lines[i];
        guint next = sheet_find(sheet, line);
        line->next = next == SHEET_NOWHERE ? 0 : next;
        line->count = next == SHEET_NOWHERE ? 1 : sheet->lines[next].count + 1;
        g_hash_table_replace(sheet->first, &line->key, line);
    }
    return sheet;
}

void sheet_free(Sheet *sheet)
{
    g_hash_table_unref(sheet->first);
    g_clear_pointer(&sheet->by_text, g_ptr_array_unref);
    g_free(sheet->lines);
    g_free(sheet);
}

/* Long lines say more than short ones, and rare lines more than common ones. */
static guint8 weight_of(const Line *line)
{
    size_t letters = 0;
    for (size_t i = 0; i < line->body.len; i++)
        letters += is_word_byte(line->body.data[i]);
    double full = line->edge ? LINE_WEIGHT_FULL : (double)MIN(LINE_WEIGHT_FULL, 20 + 8 * letters);
    return (guint8)MAX(4, full / (1 + log2(MAX(line->count, 1)) / 3));
}

static void add_row(Pattern *pattern, Line row, const Sheet *sheet)
{
    guint first = sheet_find(sheet, &row);
    row.count = first == SHEET_NOWHERE ? 0 : sheet->lines[first].count;
    row.weight = weight_of(&row);
    pattern->old_len += row.mark != '+';
    pattern->rows[pattern->len++] = row;
}

static void add_rows(Pattern *pattern, const Hunk *hunk, Span run, char mark, const Sheet *sheet)
{
    for (guint i = run.from; i < run.to; i++) {
        if (hunk_line(hunk, i)->mark != mark)
            continue;
        Line row = line_of(hunk_line(hunk, i)->body);
        row.mark = mark;
        row.unended = hunk_line(hunk, i)->unended;
        add_row(pattern, row, sheet);
    }
}

/* Diff gives equal context on both sides unless it meets an end of the file. */
static void find_edges(const Hunk *hunk, bool *at_top, bool *at_bottom)
{
    guint len = hunk->lines->len, leading = 0, trailing = 0;
    while (leading < len && hunk_line(hunk, leading)->mark == ' ')
        leading++;
    while (trailing < len && hunk_line(hunk, len - 1 - trailing)->mark == ' ')
        trailing++;
    *at_top = hunk->old_start == 0 && (leading < trailing || leading == 0);
    *at_bottom = trailing < leading;
}

void pattern_init(Pattern *pattern, const Hunk *hunk, Sheet *sheet)
{
    bool at_top, at_bottom;
    find_edges(hunk, &at_top, &at_bottom);
    *pattern = (Pattern){.rows = g_new(Line, hunk->lines->len + 2),
                         .heading = hunk->heading,
                         .old_first = hunk->old_start + !at_top,
                         .sections = g_array_new(false, false, sizeof(Span))};
    if (at_top)
        add_row(pattern, top, sheet);
    for (Span run = {0}; run.to < hunk->lines->len; run.from = run.to) {
        bool context = hunk_line(hunk, run.from)->mark == ' ';
        while (run.to < hunk->lines->len && (hunk_line(hunk, run.to)->mark == ' ') == context)
            run.to++;
        for (const char *mark = " -+"; *mark; mark++)
            add_rows(pattern, hunk, run, *mark, sheet);
    }
    if (at_bottom)
        add_row(pattern, bottom, sheet);
}

void pattern_clear(Pattern *pattern)
{
    g_free(pattern->rows);
    g_array_unref(pattern->sections);
}

Change pattern_change(const Pattern *pattern, guint row)
{
    Change change = {row, row, row};
    while (change.added < pattern->len && pattern->rows[change.added].mark == '-')
        change.added++;
    for (change.end = change.added; change.end < pattern->len; change.end++)
        if (pattern->rows[change.end].mark != '+')
            break;
    return change;
}

static int by_start(gconstpointer a, gconstpointer b)
{
    return (int)((const Span *)a)->from - (int)((const Span *)b)->from;
}

void spans_join(GArray *spans)
{
    g_array_sort(spans, by_start);
    guint kept = 0;
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        Span *last = kept ? &g_array_index(spans, Span, kept - 1) : NULL;
        if (last && span.from <= last->to)
            last->to = MAX(last->to, span.to);
        else
            g_array_index(spans, Span, kept++) = span;
    }
    g_array_set_size(spans, kept);
}
