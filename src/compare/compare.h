/* Two sets of runs side by side: for each row, what changed and whether that is beyond noise. */
#pragma once

#include <math.h>

#include "compare/pace.h"
#include "compare/tally.h"

/* Sums of fractions round, so two that differ by less than this share are equal. */
#define ROUNDING 1e-12

struct compare_params {
    const struct query *query;
    bool normalize, per_second;
    double divide_by, node_fraction;
    enum work_mode work;
};

/* Values are means per run, in the comparison's unit. */
struct change {
    struct estimate sides[SIDES];
    bool beyond_noise;
};

/* The part of a row's growth that was spent elsewhere before. All zeros is none. */
struct move {
    double amount;
    double largest;    /* the part of that from `source` */
    uint32_t source;   /* a row */
    bool is_from_line; /* or else from the whole function of that row */
    bool explains_all; /* the rest of the growth is within noise */
    double doubtful;   /* of that rest, what its caller is too noisy to confirm */
};

/* The strings are the row set's. */
struct own_line {
    string_id function, file;
    int64_t line;
};

/* Through what most of a row's growth came. Each part is unknown if its growth is 0. */
struct blame {
    double caller_growth, own_growth;
    uint32_t caller; /* a row */
    struct own_line own;
};

/* Why a row grew. Few rows have one. */
struct cause {
    struct move move;
    struct blame blame;
};

struct compared_row {
    struct change changes[MEASURES];
    bool present[SIDES];
    uint32_t causes; /* see compared_cause() */
};

/* A whole run; or, where work is estimated, one benchmark of it. */
struct run_part {
    struct tally tally;
    int64_t whole;            /* the view's total */
    double work, uncertainty; /* as in struct workload */
};

enum naming { NAMES_NOWHERE, NAMES_IN_LIBRARIES, NAMES_IN_PROGRAM };

struct compared_run {
    const char *name;
    VEC(struct run_part) parts;
    amount scale; /* from a stored value to the comparison's */
    int64_t duration_nanos;
    struct weight unfiltered; /* under `normalize`, the sum of the column before the filters */
    enum naming naming;
    bool has_samples, has_samples_left; /* before the filters, and after */
    bool is_filtered, is_cut_short;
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
    struct work work;
    bool follows_clock, is_measured; /* as in struct sampling */
    struct change total;             /* of the samples that the filters leave */
    VEC(struct compared_row) rows;   /* some are present on neither side */
    struct compared_row *shares;     /* the same as if every run had the old total; or NULL */
    VEC(struct cause) causes;        /* MEASURES for each row that has any, after as many zeros */
    double sizes[MEASURES];          /* the sum of change_size() over the rows */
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

/* Which of the rows that grew are of interest. */
enum interest { INTEREST_NONE, INTEREST_LARGE, INTEREST_ALL };

/* Sets the moves of those rows, for each measure. Call it only once. */
MUST_CHECK bool comparison_find_moves(struct comparison *comparison,
                                      const enum interest interests[MEASURES], struct error *err);
/* Sets the blame of each of these rows that grew. Call it once for a measure. */
MUST_CHECK bool comparison_blame(struct comparison *comparison, const index_vec *rows,
                                 enum measure measure, struct error *err);

/* The test of any change. */
struct contrast comparison_contrast(const struct comparison *comparison,
                                    const struct change *change, double risk);
/* That of a row, whose old value includes what has been found to have moved there. */
struct contrast comparison_row_contrast(const struct comparison *comparison, uint32_t row,
                                        enum measure measure);

/* Whether values are for the old side's amount of work, whatever work each run did. */
static inline bool comparison_is_per_work(const struct comparison *comparison)
{
    return comparison->work.loads.len;
}

/* Whether a slower machine makes the values larger. Scaling each run cancels that. */
static inline bool comparison_feels_machine(const struct comparison *comparison)
{
    return comparison->follows_clock && !comparison->params.normalize &&
           !comparison->params.query->mean && !comparison_is_per_work(comparison);
}

/* Whether the value is below node_fraction on both sides. */
bool comparison_is_small(const struct comparison *comparison, const struct change *change);
/* The order of labels, which breaks ties. */
int comparison_order(const struct comparison *comparison, uint32_t a, uint32_t b);

static inline size_t compared_run_count(const struct comparison *comparison)
{
    return comparison->sides[OLD].runs.len + comparison->sides[NEW].runs.len;
}

/* Measured times have no sampling error to stand in for a spread that is barely known. */
static inline bool comparison_lacks_spread(const struct comparison *comparison)
{
    return comparison->is_measured &&
           (double)compared_run_count(comparison) < SIDES + LEAST_FREEDOM;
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

/* All zeros until moves are found and blame is assigned. */
static inline const struct cause *compared_cause(const struct comparison *comparison, uint32_t row,
                                                 enum measure measure)
{
    return &comparison->causes.items[comparison->rows.items[row].causes + measure];
}

/* The same, to be filled in. It stays in place only until another row gets its first. */
struct cause *comparison_open_cause(struct comparison *comparison, uint32_t row,
                                    enum measure measure);

static inline double change_value(const struct change *change, int side)
{
    return estimate_mean(&change->sides[side]);
}

static inline double change_growth(const struct change *change)
{
    return estimate_growth(change->sides).near;
}

/* The same two as they are printed. */
static inline amount change_exact_value(const struct change *change, int side)
{
    return estimate_exact_mean(&change->sides[side]);
}

static inline amount change_exact_growth(const struct change *change)
{
    return estimate_growth(change->sides);
}

static inline bool change_has_grown(const struct change *change)
{
    return change->beyond_noise && change_growth(change) > 0;
}

static inline double change_size(const struct change *change)
{
    return fabs(change_value(change, OLD)) + fabs(change_value(change, NEW));
}

/* A growth as a percentage of the old value; not finite if that is 0. */
static inline double change_percent(const struct change *change, double growth)
{
    return growth == 0 ? 0 : growth * 100 / fabs(change_value(change, OLD));
}
