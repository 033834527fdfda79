/*
 * The calls between functions on each side of a comparison, and which of them only one side makes.
 *
 * Lines move within their function, so where rows are finer than functions, one row stands for its
 * whole function here. Where they are coarser, each file or package counts as a function.
 */
#pragma once

#include "compare/compare.h"

struct call {
    double costs[SIDES];
    uint32_t callee;
    bool is_changed; /* one side lacks it, or its callee's name now means another function */
};

/* The calls that one function makes. */
struct caller {
    struct call *calls;
    uint32_t count;
    bool has_changed_calls;
};

struct calls {
    const struct comparison *comparison;
    uint32_t *functions; /* by row: the row that stands for its function */
    uint32_t root;       /* the number of rows, which stands for the caller of outermost frames */
    struct key_set joined_functions; /* those that have several rows */
    VEC(struct compared_row) joined; /* and for each of them, the sum of its rows */
    struct caller *callers;          /* by function, and for the root */
    uint32_t *places;         /* by function: its place among the calls at hand, or NO_INDEX */
    struct key_set unchanged; /* the ends of such calls, of the callers that also have others */
    bool any_changed;
};

#define AUTO_CALLS CLEANUP(calls_deinit)

/* Call calls_deinit() even if this fails. */
MUST_CHECK bool calls_init(struct calls *calls, struct comparison *comparison, struct error *err);
void calls_deinit(struct calls *calls);

/* The root's is the total. */
const struct change *function_change(const struct calls *calls, uint32_t function,
                                     enum measure measure);

/* Of a call that some run makes. */
static inline bool call_is_changed(const struct calls *calls, uint32_t caller, uint32_t callee)
{
    return calls->callers[caller].has_changed_calls && caller != callee &&
           key_set_find(&calls->unchanged, key_of_pair(caller, callee)) == NO_INDEX;
}
