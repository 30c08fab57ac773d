#include "repair/hunk_place.h"

#include "repair/hunk_edit.h"
#include "repair/hunk_heading.h"
#include "repair/merge.h"

/* In the units of a line's weight: how much must be found, and how far ahead of the next best. */
#define LEAST_EVIDENCE 80
#define LEAST_LEAD 50

/* A longer hunk that fits a place is not there by chance, and is costly to look for again. */
#define MOST_TWIN_ROWS 200

/* A place where one side of a hunk is whole. */
typedef struct {
    Span lines;
    bool applied; /* it is the new side */
} Match;

typedef struct {
    Pattern pattern;
    GArray *matches;
    bool settled;
    Span lines; /* once settled; empty if it failed */
    HunkResult *result;
} Item;

typedef struct {
    Sheet *sheet;
    Item *items;
    guint len;
    GArray *edits;
} Placing;

static bool matches_at(Sheet *sheet, const Pattern *pattern, guint at, Match *match)
{
    match->lines.from = at;
    for (guint row = 0; row < pattern->len; row++) {
        if (pattern->rows[row].mark == (match->applied ? '-' : '+'))
            continue;
        sheet->steps_left--;
        if (at >= sheet->len || !line_equal(&pattern->rows[row], &sheet->lines[at++]))
            return false;
    }
    match->lines.to = at;
    return at <= sheet->len;
}

/* Tries each place of the side's rarest line. */
static void find_side(Sheet *sheet, Item *item, bool applied)
{
    const Line *rarest = NULL;
    guint lead = 0;
    for (guint row = 0, index = 0; row < item->pattern.len; row++) {
        const Line *line = &item->pattern.rows[row];
        if (line->mark == (applied ? '-' : '+'))
            continue;
        if (!rarest || line->count < rarest->count) {
            rarest = line;
            lead = index;
        }
        index++;
    }
    guint at = rarest ? sheet_find(sheet, rarest) : SHEET_NOWHERE;
    for (; at != SHEET_NOWHERE && sheet->steps_left > 0; at = sheet_find_next(sheet, at)) {
        Match match = {.applied = applied};
        if (at >= lead && matches_at(sheet, &item->pattern, at - lead, &match)) {
            g_array_append_val(item->matches, match);
            sheet->steps_left -= 100;
        }
    }
}

static Match *match_of(const Item *item, guint index)
{
    return &g_array_index(item->matches, Match, index);
}

static int by_start_then_length(gconstpointer a, gconstpointer b)
{
    Span first = ((const Match *)a)->lines, second = ((const Match *)b)->lines;
    return first.from != second.from ? (int)first.from - (int)second.from
                                     : (int)second.to - (int)first.to;
}

/* New lines may begin as their context does, and then the old side lies within the new one.
 * The longer side explains more of the file. */
static void find_matches(Sheet *sheet, Item *item)
{
    find_side(sheet, item, false);
    find_side(sheet, item, true);
    g_array_sort(item->matches, by_start_then_length);
    guint kept = 0;
    for (guint i = 0; i < item->matches->len; i++)
        if (!kept || match_of(item, i)->lines.to > match_of(item, kept - 1)->lines.to)
            *match_of(item, kept++) = *match_of(item, i);
    g_array_set_size(item->matches, kept);
}

static void settle(Placing *placing, Item *item, Match match)
{
    item->settled = true;
    item->lines = match.lines;
    item->result->line = MAX(match.lines.from, 1);
    item->result->method = METHOD_ALREADY;
    if (match.applied)
        return;
    hunk_edit_intact(&item->pattern, match.lines.from, placing->edits, item->result);
    if (match.lines.from != item->pattern.old_first)
        item->result->method = METHOD_OFFSET;
}

static Hints hints_for(Placing *placing, const Item *item)
{
    const Pattern *pattern = &item->pattern;
    Hints hints = {{0, placing->sheet->len}, {pattern->old_first, -1}};
    const Item *before = item, *after = item, *last = placing->items + placing->len - 1;
    while (before > placing->items && !before->lines.to)
        before--;
    while (after < last && !after->lines.to)
        after++;
    placing->sheet->steps_left -= after - before;
    if (before->lines.to) {
        hints.order.from = before->lines.from + 1;
        hints.expected[0] += (gint64)before->lines.to - before->pattern.old_first;
        hints.expected[0] -= before->pattern.old_len;
    }
    if (after->lines.to) {
        hints.order.to = after->lines.from;
        hints.expected[1] =
            (gint64)after->lines.from - after->pattern.old_first + pattern->old_first;
    }
    return hints;
}

