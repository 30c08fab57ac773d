#include "repair/hunk_edit.h"

#include "repair/merge.h"

/* A line of this weight marks a place; a blank line or a lone bracket does not. */
#define LANDMARK_WEIGHT 30

typedef struct {
    const Sheet *sheet;
    const Pattern *pattern;
    const guint *at;
    Change change;
    GArray *edits;
    HunkResult *result;
} Site;

static void edit_clear(gpointer edit)
{
    g_string_free(((Edit *)edit)->text, true);
}

GArray *edits_new(void)
{
    GArray *edits = g_array_new(false, false, sizeof(Edit));
    g_array_set_clear_func(edits, edit_clear);
    return edits;
}

static bool add_edit(Site *site, Span lines, GString *text, PatchMethod method)
{
    Edit edit = {lines, text, site->result};
    g_array_append_val(site->edits, edit);
    site->result->method = MAX(site->result->method, method);
    return true;
}

/* The line of a row, which may be one past either end of the pattern. */
static guint line_at(const Site *site, guint row)
{
    return row < site->pattern->len ? site->at[row] : SHEET_NOWHERE;
}

static bool is_context(const Site *site, guint row)
{
    return row < site->pattern->len && site->pattern->rows[row].mark == ' ';
}

/* Where the context on one side (step -1 or 1) says that the change starts or ends: it must run
 * unbroken from a landmark to the change. */
static guint boundary(const Site *site, int step)
{
    guint near = step < 0 ? site->change.removed - 1 : site->change.end;
    guint row = near;
    while (is_context(site, row) && site->pattern->rows[row].weight < LANDMARK_WEIGHT)
        row += (guint)step;
    if (!is_context(site, row) || site->at[row] == SHEET_NOWHERE)
        return SHEET_NOWHERE;
    guint at = site->at[row];
    while (row != near) {
        row -= (guint)step;
        at -= (guint)step;
        if (at >= site->sheet->len || site->sheet->lines[at].key != site->pattern->rows[row].key)
            return SHEET_NOWHERE;
    }
    return at + (step < 0);
}

/* The lines between the nearest rows found on each side of the change. An end that has none is
 * SHEET_NOWHERE. */
static Span gap_of(const Site *site)
{
    Span gap = {SHEET_NOWHERE, SHEET_NOWHERE};
    for (guint row = site->change.removed; row-- > 0 && gap.from == SHEET_NOWHERE;)
        if (site->at[row] != SHEET_NOWHERE)
            gap.from = site->at[row] + 1;
    for (guint row = site->change.end; row < site->pattern->len && gap.to == SHEET_NOWHERE; row++)
        gap.to = site->at[row];
    return gap;
}

/* How the file's indentation differs from the patch's at one row: `from` became `to`. */
typedef struct {
    Text from, to;
} Shift;

static bool is_blank(const Line *line)
{
    return diff_without_cr(line->body).len == line_indent(line).len;
}

static Shift shift_at(const Site *site, guint row)
{
    Shift shift = {line_indent(&site->pattern->rows[row]),
                   line_indent(&site->sheet->lines[site->at[row]])};
    while (shift.from.len && shift.to.len &&
           shift.from.data[shift.from.len - 1] == shift.to.data[shift.to.len - 1]) {
        shift.from.len--;
        shift.to.len--;
    }
    return shift;
}

static bool shows_indent(const Site *site, guint row)
{
    return line_at(site, row) != SHEET_NOWHERE && !is_blank(&site->pattern->rows[row]) &&
           site->pattern->rows[row].key == site->sheet->lines[site->at[row]].key;
}

/* The shift of the removed lines, or else of the lines on each side. False if they disagree. */
static bool find_shift(const Site *site, Shift *shift)
{
    Span rows = {site->change.removed, site->change.added};
    if (rows.from == rows.to)
        rows = (Span){rows.from - (rows.from > 0), site->change.end + 1};
    bool found = false;
    *shift = (Shift){0};
    for (guint row = rows.from; row < rows.to; row++) {
        if (!shows_indent(site, row))
            continue;
        Shift here = shift_at(site, row);
        if (found && !(text_equal(here.from, shift->from) && text_equal(here.to, shift->to)))
            return false;
        *shift = here;
        found = true;
    }
    return true;
}

/* The rows as text, indented as the file is. NULL if one cannot be shifted. */
static GString *rows_text(const Site *site, guint from, guint to, Shift shift)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint row = from; row < to; row++) {
        Line line = site->pattern->rows[row];
        if (!is_blank(&line)) {
            if (!text_has_prefix(line.body, shift.from))
                return NULL;
            text_append(text, shift.to);
            line.body = text_from(line.body, shift.from.len);
        }
        line_append(text, &line);
    }
    return g_steal_pointer(&text);
}

