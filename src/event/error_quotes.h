/* Removes from an error message the file contents and raw input that a tool quotes back. */
#pragma once

#include "base/text.h"

/* Shortens the `length` bytes at `text` in place, and returns how many are left. */
size_t error_quotes_drop(char *text, size_t length);

/* Whether `line` is pytest's "___ test_name ___". If so, `margin` gets the column where it starts.
 */
bool error_is_test_heading(Text line, size_t *margin);
