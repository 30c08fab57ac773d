/* Keeps secrets out of the Fix Bank. The scrubber knows many a secret only by the words before it,
 * and an entry keeps a hole's values apart from those words, so they are put together here. */
#pragma once

#include "event/scrub.h"
#include "repair/bank_entry.h"

/* Takes a checked entry. Fails with ERROR_INPUT, naming the member but not the secret. */
bool entry_check_secrets(Scrubber *scrubber, json_t *entry, GError **error);
