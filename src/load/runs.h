/* For dataset.c: from the names of sources to a side's runs and their sum. */
#pragma once

#include "load/dataset.h"

#define AUTO_SIDE CLEANUP(side_deinit)

/* `side` starts as zeros. Its warnings stay in it, for the caller to repeat. */
MUST_CHECK bool side_load(struct side *side, const struct load_plan *plan,
                          const string_list *sources, struct error *err);
void side_deinit(struct side *side);

/* The sum of a side that was loaded with NEED_SUM. */
static inline struct profile *side_sum(struct side *side)
{
    return side->runs.len == 1 ? &side->runs.items->profile : &side->sum;
}
