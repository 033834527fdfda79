/* Text for a terminal: escaping what a profile or a file says, and colour. */
#pragma once

#include "util/out.h"

/* The length of the longest prefix of `text` that is printable UTF-8 or tabs. */
size_t printable_length(struct str text);

/* Writes `text` with each control byte or invalid byte as \n, \r or \xNN. */
void out_text(struct out *out, struct str text);
/* The same, with line breaks kept. */
void out_text_lines(struct out *out, struct str text);
/* How many code points out_text() writes for `text`, which is how pprof pads its columns. */
size_t text_length(struct str text);

/*
 * How many columns of a terminal those take: two for a wide character such as a Chinese one, and
 * none for a combining mark. The user's locale plays no part.
 */
size_t text_width(struct str text);
/* The longest start and the longest end of `text` that are at most `columns` wide. */
struct str text_head(struct str text, size_t columns);
struct str text_tail(struct str text, size_t columns);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_WARM, STYLE_HOT, STYLE_GREW, STYLE_SHRANK };

/* Bracket text in a style. They write nothing unless `out->color` is set. */
void out_style_begin(struct out *out, enum style style);
void out_style_end(struct out *out, enum style style);
