/* What the two halves of the DOT report share: dot.c draws the graph, dot_tags.c the tags. */
#pragma once

#include "report/writers.h"

/* Escapes text for the inside of a quoted DOT string. A line break becomes `newline`. */
void out_dot_text(struct out *out, struct str text, const char *newline);
/* A value, escaped in the same way. */
void out_dot_value(const struct report *report, int64_t value);

/* Draws the small boxes for a vertex's tags, the vertex being N`id`. False if there are none. */
bool write_dot_tags(const struct report *report, const struct graph *graph, uint32_t vertex,
                    uint32_t id);
