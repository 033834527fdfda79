/* Regular expressions in RE2 syntax, run by PCRE2 in time that follows the subject's length. */
#pragma once

#include "util/error.h"
#include "util/pool.h"

/* One thread at a time may use a pattern. */
struct pattern;

#define AUTO_PATTERN CLEANUP(pattern_destroy)

/*
 * `strings`, which may be NULL, must outlive the pattern. It is what pattern_matches_id() reads,
 * and it rescues a pasted name such as main.(*T).f: a text that is not valid RE2 but occurs in one
 * of the strings stands for itself. Returns NULL on failure.
 */
struct pattern *pattern_create(struct str text, const struct pool *strings, struct error *err);
/* Matches what any of the texts matches. An empty list gives a NULL pattern. */
MUST_CHECK bool pattern_create_any(struct pattern **pattern, const string_list *texts,
                                   const struct pool *strings, struct error *err);
/* Frees `*pattern`, which may be NULL. */
void pattern_destroy(struct pattern **pattern);

/* Whether the pattern matches anywhere in `subject`. */
bool pattern_matches(struct pattern *pattern, struct str subject);
/* The same for one of the pattern's strings, running once for each. */
bool pattern_matches_id(struct pattern *pattern, string_id id);
