/* How much a profile's values would vary from sampling alone, told from its types and period. */
#pragma once

#include "query/stacks.h"

/* Variances, in the square of the values as they are stored. */
struct sampling_error {
    double grain; /* what one sample typically adds; 0 if the values are exact */
    double total; /* of the sum of the view's samples */
    /* By id, in steps of `step`. NULL if every sample adds `grain`, which then says it all. */
    struct cost *variances;
    double step;
};

void sampling_error_init(struct sampling_error *error, const struct view *view,
                         const struct stack_map *map, size_t id_count);
/* Accepts all zeros. */
void sampling_error_deinit(struct sampling_error *error);

/* The variance of an id's flat or cum, which is `value`. */
static inline double sampling_variance(const struct sampling_error *error, uint32_t id, bool cum,
                                       int64_t value)
{
    if (!error->variances)
        return (double)magnitude(value) * error->grain;
    const struct cost *cost = &error->variances[id];
    return (double)(cum ? cost->cum : cost->flat).sum * error->step;
}