static GString *lines_text(const Sheet *sheet, Span lines)
{
    GString *text = g_string_new(NULL);
    for (guint at = lines.from; at < lines.to; at++)
        line_append(text, &sheet->lines[at]);
    return text;
}

/* Whether two lines could be neighbours in a sorted list. */
static bool ascends(const Line *a, const Line *b)
{
    if (a->edge || b->edge)
        return true;
    size_t lead = line_indent(a).len + 1;
    return !is_blank(a) && text_has_prefix(b->body, (Text){a->body.data, lead}) &&
           text_compare(a->body, b->body) < 0;
}

static bool is_sorted(const Line *lines, Span span)
{
    for (guint at = span.from; at < span.to; at++)
        if (!ascends(&lines[at - 1], &lines[at]))
            return false;
    return true;
}

/* In a list that is sorted in both the patch and the file, such as imports, the order says where
 * the new lines go among those that the patch does not know. */
static guint sorted_place(const Site *site, Span gap)
{
    const Line *rows = site->pattern->rows, *lines = site->sheet->lines;
    Change change = site->change;
    if (gap.from >= gap.to || gap.to == SHEET_NOWHERE ||
        !is_sorted(rows, (Span){change.added, change.end + 1}) ||
        !is_sorted(lines, (Span){gap.from, gap.to + 1}))
        return SHEET_NOWHERE;
    guint at = gap.from;
    while (at < gap.to && ascends(&lines[at], &rows[change.added]))
        at++;
    bool fits =
        ascends(&lines[at - 1], &rows[change.added]) && ascends(&rows[change.end - 1], &lines[at]);
    return fits ? at : SHEET_NOWHERE;
}

/* Whether the row beside the change, on the side of `step`, is in the file: as it is, or rewritten
 * between two rows that are. */
static bool has_neighbour(const Site *site, int step)
{
    guint row = step < 0 ? site->change.removed - 1 : site->change.end;
    if (!is_context(site, row) || site->at[row] != SHEET_NOWHERE)
        return true;
    Span gap = gap_of(site);
    guint other = step < 0 ? site->change.end : site->change.removed - 1;
    return line_at(site, row + (guint)step) != SHEET_NOWHERE &&
           line_at(site, other) != SHEET_NOWHERE && gap.to == gap.from + 1;
}

/* New lines beside one that the file lacks often build on a change that it never had. */
static bool find_insertion(const Site *site, guint *at)
{
    if (!has_neighbour(site, -1) || !has_neighbour(site, 1))
        return hunk_refuse(
            site->result,
            "a line next to the new ones is not in the file; an earlier patch may be missing");
    guint after = boundary(site, -1), before = boundary(site, 1);
    Span gap = gap_of(site);
    *at = sorted_place(site, gap);
    if (*at != SHEET_NOWHERE)
        return true;
    if (after != SHEET_NOWHERE && before != SHEET_NOWHERE && after != before)
        return hunk_refuse(site->result, "the new lines could go before line %u or before line %u",
                           after, before);
    *at = MIN(after, before);
    if (*at == SHEET_NOWHERE && gap.from == gap.to)
        *at = gap.from;
    return *at != SHEET_NOWHERE ||
           hunk_refuse(site->result, "nothing marks the place of the new lines");
}

static bool insert(Site *site)
{
    guint at = 0;
    if (!find_insertion(site, &at))
        return false;
    Shift shift;
    GString *text = find_shift(site, &shift)
                        ? rows_text(site, site->change.added, site->change.end, shift)
                        : NULL;
    if (!text)
        return hunk_refuse(site->result, "the code at line %u is nested differently", at);
    return add_edit(site, (Span){at, at}, text, METHOD_CONTEXT);
}

/* The lines that stand where `rows` would: from the first row's line to the last one's, or to the
 * neighbouring context where such a row is missing. */
static bool find_extent(const Site *site, Span rows, Span *lines)
{
    guint first = rows.from < rows.to ? site->at[rows.from] : SHEET_NOWHERE;
    guint last = rows.from < rows.to ? site->at[rows.to - 1] : SHEET_NOWHERE;
    Span gap = gap_of(site);
    *lines = (Span){first == SHEET_NOWHERE ? gap.from : first,
                    last == SHEET_NOWHERE ? gap.to : last + 1};
    return lines->from != SHEET_NOWHERE && lines->to != SHEET_NOWHERE;
}

