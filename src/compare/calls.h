/*
 * The calls between functions on each side of a comparison, and which of them only one side makes.
 *
 * Lines move within their function, so where rows are finer than functions, one row stands for its
 * whole function here. Where they are coarser, each file or package counts as a function.
 */
#pragma once

#include "compare/compare.h"

struct call {
    uint32_t caller, callee;
    double costs[SIDES];
    bool is_changed; /* one side lacks it, or its callee's name now means another function */
};

struct calls {
    const struct comparison *comparison;
    uint32_t *functions; /* by row: the row that stands for its function */
    uint32_t root;       /* the number of rows, which stands for the caller of outermost frames */
    struct key_set joined_functions; /* those that have several rows */
    VEC(struct compared_row) joined; /* and for each of them, the sum of its rows */
    VEC(struct call) list;
    struct key_set pairs;
    bool *has_changed_calls; /* by caller */
    bool any_changed;
};

#define AUTO_CALLS CLEANUP(calls_deinit)

/* Call calls_deinit() even if this fails. */
MUST_CHECK bool calls_init(struct calls *calls, struct comparison *comparison, struct error *err);
void calls_deinit(struct calls *calls);

/* The root's is the total. */
const struct change *function_change(const struct calls *calls, uint32_t function,
                                     enum measure measure);

static inline bool call_is_changed(const struct calls *calls, uint32_t caller, uint32_t callee)
{
    if (!calls->has_changed_calls[caller])
        return false;
    const uint32_t call = key_set_find(&calls->pairs, key_of_pair(caller, callee));
    return call != NO_INDEX && calls->list.items[call].is_changed;
}
