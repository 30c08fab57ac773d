#include "cli/fixes_report.h"

#include "cli/table.h"
#include "detect/learn_fix.h"
#include "detect/learn_read.h"
#include "event/diagnose.h"

#include <stdio.h>

#define SECTION_ROWS 8
#define MARKDOWN_ITEMS 20

/* An agent obeys the Markdown, and what worked once may have been chance. */
#define MARKDOWN_SUCCESSES 2

typedef struct {
    const char *fingerprint, *fix;
    Text signature;
    gint64 worked, failed;
} Advice;

static gint64 count_of(Tally *tally, const View *view, Kind kind, const Entry *like)
{
    const Entry *entry =
        tally_find(tally, kind, ALL_TIME, text_of(like->tool), text_of(like->detail));
    return entry ? (gint64)view_amounts(view, entry).occurrences : 0;
}

/* The best is the one that helped most often beyond the times that it did not. */
static int compare_advice(gconstpointer one, gconstpointer other)
{
    const Advice *a = one;
    const Advice *b = other;
    gint64 lead = (b->worked - b->failed) - (a->worked - a->failed);
    int order = lead ? (lead > 0) - (lead < 0) : strcmp(a->fingerprint, b->fingerprint);
    return order ? order : strcmp(a->fix, b->fix);
}

static GArray *helpful_fixes(Tally *tally, const View *view)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Advice));
    for (guint32 i = 0; i < tally->entries.len; i++) {
        const Entry *entry = tally_at(tally, i);
        if (entry->kind != KIND_FIX_WORKED)
            continue;
        const Entry *error =
            tally_find(tally, KIND_FINGERPRINT, ALL_TIME, text_of(entry->tool), (Text){0});
        Advice advice = {entry->tool, entry->detail,
                         error ? learned_error(error).signature : (Text){0},
                         count_of(tally, view, KIND_FIX_WORKED, entry),
                         count_of(tally, view, KIND_FIX_FAILED, entry)};
        if (advice.worked > advice.failed && advice.signature.len)
            g_array_append_val(all, advice);
    }
    g_array_sort(all, compare_advice);
    return all;
}

/* Each error's best fix, unless all that it says is to edit the code. */
static GArray *best_fixes(Tally *tally, const View *view, gint64 successes)
{
    GArray *all = helpful_fixes(tally, view);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    guint kept = 0;
    for (guint i = 0; i < all->len; i++) {
        Advice advice = g_array_index(all, Advice, i);
        if (advice.worked >= successes && g_hash_table_add(seen, (gpointer)advice.fingerprint) &&
            !g_str_equal(advice.fix, FIX_EDIT_CODE))
            g_array_index(all, Advice, kept++) = advice;
    }
    return g_array_set_size(all, kept);
}

void fixes_print_section(Tally *tally, const View *view, bool all)
{
    g_autoptr(GArray) fixes = best_fixes(tally, view, 1);
    g_autoptr(Table) table = table_new("|>worked");
    guint shown = all ? fixes->len : MIN(fixes->len, SECTION_ROWS);
    for (guint i = 0; i < shown; i++) {
        const Advice *advice = &g_array_index(fixes, Advice, i);
        table_cell(table, "%s", advice->fix);
        table_cell(table, "%s of %s", format_count(FIGURE, (guint64)advice->worked),
                   format_count(FIGURE, (guint64)(advice->worked + advice->failed)));
        table_note(table, "%.*s", TEXT_ARGS(advice->signature));
    }
    if (shown < fixes->len)
        table_note(table, "and %u more, which --all shows", fixes->len - shown);
    if (!shown)
        return;
    putchar('\n');
    print_styled(STYLE_BOLD, "What fixed it");
    putchar('\n');
    table_print(table);
}

/* A code span on one line, between more backticks than the text has in a row. */
static void append_code(GString *out, Text text)
{
    g_autoptr(GString) fence = g_string_new("`");
    while (text_find(text, text_of_string(fence)))
        g_string_append_c(fence, '`');
    const char *padding = fence->len > 1 ? " " : "";
    g_string_append_printf(out, "%s%s", fence->str, padding);
    text_append_printable(out, text);
    g_string_append_printf(out, "%s%s", padding, fence->str);
}

void fixes_print_markdown(Tally *tally, const View *view, bool all)
{
    g_autoptr(GArray) fixes = best_fixes(tally, view, all ? 1 : MARKDOWN_SUCCESSES);
    /* It is appended to a file whose last line may have no end. */
    g_autoptr(GString) out = g_string_new(
        "\n## Errors that keep coming back\n\n"
        "When a tool call fails with one of these, do what fixed it before, and retry.\n\n");
    guint items = 0;
    for (guint i = 0; i < fixes->len && (all || items < MARKDOWN_ITEMS); i++) {
        const Advice *advice = &g_array_index(fixes, Advice, i);
        /* An agent would take any failure for one that states no cause. */
        if (!signature_states_cause(advice->signature))
            continue;
        append_code(g_string_append(out, "- "), advice->signature);
        g_string_append_printf(out, ": %s (worked %s of %s times).\n", advice->fix,
                               format_count(FIGURE, (guint64)advice->worked),
                               format_count(FIGURE, (guint64)(advice->worked + advice->failed)));
        items++;
    }
    if (items)
        fputs(out->str, stdout);
    else
        g_message("no fix for an error that states its cause has been seen to work %s, so there is "
                  "no Markdown to print",
                  all ? "yet" : "twice (--all takes once)");
}
