#include "repair/hunk_align.h"

#include "repair/hunk_heading.h"

/* Scores, in the units of a line's weight. */
enum {
    GAP_OPEN = 24,
    GAP_LINE = 1,
    HEADING_BONUS = 100,
    ORDER_BONUS = 60,
    OFFSET_BONUS = 60,
    NO_MATCH = G_MININT / 4,
};

enum {
    LEAST_LIKENESS = 50,
    WINDOW_SLACK = 100, /* lines that may have come between those of a hunk */
    MOST_SEEDS = 400,
    MOST_CELLS = 1 << 25,
};

#define SKIPPED G_MAXUINT

typedef struct {
    int score;
    bool begun; /* a row has matched, so a gap may follow */
} Cell;

#define NO_BLOCK G_MAXSIZE

typedef struct {
    const Hints *hints;
    const Alignment *other; /* or NULL */
    const Span *place;      /* or NULL */
} Query;

/* Column c means "the last line matched is the one before window.from + c". */
typedef struct {
    const Sheet *sheet;
    const Pattern *pattern;
    Span window;
    guint columns;
    bool *banned;
    size_t *opens;    /* by column: the indentation of a line that opens a block, or NO_BLOCK */
    guint *came_from; /* by row and column: the column before the row, or SKIPPED */
    bool *took_added; /* by a change's first row and column */
} Table;

Alignment *alignment_new(const Pattern *pattern)
{
    Alignment *alignment = g_new0(Alignment, 1);
    alignment->at = g_new(guint, pattern->len + 1);
    alignment->applied = g_new0(bool, pattern->len + 1);
    for (guint i = 0; i < pattern->len; i++)
        alignment->at[i] = SHEET_NOWHERE;
    return alignment;
}

void alignment_free(Alignment *alignment)
{
    g_free(alignment->at);
    g_free(alignment->applied);
    g_free(alignment);
}

/* An added line must be there word for word: new code often resembles its neighbours. */
static int match_score(const Line *row, const Line *line)
{
    if (row->key == line->key)
        return line_equal(row, line) ? row->weight : row->weight * (row->mark == '+' ? 2 : 3) / 4;
    int likeness = row->mark == '+' ? 0 : line_likeness(row, line);
    return likeness < LEAST_LIKENESS ? NO_MATCH : row->weight * likeness * likeness / 12500;
}

static int miss_cost(const Line *row)
{
    return row->mark == '+' ? row->weight : row->mark == '-' ? row->weight / 2 : 1;
}

/* The least indentation of a block that may open in a gap before this row. One further out would
 * enclose the row, as the next function does. A row that the file lacks may have been rewritten as
 * such a line. */
static size_t gap_depth(const Pattern *pattern, guint row)
{
    const Line *rows = pattern->rows;
    guint next = row;
    while (next + 1 < pattern->len && !line_shows_depth(&rows[next]))
        next++;
    size_t depth = line_indent(&rows[next]).len;
    while (row-- > 0 &&
           (!rows[row].count || rows[row].mark == '+' || !line_shows_depth(&rows[row])))
        if (rows[row].mark != '+' && line_shows_depth(&rows[row]))
            depth = MIN(depth, line_indent(&rows[row]).len);
    return depth;
}

/* Takes `cells` from before a row to after it. */
static void fill_row(Table *table, guint row, Cell *cells)
{
    const Line *wanted = &table->pattern->rows[row];
    guint *came_from = &table->came_from[(size_t)row * table->columns];
    int matched = NO_MATCH, gap = NO_MATCH;
    guint matched_from = 0, gap_from = 0;
    size_t depth = gap_depth(table->pattern, row);
    for (guint c = 0; c < table->columns; c++) {
        Cell before = cells[c], skipped = {before.score - miss_cost(wanted), before.begun};
        cells[c] = matched >= skipped.score ? (Cell){matched, true} : skipped;
        came_from[c] = matched >= skipped.score ? matched_from : SKIPPED;
        if (c + 1 == table->columns)
            break;
        const Line *line = &table->sheet->lines[table->window.from + c];
        matched = table->banned[c] ? NO_MATCH : MAX(before.score, gap) + match_score(wanted, line);
        matched_from = before.score >= gap ? c : gap_from;
        if (before.begun && before.score - GAP_OPEN > gap) {
            gap = before.score - GAP_OPEN;
            gap_from = c;
        }
        gap = table->opens[c] < depth ? NO_MATCH : gap - GAP_LINE;
    }
}

