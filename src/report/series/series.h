/* What -trend and -breakdown share: filling a grid from the dataset, and choosing its rows. */
#pragma once

#include "compare/series/grid.h"
#include "report/data.h"

report_writer write_trend, write_breakdown;

/* What -breakdown needs of the dataset, which depends on the key. */
unsigned breakdown_needs(const char *key, const struct options *options);

/* The grid of the report's measure. `query` must outlive it. */
void series_init(struct grid *grid, const struct report *report, const struct query *query,
                 bool across_builds);
/* Adds each run of the side as a part. */
MUST_CHECK bool series_add_runs(struct grid *grid, const struct report *report,
                                const struct side *side, struct error *err);
/* Once the grid is full: sets the report's notation, and warns of filters that matched nothing. */
MUST_CHECK bool series_settle(struct report *report, const struct grid *grid, struct error *err);

/* The share of the total below which rows are left out, and how many to show; 0 for all. */
double series_row_fraction(const struct options *options);
size_t series_row_limit(const struct options *options);

/* A value of the grid as it is written, after -divide_by. */
static inline amount series_value(const struct report *report, amount value)
{
    return amount_over(value, amount_real(report->options->divide_by));
}

/* For people: the sample type, `about`, which is cprof's own words, and the filters. */
void series_heading(const struct report *report, const struct grid *grid, const char *about);
/* For people: how many rows were left out, if any were. */
void series_footer(const struct report *report, size_t omitted);
