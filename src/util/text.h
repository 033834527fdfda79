/* Text for a terminal: escaping what a profile or a file says, and colour. */
#pragma once

#include "util/out.h"

/* The length of the longest prefix of `text` that is printable UTF-8 or tabs. */
size_t printable_length(struct str text);

/* Writes `text` with each control byte or invalid byte as \n, \r or \xNN. */
void out_text(struct out *out, struct str text);
/* The same, with line breaks kept. */
void out_text_lines(struct out *out, struct str text);
/* How many code points out_text() writes for `text`. */
size_t text_width(struct str text);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_WARM, STYLE_HOT, STYLE_GREW, STYLE_SHRANK };

/* Bracket text in a style. They write nothing unless `out->color` is set. */
void out_style_begin(struct out *out, enum style style);
void out_style_end(struct out *out, enum style style);
