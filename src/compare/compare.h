/* Two sets of runs side by side: for each row, what changed and whether that is beyond noise. */
#pragma once

#include "compare/tally.h"

/* It may take the profile over with profile_move(). */
typedef bool run_taker(void *taker, const char *name, struct profile *profile, struct error *err);

/* Where the runs come from. A comparison may ask for a side several times. */
struct run_supply {
    /* Calls `take` for each run of the side, always in the same order. A side needs a run. */
    bool (*visit)(void *context, int side, run_taker *take, void *taker, struct error *err);
    void *context;
};

struct compare_params {
    const struct query *query;
    bool normalize, per_second;
    double divide_by, node_fraction;
};

/* Values are means per run, in the comparison's unit. */
struct change {
    struct estimate sides[SIDES];
    bool beyond_noise;
};

struct compared_row {
    struct change changes[MEASURES];
    bool present[SIDES];
    uint32_t caller; /* the row through which most of the growth came, or NO_INDEX */
    double caller_growth;
};

struct compared_run {
    const char *name;
    struct tally tally;
    amount scale; /* from a stored value to the comparison's */
    int64_t duration_nanos;
    int64_t whole;            /* the view's total */
    struct weight unfiltered; /* the sum of the column before the filters */
    bool is_empty;            /* even before the filters */
    bool is_filtered, is_filtered_out;
    struct open_run *kept; /* NULL if it has to be read again */
};

struct compared_side {
    VEC(struct compared_run) runs;
    double duration_nanos; /* the mean; 0 unless every run has one */
    double whole;          /* what node_fraction is a share of */
    double grain;          /* as in struct contrast */
};

/* It must not be moved. */
struct comparison {
    struct compare_params params;
    struct run_supply supply;
    struct row_set set; /* the rows' labels, and the unit of all values */
    struct compared_side sides[SIDES];
    struct change total;           /* of the samples that the filters leave */
    VEC(struct compared_row) rows; /* some are present on neither side */
    double sizes[MEASURES];        /* the sum of change_size() over the rows */
};

#define AUTO_COMPARISON CLEANUP(comparison_deinit)

/*
 * The runs' names and what `params` points to must outlive the comparison. Call comparison_deinit()
 * even if this fails.
 */
MUST_CHECK bool comparison_init(struct comparison *comparison, struct run_supply supply,
                                struct compare_params params, struct error *err);
/* Accepts all zeros. */
void comparison_deinit(struct comparison *comparison);

/* Sets the caller of each of these rows whose `measure` grew beyond noise. */
MUST_CHECK bool comparison_find_callers(struct comparison *comparison, const index_vec *rows,
                                        enum measure measure, struct error *err);

/* The test of a row's change, and that of the total. */
struct contrast comparison_contrast(const struct comparison *comparison, uint32_t row,
                                    enum measure measure);
struct contrast comparison_total_contrast(const struct comparison *comparison);

/* Whether the value is below node_fraction on both sides. */
bool comparison_is_small(const struct comparison *comparison, const struct change *change);
/* The order of labels, which breaks ties. */
int comparison_order(const struct comparison *comparison, uint32_t a, uint32_t b);

static inline size_t compared_run_count(const struct comparison *comparison)
{
    return comparison->sides[OLD].runs.len + comparison->sides[NEW].runs.len;
}

/* Row i is node i. Labels are made on demand, which is why this is not const. */
static inline struct nodes *compared_nodes(const struct comparison *comparison)
{
    return (struct nodes *)&comparison->set.nodes;
}

static inline struct str compared_label(const struct comparison *comparison, uint32_t row)
{
    return nodes_label(compared_nodes(comparison), row);
}

static inline const struct change *compared_change(const struct comparison *comparison,
                                                   uint32_t row, enum measure measure)
{
    return &comparison->rows.items[row].changes[measure];
}

static inline amount change_value(const struct change *change, int side)
{
    return estimate_mean(&change->sides[side]);
}

static inline amount change_growth(const struct change *change)
{
    return change_value(change, NEW) - change_value(change, OLD);
}

static inline double change_size(const struct change *change)
{
    return (double)(__builtin_fabsl(change_value(change, OLD)) +
                    __builtin_fabsl(change_value(change, NEW)));
}

/* A growth as a percentage of the old value; not finite if that is 0. */
static inline double change_percent(const struct change *change, amount growth)
{
    return growth == 0 ? 0 : (double)(growth * 100 / __builtin_fabsl(change_value(change, OLD)));
}
