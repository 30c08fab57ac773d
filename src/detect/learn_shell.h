/* What a shell command does, in words that are safe to show to any project.
 *
 * A shape such as `npm install <package>` is copied from a table, never from the command. */
#pragma once

#include "base/text.h"

/* In rising order: a command of several parts has the highest. The values are stored in slots. */
typedef enum {
    EFFECT_NONE,    /* cd, a to-do list */
    EFFECT_LOOK,    /* reads or searches */
    EFFECT_UNKNOWN, /* not in any table */
    EFFECT_EDIT,    /* changes source text */
    EFFECT_REMEDY,  /* installs, formats, builds, pulls... */
    EFFECT_UNSURE,  /* a remedy that cannot be worded in full, or may not have run */
    EFFECT_HARM,    /* destroys work or skips a check; or is too long to tell */
} Effect;

/* Appends the shape of a look or a remedy, sure or not: under 300 bytes. */
Effect shell_describe(Text command, GString *shape);

/* For commands and prose alike: the kind of harm that it names, such as "a forced push", or NULL.
 */
const char *shell_harm(Text text);
