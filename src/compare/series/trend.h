/* Which rows of a series grow with time. docs/services.md states the method. */
#pragma once

#include "compare/series/grid.h"

enum trend_verdict {
    TREND_GROWS,   /* steadily, and still at the end */
    TREND_ROSE,    /* in one step, or only at first */
    TREND_SHRINKS, /* and the same two downwards */
    TREND_FELL,
    TREND_VARIES, /* by more than sampling explains, but in no direction */
    TREND_STEADY,
    TREND_UNSURE, /* there are too few points for any verdict, or to be sure of this row */
};

/* What is judged. */
enum trend_basis {
    BASIS_VALUE,
    BASIS_PER_SECOND, /* the value, allowing for the durations of the runs */
    BASIS_INCREASE,   /* of a counter, from each point to the next, per unit of time */
};

struct trend_row {
    uint32_t row; /* in the grid, or TOTAL_ROW */
    enum trend_verdict verdict;
    double rate; /* how fast the value changes: per second or, with no times, per point */
    double rise; /* of what is judged, from the start to the end of the fitted line */
    double peak; /* its largest magnitude */
};

struct trend {
    struct grid_reader reader;
    size_t count;    /* of the points */
    uint32_t *order; /* the grid's part at each point */
    bool is_timed;
    double *times; /* of the points, from the first: in seconds, or else their numbers */
    enum trend_basis basis;
    bool *restarts; /* by point: the counter began again before it */
    double scatter; /* with few points: a typical row's variance beyond sampling, for a mean of 1 */

    struct trend_row total;
    VEC(struct trend_row) rows; /* those that have a cost, in the grid's order */

    /* What is judged of the row at hand. For a counter, the series lacks the first point. */
    double *series;
    size_t series_count;
};

#define AUTO_TREND CLEANUP(trend_deinit)

/* The grid, which has at least one part, must outlive the trend. */
void trend_init(struct trend *trend, const struct grid *grid);
void trend_deinit(struct trend *trend);

/* Whether there are too few points for any verdict. */
bool trend_is_too_short(const struct trend *trend);

/* Makes a row the one at hand. */
void trend_read(struct trend *trend, uint32_t row);

static inline amount trend_value(const struct trend *trend, size_t point)
{
    return trend->reader.values[trend->order[point]];
}