static void fill_change(Table *table, Change change, Cell *cells)
{
    g_autofree Cell *added = g_memdup2(cells, table->columns * sizeof *cells);
    for (guint row = change.removed; row < change.end; row++)
        fill_row(table, row, row < change.added ? cells : added);
    for (guint c = 0; c < table->columns; c++) {
        if (added[c].score > cells[c].score) {
            table->took_added[(size_t)change.removed * table->columns + c] = true;
            cells[c] = added[c];
        }
    }
}

static guint trace_rows(const Table *table, Span rows, guint column, Alignment *alignment)
{
    for (guint row = rows.to; row-- > rows.from;) {
        guint before = table->came_from[(size_t)row * table->columns + column];
        alignment->sought += table->pattern->rows[row].weight;
        if (before == SKIPPED)
            continue;
        guint at = table->window.from + column - 1;
        alignment->at[row] = at;
        alignment->span = (Span){at, MAX(alignment->span.to, at + 1)};
        const Line *wanted = &table->pattern->rows[row], *line = &table->sheet->lines[at];
        alignment->evidence += match_score(wanted, line);
        alignment->verbatim += wanted->key == line->key ? wanted->weight : 0;
        column = before;
    }
    return column;
}

static Alignment *trace(const Table *table, guint column)
{
    const Line *rows = table->pattern->rows;
    Alignment *alignment = alignment_new(table->pattern);
    for (guint end = table->pattern->len, row; end > 0; end = row) {
        row = end - 1;
        while (row > 0 && rows[row].mark != ' ' && rows[row - 1].mark != ' ')
            row--;
        Span taken = {row, end};
        if (rows[row].mark != ' ') {
            guint added = pattern_change(table->pattern, row).added;
            alignment->applied[row] = table->took_added[(size_t)row * table->columns + column];
            taken = alignment->applied[row] ? (Span){added, end} : (Span){row, added};
        }
        column = trace_rows(table, taken, column, alignment);
    }
    return alignment;
}

/* Less for a likelier start. */
static gint64 remoteness(const Pattern *pattern, const Hints *hints, guint at)
{
    bool astray = pattern->sections->len && !heading_covers(pattern, at);
    return (2 * astray + !hints_in_order(hints, at)) * ((gint64)1 << 40) +
           hints_distance(hints, at);
}

static bool may_start(const Pattern *pattern, const Query *query, guint at)
{
    return !query->place || remoteness(pattern, query->hints, at) <
                                remoteness(pattern, query->hints, query->place->from);
}

static int start_score(const Pattern *pattern, const Query *query, guint at)
{
    if (!may_start(pattern, query, at))
        return NO_MATCH / 2;
    return HEADING_BONUS * heading_covers(pattern, at) +
           ORDER_BONUS * hints_in_order(query->hints, at) +
           OFFSET_BONUS * hints_expect(query->hints, at);
}

static Alignment *fill(Table *table, const Query *query)
{
    const Pattern *pattern = table->pattern;
    g_autofree Cell *cells = g_new0(Cell, table->columns);
    for (guint c = 0; c < table->columns; c++)
        cells[c].score = start_score(pattern, query, table->window.from + c);
    for (guint row = 0; row < pattern->len;) {
        if (pattern->rows[row].mark == ' ') {
            fill_row(table, row++, cells);
        } else {
            fill_change(table, pattern_change(pattern, row), cells);
            row = pattern_change(pattern, row).end;
        }
    }
    guint best = 0;
    for (guint c = 1; c < table->columns; c++)
        best = cells[c].score > cells[best].score ? c : best;
    Alignment *alignment = trace(table, best);
    alignment->score = cells[best].score;
    return alignment;
}

