/*
 * Sums profiles one at a time, in memory that follows the result. The result keeps the sample types
 * that all inputs share, each in the finest unit seen. A diff is a merge with the base negated.
 */
#pragma once

#include "profile/builder.h"

enum merge_role {
    MERGE_ADD,
    MERGE_SUBTRACT,
    MERGE_SUBTRACT_LABELLED, /* and mark its samples with BASE_LABEL */
};

struct merger {
    struct builder builder;
    char *first_name; /* NULL until a profile has been added */
    struct table mappings;
    struct key_set comments;
    bool lacks_times; /* some profile did */
};

#define AUTO_MERGER CLEANUP(merger_deinit)

void merger_init(struct merger *merger);
void merger_deinit(struct merger *merger);

/* Makes room for all of two profiles at once, which saves copying the sum as it grows. */
void merger_reserve(struct merger *merger, const struct profile *a, const struct profile *b);

/* `name` is for messages. An incompatible profile fails and leaves the merger as it was. */
MUST_CHECK bool merger_add(struct merger *merger, const struct profile *profile, const char *name,
                           enum merge_role role, struct error *err);
/*
 * Hands over the sum. It has times if every profile had, and otherwise lacks the samples whose
 * values are all zero.
 */
MUST_CHECK bool merger_finish(struct merger *merger, struct profile *profile, struct error *err);

/*
 * Scales each column of `profile`, which may be a view, so that its sum equals that of the same
 * column of `base`. The values gain a denominator, so that none is rounded away.
 */
MUST_CHECK bool profile_normalize(struct profile *profile, const struct profile *base,
                                  struct error *err);

/* The greatest common divisor of two positive numbers. */
static inline int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}
