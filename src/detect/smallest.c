#include "detect/smallest.h"

#include "base/json_write.h"

#include <stdlib.h>

/* A text is looked for among this many. Settling removes the repeats that get past them. */
#define MOST_SEARCHED 20

bool smallest_next(const Smallest *smallest, size_t *offset, Text *text)
{
    if (*offset >= smallest->size)
        return false;
    guint32 len;
    memcpy(&len, smallest->bytes + *offset, sizeof len);
    *text = (Text){smallest->bytes + *offset + sizeof len, len};
    *offset += sizeof len + len;
    return true;
}

static void append(Smallest *smallest, Text text)
{
    guint32 len = (guint32)text.len;
    size_t size = smallest->size + sizeof len + len;
    if (size > smallest->capacity) {
        smallest->capacity = MAX(size, 2 * smallest->capacity);
        smallest->bytes = g_realloc(smallest->bytes, smallest->capacity);
    }
    memcpy(smallest->bytes + smallest->size, &len, sizeof len);
    memcpy(smallest->bytes + smallest->size + sizeof len, text.data, len);
    smallest->size = size;
    smallest->len++;
}

static bool is_needless(const Smallest *smallest, size_t limit, Text text)
{
    Text kept;
    size_t offset = smallest->greatest;
    if (smallest->settled == limit && limit && smallest_next(smallest, &offset, &kept) &&
        text_compare(text, kept) >= 0)
        return true;
    offset = 0;
    for (int i = 0; i < MOST_SEARCHED && smallest_next(smallest, &offset, &kept); i++)
        if (text_equal(text, kept))
            return true;
    return false;
}

void smallest_add(Smallest *smallest, size_t limit, Text text)
{
    if (!text.len || is_needless(smallest, limit, text))
        return;
    append(smallest, text);
    /* Sorting at each doubling keeps the cost per text logarithmic, with or without a limit. */
    if (smallest->len >= 2 * MAX(MOST_SEARCHED / 2, smallest->settled))
        smallest_settle(smallest, limit);
}

void smallest_settle(Smallest *smallest, size_t limit)
{
    if (smallest->settled == smallest->len)
        return;
    g_autofree Text *texts = g_new(Text, smallest->len);
    size_t count = 0;
    for (size_t offset = 0; smallest_next(smallest, &offset, &texts[count]);)
        count++;
    qsort(texts, count, sizeof *texts, text_order);
    Smallest sorted = {g_malloc(smallest->size), .capacity = smallest->size};
    for (size_t i = 0; i < count && (!limit || sorted.len < limit); i++) {
        if (i && text_equal(texts[i], texts[i - 1]))
            continue;
        sorted.greatest = sorted.size;
        append(&sorted, texts[i]);
    }
    sorted.settled = sorted.len;
    g_free(smallest->bytes);
    *smallest = sorted;
}

void smallest_put_json(GString *out, const char *key, const Smallest *smallest)
{
    json_put_open(out, key, '[');
    Text text;
    for (size_t offset = 0; smallest_next(smallest, &offset, &text);)
        json_put_text(out, NULL, text);
    json_put_close(out, ']');
}

void smallest_clear(Smallest *smallest)
{
    g_free(smallest->bytes);
    *smallest = (Smallest){0};
}
