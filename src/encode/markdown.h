/* GitHub's Markdown, for a comment on a pull request. */
#pragma once

#include "profile/quantity.h"
#include "util/out.h"

/* Writes any text as a code span, in which nothing links, mentions or formats. Cuts a long one. */
void out_markdown_code(struct out *out, struct str text);
/* The same inside a table. */
void out_markdown_cell(struct out *out, struct str text);

/*
 * A comment holds 65,536 characters, so a page is built in a memory buffer, and its tables end
 * when this says so.
 */
static inline bool markdown_is_full(const struct out *page)
{
    return page->len > 48000;
}

/* The notation for a page, where a unit that only the profile names cannot be trusted. */
static inline struct notation markdown_notation(struct notation notation)
{
    notation.suffix = STR("");
    return notation;
}
