/*
 * The rows that a series of runs has in common, though addresses, paths and line numbers move
 * between builds. Comparing, trends and outliers all take their runs one at a time:
 *
 *     row_set_init(&rows, query, false);
 *     for each run, as side_visit() hands it over:
 *         AUTO_MATCHED_RUN struct matched_run run;
 *         matched_run_init(&run, &rows, name, profile, err);
 *         tally_init(&tally, &run);      or, for its parts, a tallier: see tally.h
 *
 * A tally does not refer to its run, so the profile may then go. noise.h judges the tallies'
 * values.
 */
#pragma once

#include "compare/checkouts.h"
#include "compare/sampling.h"
#include "query/nodes.h"

/* It must not be moved, and one thread at a time may use it. */
struct row_set {
    /* Row i is node i, so nodes_label() and the like serve. The first run to have a row names it.
     */
    struct nodes nodes;
    /* It has no samples. Its one column has the runs' sample type, in their finest unit so far. */
    struct view view;
    uint32_t runs;
    VEC(const char *) unmatched; /* the names of the filters that have matched in no run */
    /*
     * The first run decides whether addresses and the starts of functions can be relied on. This
     * says that a later one could not keep to that, so some rows that should be one are two.
     * Whoever can read the runs again calls row_set_restart(), and does.
     */
    bool is_misled;

    /* The rest is private. */
    bool across_builds, same_build, relative_lines;
    char *first_name;
    uint32_t first_column;
    string_id build_id, divisor_type;
    VEC(struct node) keys; /* by row */
    struct table table;
    index_vec by_name; /* from a string to the row whose key is nothing but that name */
    index_vec claims;  /* by row: its first node in the run at hand, or NO_INDEX */
    struct checkouts checkouts;
};

#define AUTO_ROW_SET CLEANUP(row_set_deinit)

/*
 * `query` must outlive the set. With `across_builds` the source may have been edited between runs,
 * so a line number inside a name, as in "(anonymous app.js:5)", is no part of the name.
 */
void row_set_init(struct row_set *set, const struct query *query, bool across_builds);
/* Accepts all zeros. */
void row_set_deinit(struct row_set *set);
/* Forgets all runs and rows, but not what the runs showed to be unreliable. */
void row_set_restart(struct row_set *set);

static inline uint32_t row_count(const struct row_set *set)
{
    return (uint32_t)set->nodes.list.len;
}

/* A run after the filters, with the row of each of its nodes. It must not be moved. */
struct matched_run {
    struct query query; /* the set's, but for the number of the column */
    struct view view;
    /* Where several nodes have one row, the stack map holds only the first. */
    struct nodes nodes;
    uint32_t *rows; /* by node */
    string_id unit; /* in the set's strings */
    struct sampling sampling;
};

#define AUTO_MATCHED_RUN CLEANUP(matched_run_deinit)

/*
 * Adds the run's new rows to the set. The first run decides the sample type; the others may have it
 * in any place and unit. `name` is for messages, and `profile` must outlive `run`. Call
 * matched_run_deinit() even if this fails, which leaves the set as it was.
 */
MUST_CHECK bool matched_run_init(struct matched_run *run, struct row_set *set, const char *name,
                                 const struct profile *profile, struct error *err);
/* Accepts all zeros. */
void matched_run_deinit(struct matched_run *run);

/* For rows.c: gives the run's nodes their rows. */
void match_nodes(struct row_set *set, struct matched_run *run);
