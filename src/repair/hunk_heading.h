/* The heading of a hunk names the function that it was in. This finds that function in the file. */
#pragma once

#include "repair/hunk_sheet.h"

/* Fills the pattern's sections. They stay empty if no line is like its heading. */
void heading_find(Pattern *pattern, Sheet *sheet);

/* Whether a hunk that starts at line `at` is in one of them. */
bool heading_covers(const Pattern *pattern, guint at);

/* Whether the heading is something that the hunk is inside. In a flat file, such as a list or a
 * Makefile's variables, it is merely the line before. */
bool heading_encloses(const Pattern *pattern);

/* Whether its indentation says how deep the code is. That of a blank line, an opening brace, a
 * directive or a label does not. */
bool line_shows_depth(const Line *line);

/* Whether the first of `count` lines opens a function or another block: it starts like a name, and
 * what follows is indented further. */
bool heading_opens_block(const Line *lines, guint count);
