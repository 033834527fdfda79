#pragma once

#include "util/out.h"

/* Escapes text for HTML or SVG, as content or as a quoted attribute. */
void out_markup(struct out *out, struct str text);

/* XML allows neither U+FFFE nor U+FFFF. If `*text` starts with one, takes it and writes U+FFFD. */
bool markup_replace_noncharacter(struct out *out, struct str *text);
