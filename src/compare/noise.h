/* Whether two sets of runs differ by more than chance explains. docs/ci.md states the method. */
#pragma once

#include "profile/quantity.h"

enum { OLD, NEW, SIDES };

/* How often equal programs may show any growth beyond noise, in one family of tests. */
#define FALSE_ALARM_RATE 0.02
/* A row is a suspect if it would stand out at this many times the usual risk. */
#define SUSPECT_RISK 10
/*
 * Student's tails are so heavy below this that a second run would blind a test that one run passes.
 * So few runs get the sampling error as a floor under their spread, which thins the tails.
 */
#define LEAST_FREEDOM 4.0

/* What one run says about one number. */
struct reading {
    amount value;
    double variance; /* from sampling alone; 0 if the value is exact */
};

/* What the runs of one side say about one number. All zeros has no runs. */
struct estimate {
    amount sum;
    double squares;  /* of the runs' distances from their mean */
    double sampling; /* the sum of the runs' sampling variances */
    uint32_t runs;
};

void estimate_add(struct estimate *estimate, struct reading reading);
/* Adds runs of value 0 until there are `runs`. */
void estimate_pad(struct estimate *estimate, uint32_t runs);

/* Adds another number of the same runs, taken to rise and fall with it. `estimate` may be empty. */
void estimate_join(struct estimate *estimate, const struct estimate *other);

static inline amount estimate_exact_mean(const struct estimate *estimate)
{
    return estimate->runs > 1 ? amount_over(estimate->sum, amount_real(estimate->runs))
                              : estimate->sum;
}

static inline double estimate_mean(const struct estimate *estimate)
{
    return estimate->runs > 1 ? estimate->sum.near / estimate->runs : estimate->sum.near;
}

/* From the old side's mean to the new one's. */
static inline amount estimate_growth(const struct estimate sides[SIDES])
{
    return amount_minus(estimate_exact_mean(&sides[NEW]), estimate_exact_mean(&sides[OLD]));
}

/* One number on both sides, each of which has at least one run. */
struct contrast {
    struct estimate sides[SIDES];
    /* What one sample typically adds to each side's mean, or 0 if the side is exact. */
    double grains[SIDES];
    double risk; /* this test's part of FALSE_ALARM_RATE */
};

/* Raises the old mean by `extra`, which is sampled, and varies between runs, as the new one is. */
void contrast_credit(struct contrast *contrast, double extra);
/* Multiplies the old side's values. */
void contrast_scale_old(struct contrast *contrast, double factor);

bool contrast_is_beyond_noise(const struct contrast *contrast);
/* Whether it would be, had the old mean grown by `growth`. */
bool contrast_could_detect(const struct contrast *contrast, double growth);
/* The least growth that would be beyond noise; infinite if none would. */
double contrast_least_detectable(const struct contrast *contrast);

/* The chance of at least `hits` in `hits + misses` trials, which need not be whole numbers. */
double binomial_tail(double hits, double misses, double chance);
/* The chance that Student's t exceeds `t`, which is positive. */
double student_tail(double t, double freedom);
