/* What -breakdown has found, for the files that write it. */
#pragma once

#include "compare/series/outliers.h"
#include "report/series/series.h"

/* A column of the report: one part of the grid, or the sum of all that have no column. */
struct group {
    uint32_t part;  /* NO_INDEX for that sum */
    uint32_t count; /* of the parts in it */
    amount total;
};

struct breakdown {
    struct report *report;
    struct grid grid;
    struct grid_reader reader;
    struct outlier *outliers; /* by part */
    index_vec odd_parts;      /* the outliers, the oddest first */
    VEC(struct group) groups; /* the largest first, and the sum last */
    uint32_t *group_of;       /* by part */
    index_vec rows;
    size_t omitted;
    amount total;

    amount *values; /* of the row at hand, by group */
};

/* Makes a row the one at hand, and returns its value over all groups. */
amount breakdown_read(struct breakdown *b, uint32_t row);
/* The name of a group, which for the sum may live in `buffer`. */
struct str group_name(const struct breakdown *b, const struct group *group,
                      struct quantity *buffer);

/* How many groups fit side by side for people. */
size_t breakdown_columns_that_fit(const struct report *report);
/* As text or Markdown. */
void breakdown_write_table(struct breakdown *b);
