#pragma once

#include "util/out.h"

/* Writes `text` as one word of a command for sh, quoted only if it must be, and always printable.
 */
void out_shell_word(struct out *out, struct str text);