static bool is_under_heading(const Pattern *pattern, guint at)
{
    return !pattern->sections->len || heading_covers(pattern, at);
}

static bool is_enough(const Alignment *alignment)
{
    return alignment && alignment->evidence >= MAX(LEAST_EVIDENCE, alignment->sought / 2);
}

/* However well a hunk fits `place`, that may be a sibling of its own code, which has drifted. This
 * is the line of such code in a likelier place, or 0. */
static guint likelier_line(Sheet *sheet, const Pattern *pattern, const Hints *hints, Span place)
{
    if (pattern->len > MOST_TWIN_ROWS)
        return 0;
    g_autoptr(Alignment) twin = align_likelier(sheet, pattern, hints, place);
    if (!is_enough(twin) || twin->verbatim < twin->sought / 3)
        return 0;
    /* To be merely the nearer of two distant places says little, so it takes a closer likeness. */
    bool named = !is_under_heading(pattern, place.from) && heading_covers(pattern, twin->span.from);
    bool near = hints_distance(hints, twin->span.from) < pattern->len;
    return named || near || twin->evidence >= twin->sought * 2 / 3 ? MAX(twin->span.from, 1) : 0;
}

/* The one match that the hints leave, or NULL. A lone match in another function is not enough:
 * it may be a twin of code that has drifted. */
static const Match *choose_match(const Item *item, const Hints *hints)
{
    const Match *best = NULL;
    int best_rank = 0;
    for (guint i = 0; i < item->matches->len; i++) {
        guint at = match_of(item, i)->lines.from;
        int rank = 4 * is_under_heading(&item->pattern, at) + 2 * hints_in_order(hints, at) +
                   hints_expect(hints, at);
        if (rank >= best_rank)
            best = rank > best_rank ? match_of(item, i) : NULL;
        best_rank = MAX(best_rank, rank);
    }
    return best && is_under_heading(&item->pattern, best->lines.from) ? best : NULL;
}

static bool same_rows(const Pattern *a, const Pattern *b)
{
    for (guint row = 0; row < a->len && a->len == b->len; row++)
        if (a->rows[row].mark != b->rows[row].mark || !line_equal(&a->rows[row], &b->rows[row]))
            return false;
    return a->len == b->len;
}

/* Three equal hunks and three places for them leave nothing to choose. */
static const Match *match_by_count(Placing *placing, const Item *item)
{
    guint twins = 0, earlier = 0;
    placing->sheet->steps_left -= placing->len;
    for (const Item *other = placing->items; other < placing->items + placing->len; other++) {
        bool twin = same_rows(&item->pattern, &other->pattern);
        twins += twin;
        earlier += twin && other < item;
    }
    return twins > 1 && twins == item->matches->len ? match_of(item, earlier) : NULL;
}

static void settle_intact(Placing *placing, bool lone_only)
{
    for (Item *item = placing->items; item < placing->items + placing->len; item++) {
        if (item->settled || !item->matches->len || placing->sheet->steps_left <= 0 ||
            (lone_only && item->matches->len > 1))
            continue;
        Hints hints = hints_for(placing, item);
        const Match *match = choose_match(item, &hints);
        if (match && likelier_line(placing->sheet, &item->pattern, &hints, match->lines))
            match = NULL;
        if (!match && !lone_only)
            match = match_by_count(placing, item);
        if (match)
            settle(placing, item, *match);
    }
}

/* Every hunk is whole at the very line that the patch states, and none shows signs of having been
 * applied or of belonging under its heading instead. A hunk with no old lines is anywhere, so it
 * proves nothing. A `trusted` file is the one that the patch was made from. */
static bool settle_as_stated(Placing *placing, bool trusted)
{
    bool proven = trusted || placing->sheet->len == 2;
    for (Item *item = placing->items; item < placing->items + placing->len; item++) {
        Match old = {0}, new = {.applied = true};
        if (!matches_at(placing->sheet, &item->pattern, item->pattern.old_first, &old))
            return false;
        if (!trusted && item->pattern.old_len &&
            matches_at(placing->sheet, &item->pattern, old.lines.from, &new) &&
            new.lines.to > old.lines.to)
            return false;
        Hints hints = {{0, placing->sheet->len}, {old.lines.from, -1}};
        if (!trusted && likelier_line(placing->sheet, &item->pattern, &hints, old.lines))
            return false;
        proven |= item->pattern.old_len > 0;
    }
    for (Item *item = placing->items; proven && item < placing->items + placing->len; item++) {
        guint at = item->pattern.old_first;
        settle(placing, item, (Match){{at, at + item->pattern.old_len}});
    }
    return proven;
}

