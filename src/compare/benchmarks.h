/* What a profile shows of the Go benchmarks that it was taken from. */
#pragma once

#include "profile/profile.h"

/* Whether a benchmark ran for a fixed time, as it does unless -benchtime gives a count. */
bool benchmarks_are_timed(const struct profile *profile);

/* `part` borrows from the whole. `benchmark` is an id in the caller's pool of names. */
typedef bool part_visitor(void *context, string_id benchmark, const struct profile *part,
                          struct error *err);

/*
 * Visits the samples of each benchmark as a profile of their own. The samples of none, such as the
 * garbage collector's, come first, under the empty name, and even if there are none.
 */
MUST_CHECK bool benchmarks_visit(const struct profile *profile, struct pool *names,
                                 part_visitor *visit, void *context, struct error *err);
