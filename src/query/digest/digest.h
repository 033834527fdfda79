/*
 * The numbers of a summary, from one pass over the samples. Each sample is charged as -own charges
 * it, to a spot: one of the program's functions, or else the outermost frame. Goroutines are
 * grouped more finely, by line and state.
 */
#pragma once

#include "query/digest/activity.h"
#include "query/nodes.h"

struct spot {
    uint32_t id;
    string_id function, state; /* the strings are those of the digest's nodes */
    bool is_own;
    int64_t value;
    int64_t longest_wait; /* in seconds */
};

/* The ways in which a spot's value divides. */
enum detail {
    DETAIL_LINE,    /* by node */
    DETAIL_CALLEE,  /* by name: what an own function called, or the leaf of another spot */
    DETAIL_CREATOR, /* by the label created_by */
    DETAILS,
};

struct portion {
    uint32_t of; /* a node or a string */
    int64_t value;
};

struct pair_sums {
    struct key_set pairs;
    VEC(int64_t) sums;
};

/* It must not be moved. */
struct digest {
    struct query query;
    struct view view;   /* with whole stacks */
    struct nodes nodes; /* by line, with the paths as they were recorded */
    bool is_goroutines;
    bool knows_activities; /* the values are time, and the runtime is a known one */
    int64_t activities[ACTIVITIES];
    int64_t sum, own_sum;
    VEC(struct spot) spots; /* the largest first */
    struct pair_sums details[DETAILS];
};

#define AUTO_DIGEST CLEANUP(digest_deinit)

/* `profile` and `query` must outlive the digest. Call digest_deinit() even if this fails. */
MUST_CHECK bool digest_init(struct digest *digest, const struct profile *profile,
                            const struct query *query, struct error *err);
/* Accepts all zeros. */
void digest_deinit(struct digest *digest);

/* Fills `portions` with up to `most` of a spot's, the largest first, and returns how many. */
size_t digest_portions(const struct digest *digest, const struct spot *spot, enum detail detail,
                       struct portion *portions, size_t most);
