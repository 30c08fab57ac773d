/* The table of what counts as a secret. */
#pragma once

#include <stddef.h>

/* Where a kind's expression is tried, given an occurrence of one of its cues. */
typedef enum {
    SECRET_AT_CUE,
    SECRET_AT_WORD,   /* at the start of the word that holds the cue */
    SECRET_AT_STRING, /* after the nearest space or quote before the cue */
    SECRET_AT_PIPE,   /* at the nearest echo or printf before the cue */
    SECRET_AT_BASE64  /* at the start of the base64 lines that precede the cue */
} SecretStart;

typedef struct {
    const char *cues;  /* literals in any letter case, separated by | */
    const char *regex; /* what it matches, from \K if it has one, is the secret */
    SecretStart start;
} SecretKind;

extern const SecretKind secret_kinds[];
extern const size_t secret_kind_count;
