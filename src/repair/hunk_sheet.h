/* A file, and the hunks to place in it, as lines that are quick to look up and compare.
 * The file has a made-up line at each end, so that "at the top" and "at the end" are context like
 * any other, and a line's index is its number. */
#pragma once

#include "repair/diff.h"

#define LINE_WORD_BLOCKS 4

typedef struct {
    Text body;                       /* without its line feed */
    guint64 key;                     /* equal for lines that differ only in white space */
    guint64 words[LINE_WORD_BLOCKS]; /* a bit for each word */
    guint next;                      /* in a file: the next line with this key, or 0 */
    guint count;                     /* how many of the file's lines have this key */
    guint8 weight; /* in a hunk: how much finding it says of the place, up to LINE_WEIGHT_FULL */
    char mark;
    bool unended;
    bool edge; /* made up */
} Line;

#define LINE_WEIGHT_FULL 100

typedef struct {
    Line *lines;
    guint len;
    GHashTable *first;  /* by key */
    gint64 steps_left;  /* bounds the search in a file that repeats itself without end */
    GPtrArray *by_text; /* the lines in byte order, once a heading has been looked for */
} Sheet;

/* A hunk's lines. In each run of changes the removed lines precede the added ones. */
typedef struct {
    Line *rows;
    guint len;
    guint old_first; /* the line where the patch says that rows[0] is */
    guint old_len;
    Text heading;
    GArray *sections; /* Span: where a hunk with this heading could start */
} Pattern;

typedef struct {
    guint from, to; /* `to` is not part of it */
} Span;

/* A run of changes: rows from `removed` to `added` go, and those from there to `end` come. */
typedef struct {
    guint removed, added, end;
} Change;

/* Borrows `content`. NULL if it has more than DIFF_MOST_LINES lines. */
Sheet *sheet_new(Text content);
void sheet_free(Sheet *sheet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sheet, sheet_free)

/* The first line with the key of `line`, or SHEET_NOWHERE. Follow `next` for the others. */
#define SHEET_NOWHERE G_MAXUINT
guint sheet_find(const Sheet *sheet, const Line *line);

static inline guint sheet_find_next(const Sheet *sheet, guint at)
{
    return sheet->lines[at].next ? sheet->lines[at].next : SHEET_NOWHERE;
}

void pattern_init(Pattern *pattern, const Hunk *hunk, Sheet *sheet);
void pattern_clear(Pattern *pattern);

/* The change that starts at `row`, which is not context. */
Change pattern_change(const Pattern *pattern, guint row);

/* Sorts an array of Spans, and joins those that touch. */
void spans_join(GArray *spans);

Line line_of(Text body);
void line_append(GString *out, const Line *line);

/* The leading spaces and tabs. */
Text line_indent(const Line *line);

static inline bool line_equal(const Line *a, const Line *b)
{
    return a->key == b->key && a->unended == b->unended && text_equal(a->body, b->body);
}

/* The share of words that two lines have in common, in percent. */
int line_likeness(const Line *a, const Line *b);

static inline bool is_word_byte(char byte)
{
    return g_ascii_isalnum(byte) || (guchar)byte >= 0x80;
}
