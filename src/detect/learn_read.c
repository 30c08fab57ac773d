#include "detect/learn_read.h"

/* A producer may put a new value in every event. */
#define MAX_TAGS_OF_FIELD 100

LearnedError learned_error(const Entry *entry)
{
    const Keyed *labels = &entry->evidence->labels;
    const char *least = NULL;
    for (guint32 i = 0; i < labels->len; i++) {
        const char *text = ((const Label *)labels->items)[i].text;
        least = !least || strcmp(text, least) < 0 ? text : least;
    }
    Text rest = text_of(least);
    Text coarse = text_cut(&rest, '\t');
    text_cut(&rest, '\t');
    return (LearnedError){coarse, rest};
}

static bool same_field(Text a, Text b)
{
    return text_equal(text_cut(&a, ':'), text_cut(&b, ':'));
}

static void settle_tags(GArray *array)
{
    g_array_sort(array, text_order);
    Text *tags = (Text *)(void *)array->data;
    guint kept = 0;
    for (guint i = 0; i < array->len; i++)
        if ((!kept || !text_equal(tags[i], tags[kept - 1])) &&
            (kept < MAX_TAGS_OF_FIELD || !same_field(tags[i], tags[kept - MAX_TAGS_OF_FIELD])))
            tags[kept++] = tags[i];
    g_array_set_size(array, kept);
}

GArray *learned_tags(const Entry *entry)
{
    GArray *tags = g_array_new(FALSE, FALSE, sizeof(Text));
    const Keyed *labels = &entry->evidence->labels;
    for (guint32 i = 0; i < labels->len; i++) {
        Text lines = text_of(((const Label *)labels->items)[i].text);
        if (entry->kind == KIND_FINGERPRINT) {
            text_cut(&lines, '\t');
            lines = text_cut(&lines, '\t');
        }
        while (lines.len) {
            Text tag = text_cut(&lines, '\n');
            g_array_append_val(tags, tag);
        }
    }
    settle_tags(tags);
    return tags;
}

static int compare_shares(gconstpointer a, gconstpointer b)
{
    return strcmp(((const Share *)a)->project, ((const Share *)b)->project);
}

GArray *learned_shares(const Entry *entry)
{
    const Keyed *cells = &entry->evidence->cells;
    GArray *array = g_array_sized_new(FALSE, FALSE, sizeof(Share), cells->len);
    for (guint32 i = 0; i < cells->len; i++) {
        const Cell *cell = (const Cell *)cells->items + i;
        g_array_append_val(array, ((Share){cell->project, cell->occurrences, cell->last_seen}));
    }
    g_array_sort(array, compare_shares);
    Share *shares = (Share *)(void *)array->data;
    guint kept = 0;
    for (guint i = 0; i < array->len; i++) {
        Share *last = kept ? &shares[kept - 1] : NULL;
        if (last && compare_shares(last, &shares[i]) == 0) {
            last->count += shares[i].count;
            last->last_seen = MAX(last->last_seen, shares[i].last_seen);
        } else {
            shares[kept++] = shares[i];
        }
    }
    return g_array_set_size(array, kept);
}
