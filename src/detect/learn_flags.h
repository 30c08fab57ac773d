/* The flags of a remedy, as the tables spell them. learn_programs.h describes the lists. */
#pragma once

#include "detect/learn_programs.h"

#define FLAGS_MAX 4

typedef struct {
    const Text *at, *end;
} Words;

typedef struct {
    Text kept[FLAGS_MAX]; /* entries of the program's `flags`, in their order, and then empty */
    bool inert;           /* the command only says what it would do */
    bool unlisted;        /* some flag is in no list, or too many are kept */
} Flags;

/* Sorts the flags among `words`, which follow the program's name in one text. Those that `use` has
 * need no list, and are not kept.
 *
 * Returns what a use has to fit: the operands, and the kept and unlisted flags without a listed
 * one's value. It lies in `room`, which holds FLAGS_MAX more than `words`. */
Words flags_read(Flags *flags, const Program *program, Text use, Words words, Text *room);

/* Appends each kept flag after a space. */
void flags_append(GString *out, const Flags *flags);
