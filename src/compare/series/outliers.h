/* The parts of a grid whose shares differ from the others'. docs/services.md states the method. */
#pragma once

#include "compare/series/grid.h"

struct outlier {
    uint32_t row; /* the one that differs most; NO_INDEX if the part is no outlier */
    /* That row's share, from 0 to 1, of the part; and its mean share of the ordinary parts. */
    double share, usual_share;
};

/* Means and differences have no shares, and of two parts that differ neither is the odd one. */
bool outliers_can_be_told(const struct grid *grid);
/* One for each part. The caller frees the array. */
struct outlier *outliers_find(const struct grid *grid);
