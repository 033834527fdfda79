/* Two sets of runs side by side: for each row, what changed and whether that is beyond noise. */
#pragma once

#include "compare/noise.h"
#include "query/ranking.h"

struct run_source {
    struct profile *profile; /* the comparison only reads it */
    const char *name;        /* for messages */
    int side;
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
    uint32_t run, node; /* where its label comes from */
    bool present[SIDES];
    uint32_t caller; /* the row through which most of the growth came, or NO_INDEX */
    double caller_growth;
};

struct compared_run {
    struct run_source source;
    struct query query; /* the comparison's, but for the number of the column */
    struct view view;
    struct nodes nodes;
    uint32_t *rows; /* by node; where nodes share a row, the stack map holds only the first */
    amount scale;   /* from a stored value to the comparison's */
};

struct compared_side {
    uint32_t runs;
    double duration_nanos; /* the mean; 0 unless every run has one */
    double whole;          /* what node_fraction is a share of */
    double grain;          /* as in struct contrast */
    const char *name;      /* of the first run */
};

struct comparison {
    struct compare_params params;
    VEC(struct compared_run) runs; /* the new side's come first */
    const struct view *view;       /* of a run whose unit, the finest, is the comparison's */
    struct compared_side sides[SIDES];
    struct change total;           /* of the samples that the filters leave */
    VEC(struct compared_row) rows; /* some are present on neither side */
    double sizes[MEASURES];        /* the sum of change_size() over the rows */
    struct pool strings;           /* holds the names of the rows' functions, among others */
};

#define AUTO_COMPARISON CLEANUP(comparison_deinit)

/*
 * Each side needs a source. What the sources and `params` point to must outlive the comparison.
 * Call comparison_deinit() even if this fails.
 */
MUST_CHECK bool comparison_init(struct comparison *comparison, const struct run_source *sources,
                                size_t count, struct compare_params params, struct error *err);
/* Accepts all zeros. */
void comparison_deinit(struct comparison *comparison);

/* Sets the caller of each of these rows whose `measure` grew beyond noise. */
void comparison_find_callers(struct comparison *comparison, const index_vec *rows,
                             enum measure measure);

/* The test of a row's change, and that of the total. */
struct contrast comparison_contrast(const struct comparison *comparison, uint32_t row,
                                    enum measure measure);
struct contrast comparison_total_contrast(const struct comparison *comparison);

/* Whether the value is below node_fraction on both sides. */
bool comparison_is_small(const struct comparison *comparison, const struct change *change);
/* The order of labels, which breaks ties. */
int comparison_order(const struct comparison *comparison, uint32_t a, uint32_t b);

static inline struct nodes *compared_nodes(const struct comparison *comparison, uint32_t row)
{
    return &comparison->runs.items[comparison->rows.items[row].run].nodes;
}

static inline struct str compared_label(const struct comparison *comparison, uint32_t row)
{
    return nodes_label(compared_nodes(comparison, row), comparison->rows.items[row].node);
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

/* For compare.c: gives each run's nodes their rows, making the rows. */
void comparison_match_rows(struct comparison *comparison);
/* For compare.c and its parts: how many threads a pass over the runs deserves. */
unsigned comparison_workers(const struct comparison *comparison);
