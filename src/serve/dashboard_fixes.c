#include "serve/dashboard_fixes.h"

#include "base/json_write.h"
#include "detect/learn_read.h"

#define MAX_ERRORS 50
#define NAMED_ERRORS 5

static int compare_labels(gconstpointer one, gconstpointer other)
{
    const Label *a = one;
    const Label *b = other;
    return a->count == b->count ? strcmp(a->text, b->text) : (a->count < b->count) * 2 - 1;
}

void fixes_put_errors(GString *out, Tally *tally, const Entry *pattern, GHashTable *seen)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(Label));
    g_array_append_vals(labels, pattern->evidence->labels.items, pattern->evidence->labels.len);
    g_array_sort(labels, compare_labels);
    json_put_open(out, "errors", '[');
    for (guint i = 0; i < MIN(labels->len, MAX_ERRORS); i++) {
        const Label *label = &g_array_index(labels, Label, i);
        const Entry *error =
            tally_find(tally, KIND_FINGERPRINT, ALL_TIME, text_of(label->text), (Text){0});
        g_hash_table_add(seen, (gpointer)label->text);
        json_put_open(out, NULL, '{');
        json_put_text(out, "fingerprint", text_of(label->text));
        json_put_int(out, "count", (gint64)label->count);
        if (error && i < NAMED_ERRORS)
            json_put_text(out, "signature", learned_error(error).signature);
        json_put_close(out, '}');
    }
    json_put_close(out, ']');
}

/* By fingerprint, and then the one that worked most often first. */
static int compare_fixes(gconstpointer one, gconstpointer other)
{
    const Entry *a = *(const Entry *const *)one;
    const Entry *b = *(const Entry *const *)other;
    int order = strcmp(a->tool, b->tool);
    return order ? order
                 : compare_labels(&(Label){0, a->detail, entry_occurrences(a)},
                                  &(Label){0, b->detail, entry_occurrences(b)});
}

static void put_fix(GString *out, Tally *tally, const Entry *worked)
{
    const Entry *failed = tally_find(tally, KIND_FIX_FAILED, ALL_TIME, text_of(worked->tool),
                                     text_of(worked->detail));
    evidence_settle(tally, worked->evidence);
    json_put_open(out, NULL, '{');
    json_put_text(out, "fingerprint", text_of(worked->tool));
    json_put_text(out, "fix", text_of(worked->detail));
    json_put_int(out, "worked", (gint64)entry_occurrences(worked));
    json_put_int(out, "tried", (gint64)(entry_occurrences(worked) + entry_occurrences(failed)));
    smallest_put_json(out, "projects", &worked->evidence->project_ids);
    json_put_close(out, '}');
}

void fixes_put_learned(GString *out, Tally *tally, GHashTable *seen)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (guint32 i = 0; i < tally->entries.len; i++) {
        Entry *entry = tally_at(tally, i);
        if (entry->kind == KIND_FIX_WORKED && g_hash_table_contains(seen, entry->tool))
            g_ptr_array_add(found, entry);
    }
    g_ptr_array_sort(found, compare_fixes);
    const Entry *const *fixes = (const Entry *const *)found->pdata;
    json_put_open(out, NULL, '[');
    for (guint i = 0; i < found->len; i++)
        if (i < FIXES_PER_ERROR || !g_str_equal(fixes[i]->tool, fixes[i - FIXES_PER_ERROR]->tool))
            put_fix(out, tally, fixes[i]);
    json_put_close(out, ']');
}
