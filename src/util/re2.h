/* Translates the RE2 syntax that users write into the PCRE2 syntax that means the same. */
#pragma once

#include "util/out.h"

/*
 * Appends the translation to the memory buffer `out`. Fails on what only PCRE2 would accept
 * (verbs, look-around, back-references, possessive repeats); PCRE2 finds the remaining faults.
 */
MUST_CHECK bool re2_to_pcre2(struct str pattern, struct out *out, struct error *err);

/* Appends a pattern, valid in both syntaxes, that matches `text` itself. */
void re2_quote(struct str text, struct out *out);