static Alignment *align_window(Sheet *sheet, const Pattern *pattern, Span window,
                               const Query *query)
{
    guint columns = window.to - window.from + 1;
    size_t cells = (size_t)pattern->len * columns;
    sheet->steps_left = cells > MOST_CELLS ? 0 : sheet->steps_left - (gint64)cells;
    if (sheet->steps_left <= 0)
        return NULL;
    g_autofree bool *banned = g_new0(bool, columns);
    g_autofree guint *came_from = g_new0(guint, cells);
    g_autofree bool *took_added = g_new0(bool, cells);
    g_autofree size_t *opens = g_new(size_t, columns);
    for (guint c = 0, at = window.from; at < window.to; c++, at++) {
        const Line *line = &sheet->lines[at];
        banned[c] = query->place && at >= query->place->from && at < query->place->to;
        opens[c] = heading_opens_block(line, sheet->len - at) ? line_indent(line).len : NO_BLOCK;
    }
    const Alignment *other = query->other;
    for (guint row = 0; other && row < pattern->len; row++)
        if (other->at[row] >= window.from && other->at[row] < window.to)
            banned[other->at[row] - window.from] = true;
    return fill(&(Table){sheet, pattern, window, columns, banned, opens, came_from, took_added},
                query);
}

static int by_rarity(gconstpointer a, gconstpointer b)
{
    return (int)(*(const Line *const *)a)->count - (int)(*(const Line *const *)b)->count;
}

static void add_window(GArray *windows, const Sheet *sheet, Span around, guint reach)
{
    Span window = {around.from - MIN(around.from, reach), MIN(around.to + reach, sheet->len)};
    g_array_append_val(windows, window);
}

/* Only the surroundings of the hunk's rarer lines are searched, so that the cost follows the hunk
 * and not the file. */
static GArray *find_windows(const Sheet *sheet, const Pattern *pattern)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < pattern->len; i++)
        g_ptr_array_add(rows, &pattern->rows[i]);
    g_ptr_array_sort(rows, by_rarity);
    GArray *windows = g_array_new(false, false, sizeof(Span));
    for (guint i = 0; i < rows->len; i++) {
        const Line *row = rows->pdata[i];
        if (windows->len + row->count > MOST_SEEDS)
            break;
        for (guint at = sheet_find(sheet, row); at != SHEET_NOWHERE;
             at = sheet_find_next(sheet, at))
            add_window(windows, sheet, (Span){at, at + 1}, pattern->len + WINDOW_SLACK);
    }
    for (guint i = 0; i < MIN(pattern->sections->len, MOST_SEEDS); i++)
        add_window(windows, sheet, g_array_index(pattern->sections, Span, i), pattern->len);
    spans_join(windows);
    return windows;
}

/* The part of a window that an alignment could reach from where it may start. */
static Span trim_window(const Pattern *pattern, const Query *query, Span window)
{
    while (window.from < window.to && !may_start(pattern, query, window.from))
        window.from++;
    guint end = window.to;
    while (end > window.from && !may_start(pattern, query, end - 1))
        end--;
    return (Span){window.from, MIN(window.to, end + pattern->len + WINDOW_SLACK)};
}

static Alignment *align(Sheet *sheet, const Pattern *pattern, const Query *query)
{
    g_autoptr(GArray) windows = find_windows(sheet, pattern);
    g_autoptr(Alignment) best = NULL;
    for (guint i = 0; i < windows->len; i++) {
        Span window = trim_window(pattern, query, g_array_index(windows, Span, i));
        g_autoptr(Alignment) found = align_window(sheet, pattern, window, query);
        if (found && found->evidence > 0 && may_start(pattern, query, found->span.from) &&
            (!best || found->score > best->score)) {
            g_clear_pointer(&best, alignment_free);
            best = g_steal_pointer(&found);
        }
    }
    return g_steal_pointer(&best);
}

Alignment *align_hunk(Sheet *sheet, const Pattern *pattern, const Hints *hints,
                      const Alignment *other)
{
    return align(sheet, pattern, &(Query){hints, .other = other});
}

Alignment *align_likelier(Sheet *sheet, const Pattern *pattern, const Hints *hints, Span place)
{
    if (!remoteness(pattern, hints, place.from))
        return NULL;
    return align(sheet, pattern, &(Query){hints, .place = &place});
}
