/* The programs that a learned fix may name, and the uses of programs that are never learned.
 *
 * `uses` are separated by `|`, and the first that fits wins; an empty one fits always. In a use,
 * `-x` also fits a cluster such as `-xy`, `--flag` whatever starts so, and a last `*` any ending.
 * A placeholder fits any operand, but for these:
 *
 *   <branch>  what is surely a branch: `git checkout` discards the edits to a path
 *   <path>    what looks like a file or folder
 *   <more>    one that goes on with the command, and not with a sentence around it
 *
 * Lists of flags have entries separated by `|`. An entry is an optional subcommand that it is for,
 * the flag's spellings, and a placeholder if it takes a value: `commit -m --message <message>`. */
#pragma once

#include "detect/learn_shell.h"

typedef struct {
    Text name;
    const char *remedies, *looks, *edits; /* uses; NULL for none */
    const char *unsure; /* uses that fit no remedy, and may have been one all the same */
    const char *wraps;  /* uses of one word at most, after which comes another command */
    const char *flags;  /* those that change what a remedy does, shown in their first spelling */
    const char *plain;  /* those that change only its output, its speed or where it runs */
    enum {
        PROGRAM_PLAIN,
        PROGRAM_IDLE,   /* changes nothing that a retry could depend on */
        PROGRAM_RUNNER, /* runs a project's scripts, of which the common names are known */
    } kind;
} Program;

typedef struct {
    Text word; /* anywhere in a command */
    const char *uses;
    const char *description;
    bool adjacent; /* no other operand may come between */
} Harm;

#define HARMS_MAX 128

/* The script names that a runner's shape may hold. */
extern const char program_scripts[];

/* Flags of any program that does not list them: plain ones, and those that make it do nothing. */
extern const char flags_plain[], flags_inert[];

/* Uses of one word: for <branch>, for <path>, and what is no <more>. */
extern const char word_branches[], word_paths[], word_sequels[];

/* In any letter case. NULL if it is not listed. */
const Program *program_find(Text name);
const Harm *harm_find(Text word);

/* The tables' rows in order, and then NULL. */
const Program *program_at(size_t position);
const Harm *harm_at(size_t position);
