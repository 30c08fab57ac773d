/* Reads a command's PATH operands: with a progress bar on a terminal, and a word on standard error
 * for what could not be read. */
#pragma once

#include "cli/args.h"
#include "event/scan.h"

typedef struct Input Input;

/* Lists the files. */
Input *input_open(const Args *args, GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* How many threads the input is worth, at most `most`. */
guint input_threads(const Input *input, guint most);

/* Gives each call, or half of one, to one of the lanes. Returns EXIT_OK or EXIT_SKIPPED. */
ExitStatus input_read(Input *input, guint threads, const Lanes *lanes);

/* The same in one lane, with halves joined. */
ExitStatus input_read_whole(Input *input, CallHandler handler, void *data);
