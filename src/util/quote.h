/* Turning a name into one word of a command that matches it, and back. */
#pragma once

#include "util/out.h"

/* Appends a pattern that matches `name`, escaping no more than it must, so that it stays legible.
 */
void pattern_quote(struct str name, struct out *out);
/* The same for a part of a larger pattern. */
void pattern_escape(struct str name, struct out *out);
/* The text that such a pattern, or the start of one, stands for. The caller frees it. */
char *pattern_unquote(struct str pattern);