/* A hunk may hold the first line of the function that it changes. This is that line in the file, if
 * it is there once and the alignment has left it for a like one; or 0. */
static guint missed_opening(const Sheet *sheet, const Pattern *pattern, const Alignment *alignment)
{
    size_t depth = 0;
    for (guint row = pattern->len; row-- > 0;) {
        const Line *line = &pattern->rows[row];
        bool encloses = line->mark == ' ' && line_indent(line).len < depth &&
                        heading_opens_block(line, pattern->len - row);
        if (!encloses && (line->mark == ' ' || !line_shows_depth(line)))
            continue;
        if (encloses && line->count == 1 && alignment->at[row] != sheet_find(sheet, line))
            return sheet_find(sheet, line);
        depth = line_indent(line).len;
    }
    return 0;
}

/* The line where the hunk seems to belong instead of at `best`, or 0. Position alone can cast doubt
 * on a whole match, but cannot overrule it. */
static guint truer_line(Sheet *sheet, const Item *item, const Hints *hints, const Alignment *best)
{
    const Match *whole = choose_match(item, hints);
    if (whole && whole->lines.from != best->span.from)
        return MAX(whole->lines.from, 1);
    guint opening = missed_opening(sheet, &item->pattern, best);
    return opening ? opening : likelier_line(sheet, &item->pattern, hints, best->span);
}

static bool settle_drifted(Placing *placing, Item *item)
{
    Sheet *sheet = placing->sheet;
    HunkResult *result = item->result;
    Hints hints = hints_for(placing, item);
    g_autoptr(Alignment) best = align_hunk(sheet, &item->pattern, &hints, NULL);
    g_autoptr(Alignment) rival = best ? align_hunk(sheet, &item->pattern, &hints, best) : NULL;
    result->line = best ? MAX(best->span.from, 1) : 0;
    guint own = best ? truer_line(sheet, item, &hints, best) : 0;
    if (sheet->steps_left <= 0)
        return hunk_refuse(result, "the search is too large; apply the patch in smaller parts");
    if (!is_enough(best))
        return hunk_refuse(result, "too little of it is in the file");
    if (heading_encloses(&item->pattern) && !heading_covers(&item->pattern, best->span.from))
        return hunk_refuse(result, "the lines most like it are not in the function that it names");
    guint line = result->line;
    result->line = own ? own : line;
    if (rival && best->score - rival->score < LEAST_LEAD)
        return hunk_refuse(result, "it fits line %u and line %u about equally well", line,
                           MAX(rival->span.from, 1));
    if (own)
        return hunk_refuse(result, "it is most like line %u, but seems to belong at line %u", line,
                           own);
    if (!hunk_edit(sheet, &item->pattern, best, placing->edits, result))
        return false;
    item->settled = true;
    item->lines = best->span;
    return true;
}

static void settle_all(Placing *placing)
{
    Item *end = placing->items + placing->len;
    for (Item *item = placing->items; item < end; item++)
        find_matches(placing->sheet, item);
    settle_intact(placing, true);
    settle_intact(placing, false);
    /* Each hunk that is placed narrows the search for its neighbours, hence a second round. */
    for (int round = 0; round < 2; round++) {
        for (Item *item = placing->items; item < end; item++) {
            guint edits = placing->edits->len;
            if (item->settled)
                continue;
            g_clear_pointer(&item->result->reason, g_free);
            if (!settle_drifted(placing, item))
                g_array_set_size(placing->edits, edits);
        }
    }
}

GString *hunks_place(Text content, const FileDiff *file, HunkResult *results)
{
    g_autoptr(Sheet) sheet = sheet_new(content);
    g_autoptr(GArray) edits = edits_new();
    g_autofree Item *items = g_new0(Item, file->hunks->len + 1);
    Placing placing = {sheet, items, sheet ? file->hunks->len : 0, edits};
    for (guint i = 0; i < placing.len; i++) {
        items[i] =
            (Item){.matches = g_array_new(false, false, sizeof(Match)), .result = &results[i]};
        pattern_init(&items[i].pattern, file_diff_hunk(file, i), sheet);
        heading_find(&items[i].pattern, sheet);
    }
    if (sheet && !settle_as_stated(&placing, merge_is_blob(content, file->old_id)))
        settle_all(&placing);
    bool complete = sheet;
    for (guint i = 0; i < file->hunks->len; i++) {
        complete &= items[i].settled;
        if (!sheet) {
            hunk_refuse(&results[i], "the file has over %u lines", DIFF_MOST_LINES);
            continue;
        }
        pattern_clear(&items[i].pattern);
        g_array_unref(items[i].matches);
    }
    return complete ? edits_apply(edits, sheet) : NULL;
}
