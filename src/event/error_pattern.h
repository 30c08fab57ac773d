/* The wording of an error with holes in it, such as "No module named '{name}'". One pattern gives
 * the literal to look for, the expression that confirms it, and the error's signature.
 * docs/errors.md describes the syntax. */
#pragma once

#include "event/matcher.h"

/* The holes whose text is kept. The values index Captures. */
typedef enum { CAPTURE_NAME, CAPTURE_CODE, CAPTURE_TEXT, CAPTURES } Capture;

typedef struct {
    Text texts[CAPTURES];
} Captures;

typedef struct {
    Text source;
    Text literal;            /* its longest fixed part */
    bool opens_message;      /* it matches only at the start of the message */
    guint8 groups[CAPTURES]; /* of the expression; 0 for a hole that the pattern lacks */
    Regex *regex;            /* NULL until compiled */
} ErrorPattern;

/* `source` must outlive the pattern. A mistake is an ERROR_USAGE. */
bool error_pattern_init(ErrorPattern *pattern, Text source, bool opens_message, GError **error);
void error_pattern_clear(ErrorPattern *pattern);

/* Finds the mistakes in the holes' own expressions. Without it, the first match compiles. */
bool error_pattern_compile(ErrorPattern *pattern, GError **error);

/* Checks that the pattern captures every hole that `wording` keeps. */
bool error_pattern_can_say(const ErrorPattern *pattern, Text wording, GError **error);

/* On a match, `captures` gets parts of `line`, and `matcher` holds the match, without what ^ skips.
 */
bool error_pattern_match(ErrorPattern *pattern, Matcher *matcher, Text line, Captures *captures);

/* Appends `wording`, a pattern's source or one that it can say, with its holes filled or masked. */
void error_pattern_say(GString *out, Text wording, const Captures *captures);
