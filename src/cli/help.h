/* Help text, made from the command and option tables. */
#pragma once

#include "cli/command.h"

#define HELP_PURPOSE "Find what keeps failing in coding agents' tool calls, and what fixed it."
#define HELP_SYNOPSIS "faultline COMMAND [OPTION...]"

/* What follows the options on its command line; may be empty. */
const char *help_operands(const Command *command);

/* "-b, --brokers LIST", and its help with the default and the variable. The caller frees both. */
char *help_option_term(const Option *option);
char *help_option_meaning(const Option *option);

void help_print_overview(void);

/* `path` is the command line up to the options, such as "faultline bank add". */
void help_print_command(const Command *command, const char *path);

/* "; did you mean ...?" when `typed` is close to a known name, else "". The caller frees it. */
char *help_suggest_command(const Command *const *among, const char *typed);
char *help_suggest_option(const Command *command, const char *typed);

/* Stricter than the suggestions, for where `typed` may well be another name. */
bool help_is_misspelling(const char *typed, const char *name);