static bool same_but_for_space(const Site *site, Span rows, Span lines)
{
    if (lines.to - lines.from != rows.to - rows.from)
        return false;
    for (guint i = 0; i < rows.to - rows.from; i++)
        if (site->pattern->rows[rows.from + i].key != site->sheet->lines[lines.from + i].key)
            return false;
    return true;
}

static bool replace(Site *site, Span lines)
{
    Change change = site->change;
    Shift shift;
    if (!find_shift(site, &shift))
        shift = (Shift){0};
    g_autoptr(GString) ours = lines_text(site->sheet, lines);
    g_autoptr(GString) base = rows_text(site, change.removed, change.added, shift);
    g_autoptr(GString) theirs = rows_text(site, change.added, change.end, shift);
    if (!base || !theirs)
        return hunk_refuse(site->result, "the code at line %u is nested differently", lines.from);
    bool deletes_same =
        !theirs->len && same_but_for_space(site, (Span){change.removed, change.added}, lines);
    if (deletes_same || g_string_equal(base, ours))
        return add_edit(site, lines, g_steal_pointer(&theirs), METHOD_CONTEXT);
    g_autoptr(GString) merged =
        merge_words(text_of_string(base), text_of_string(ours), text_of_string(theirs));
    if (!merged)
        return hunk_refuse(site->result, "the file and the patch change the same words at line %u",
                           lines.from);
    return g_string_equal(merged, ours) ||
           add_edit(site, lines, g_steal_pointer(&merged), METHOD_WORDS);
}

static bool edit_change(Site *site, bool applied)
{
    Change change = site->change;
    Span rows = applied ? (Span){change.added, change.end} : (Span){change.removed, change.added};
    if (!applied && rows.from == rows.to)
        return insert(site);
    Span lines;
    if (!find_extent(site, rows, &lines))
        return hunk_refuse(site->result, "the lines that it changes are not in the file");
    if (!applied)
        return replace(site, lines);
    return same_but_for_space(site, rows, lines) ||
           hunk_refuse(site->result, "line %u has neither the old lines nor quite the new ones",
                       lines.from);
}

bool hunk_edit(const Sheet *sheet, const Pattern *pattern, const Alignment *alignment,
               GArray *edits, HunkResult *result)
{
    Site site = {sheet, pattern, alignment->at, {0}, edits, result};
    result->method = METHOD_ALREADY;
    for (guint row = 0; row < pattern->len; row++) {
        if (pattern->rows[row].mark == ' ')
            continue;
        site.change = pattern_change(pattern, row);
        if (!edit_change(&site, alignment->applied[row]))
            return false;
        row = site.change.end - 1;
    }
    return true;
}

void hunk_edit_intact(const Pattern *pattern, guint at, GArray *edits, HunkResult *result)
{
    Site site = {.pattern = pattern, .edits = edits, .result = result};
    for (guint row = 0; row < pattern->len; row++, at++) {
        if (pattern->rows[row].mark == ' ')
            continue;
        Change change = pattern_change(pattern, row);
        Span lines = {at, at + change.added - change.removed};
        add_edit(&site, lines, rows_text(&site, change.added, change.end, (Shift){0}),
                 METHOD_EXACT);
        row = change.end - 1;
        at = lines.to - 1;
    }
}

static int by_line(gconstpointer a, gconstpointer b)
{
    Span first = ((const Edit *)a)->lines, second = ((const Edit *)b)->lines;
    return first.from != second.from ? (int)first.from - (int)second.from
                                     : (int)first.to - (int)second.to;
}

/* A last line with no line feed gains one when something comes after it. */
static void append_lines(GString *out, const GString *text)
{
    if (text->len && out->len && out->str[out->len - 1] != '\n')
        g_string_append_c(out, '\n');
    text_append(out, text_of_string(text));
}

GString *edits_apply(GArray *edits, const Sheet *sheet)
{
    g_array_sort(edits, by_line);
    g_autoptr(GString) out = g_string_new(NULL);
    guint done = 0;
    for (guint i = 0; i < edits->len; i++) {
        Edit *edit = &g_array_index(edits, Edit, i);
        if (edit->lines.from < done || (i && by_line(edit - 1, edit) == 0)) {
            hunk_refuse(edit[-1].result, "another hunk changes line %u too", edit->lines.from);
            hunk_refuse(edit->result, "another hunk changes line %u too", edit->lines.from);
            return NULL;
        }
        g_autoptr(GString) kept = lines_text(sheet, (Span){done, edit->lines.from});
        append_lines(out, kept);
        append_lines(out, edit->text);
        done = edit->lines.to;
    }
    g_autoptr(GString) rest = lines_text(sheet, (Span){done, sheet->len});
    append_lines(out, rest);
    return g_steal_pointer(&out);
}
