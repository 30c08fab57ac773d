/* The parts of a message that read like an error but did not fail the call: warnings, skipped
 * tests, and exceptions that were handled. */
#pragma once

#include "event/matcher.h"

/* Matches the start of a line that marks the rest of it as a warning or a skip. */
Regex *error_aside_regex_new(void);

/* Returns `message` itself, or a copy in `scratch` without the Python exceptions that were being
 * handled when another was raised. */
Text error_without_handled(Text message, GString *scratch);
