/*
 * One measure of every row, in every part of a series: its runs, its slices of time, or the values
 * of a label. A cell takes about two bytes, so a thousand runs take less memory than their sum.
 */
#pragma once

#include "compare/tally.h"

struct grid_part {
    char *name;
    int64_t time_nanos, duration_nanos; /* 0 if unknown */
    bool is_leftover;                   /* the samples that lack the label */
    struct tally totals;                /* it has no cells */
    int64_t step;                       /* divides each of its cells */
};

struct grid_row {
    packed_numbers cells; /* the parts since the last cell, the value, under -mean a count */
    uint32_t last_part;
    double size;    /* the sum of the magnitudes of its stored values */
    double samples; /* about how many those come from; 0 if they are exact */
};

/* It must not be moved. */
struct grid {
    struct row_set set;
    enum measure measure;
    VEC(struct grid_part) parts;
    VEC(struct grid_row) rows; /* by row of the set; those at the end may be missing */
    double size;               /* of all rows */
    uint32_t filled_rows;
    bool is_sliced; /* the parts are slices of one recording */
    bool has_negatives;
};

#define AUTO_GRID CLEANUP(grid_deinit)

/* `query` must outlive the grid. For `across_builds`, see row_set_init(). */
void grid_init(struct grid *grid, const struct query *query, enum measure measure,
               bool across_builds);
/* Accepts all zeros. */
void grid_deinit(struct grid *grid);
/* Forgets all parts, for when the row set has been misled. */
void grid_restart(struct grid *grid);

/* Adds a run as one part. */
MUST_CHECK bool grid_add_run(struct grid *grid, const char *name, const struct profile *profile,
                             struct error *err);
/* Adds a recording as `count` equal slices of time. The grid's query must keep times. */
MUST_CHECK bool grid_add_slices(struct grid *grid, const char *name, const struct profile *profile,
                                uint32_t count, struct error *err);
/* Adds a part for each value of a label. Fails if no sample has the key. */
MUST_CHECK bool grid_add_labels(struct grid *grid, const char *name, const struct profile *profile,
                                struct str key, struct error *err);

/* Stands for the totals of the parts, wherever a row is asked for. */
#define TOTAL_ROW NO_INDEX

/* Reads rows, one after another, in the set's unit. Only add parts before making one. */
struct grid_reader {
    const struct grid *grid;
    amount *scales;
    /* The row at hand, by part. */
    amount *values;
    int64_t *counts; /* under -mean, what each value is a mean over; otherwise NULL */
    double grain;    /* what one sample typically adds to a value; 0 if the values are exact */
};

#define AUTO_GRID_READER CLEANUP(grid_reader_deinit)

void grid_reader_init(struct grid_reader *reader, const struct grid *grid);
void grid_reader_deinit(struct grid_reader *reader);
void grid_read(struct grid_reader *reader, uint32_t row);

/* A row's part of FALSE_ALARM_RATE. Half is shared equally, and half goes by the rows' sizes. */
double grid_risk(const struct grid *grid, uint32_t row);

/*
 * A few parts say little about one row's spread, but many rows together say how much the program's
 * costs typically scatter. These are the rows to ask: the large ones, and not too many.
 */
void grid_large_rows(const struct grid *grid, index_vec *rows);
/* The lower median, or 0 of no numbers. It reorders them. */
double median_of(double *numbers, size_t count);

/* The order of names, in which "run9" comes before "run10". */
int compare_naturally(const char *a, const char *b);
