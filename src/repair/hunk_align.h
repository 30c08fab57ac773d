/* Finds where a hunk lies in a file that has drifted, by sequence alignment. Each change is matched
 * by its removed lines or by its added ones, whichever fits better, so one search finds both the
 * place and what is applied already. */
#pragma once

#include "repair/hunk_sheet.h"

typedef struct {
    guint *at;     /* for each row, its line in the file or SHEET_NOWHERE */
    bool *applied; /* for the first row of each change: its added lines fit better */
    Span span;     /* from the first line matched to the last */
    int score;
    int evidence; /* the weight of the rows that were found */
    int verbatim; /* of those that were found word for word */
    int sought;   /* and of those that were looked for */
} Alignment;

Alignment *alignment_new(const Pattern *pattern);
void alignment_free(Alignment *alignment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Alignment, alignment_free)

/* Where a hunk should start, going by those that are placed already. */
typedef struct {
    Span order;         /* between its neighbours */
    gint64 expected[2]; /* at the offset of the one before, or of the one after; or -1 */
} Hints;

static inline bool hints_in_order(const Hints *hints, guint at)
{
    return at >= hints->order.from && at < hints->order.to;
}

static inline gint64 hints_distance(const Hints *hints, guint at)
{
    gint64 lines = ABS(at - hints->expected[0]);
    return hints->expected[1] < 0 ? lines : MIN(lines, ABS(at - hints->expected[1]));
}

static inline bool hints_expect(const Hints *hints, guint at)
{
    return !hints_distance(hints, at);
}

/* The best alignment that uses none of the lines of `other`, which may be NULL. It favours a start
 * under the hunk's heading, and one that the hints favour. It does not run on into a function or
 * block whose opening line the hunk lacks. NULL if nothing is alike. */
Alignment *align_hunk(Sheet *sheet, const Pattern *pattern, const Hints *hints,
                      const Alignment *other);

/* The best alignment outside `place` that starts where the hunk is likelier to be: under its
 * heading, or failing that nearer to where the hints expect it. NULL if there is none. */
Alignment *align_likelier(Sheet *sheet, const Pattern *pattern, const Hints *hints, Span place);
