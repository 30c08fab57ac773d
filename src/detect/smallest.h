/* The smallest distinct texts of all that were added. A zeroed Smallest is empty, and each call
 * names the same limit, where 0 keeps all.
 *
 * The texts lie end to end, so that comparing with one follows no pointer of its own. */
#pragma once

#include "base/text.h"

typedef struct {
    char *bytes; /* each text follows its length, a guint32 */
    size_t size, capacity;
    size_t greatest; /* where the last settled text lies */
    guint32 len;
    guint32 settled; /* this many at the front are sorted and distinct */
} Smallest;

void smallest_add(Smallest *smallest, size_t limit, Text text);

/* Leaves the texts sorted, distinct and within the limit. */
void smallest_settle(Smallest *smallest, size_t limit);

/* Reads the text at `*offset`, which starts at 0, and moves on. False after the last. */
bool smallest_next(const Smallest *smallest, size_t *offset, Text *text);

/* Starts to fetch from memory what smallest_add reads first. */
static inline void smallest_prefetch(const Smallest *smallest)
{
    if (smallest->bytes)
        __builtin_prefetch(smallest->bytes + smallest->greatest);
}

/* The texts as a JSON array. */
void smallest_put_json(GString *out, const char *key, const Smallest *smallest);

void smallest_clear(Smallest *smallest);
