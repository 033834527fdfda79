/*
 * A number that holds any sum of a profile's values exactly, and fractions too. A double is not
 * enough above 2^53, and no wider type exists on every system, so this is the sum of two doubles.
 * It has about 31 digits. All zeros is 0.
 */
#pragma once

#include "util/out.h"

typedef struct {
    double near; /* the nearest double, which is enough to test for 0 and to estimate with */
    double rest;
} amount;

static inline amount amount_real(double value)
{
    return (amount){value, 0};
}

/* The exact sum of two doubles, by Knuth's method. */
static inline amount amount_of_sum(double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    return (amount){sum, __builtin_isfinite(sum) ? (a - (sum - from_b)) + (b - from_b) : 0};
}

static inline amount amount_whole(int64_t value)
{
    if (likely(magnitude(value) >> 53 == 0))
        return amount_real((double)value);
    const int64_t low = value & UINT32_MAX;
    return amount_of_sum((double)(value - low), (double)low);
}

static inline amount amount_plus(amount a, amount b)
{
    const amount sum = amount_of_sum(a.near, b.near);
    const double rest = sum.rest + (a.rest + b.rest);
    return rest == 0 ? amount_real(sum.near) : amount_of_sum(sum.near, rest);
}

static inline amount amount_minus(amount a, amount b)
{
    return amount_plus(a, (amount){-b.near, -b.rest});
}

static inline amount amount_abs(amount a)
{
    return a.near < 0 ? (amount){-a.near, -a.rest} : a;
}

static inline int amount_compare(amount a, amount b)
{
    return a.near != b.near ? COMPARE(a.near, b.near) : COMPARE(a.rest, b.rest);
}

amount amount_times(amount a, amount b);
amount amount_over(amount a, amount b);

/* The nearest integer, with a half going away from 0. False if that is no int64_t above the least.
 */
MUST_CHECK bool amount_round(amount value, int64_t *rounded);
/* Whether it is such an integer, but for the rounding of a few operations. */
MUST_CHECK bool amount_is_whole(amount value, int64_t *whole);

/* Reads all of `text` as a decimal number, which may have a sign, a point and an exponent. */
MUST_CHECK bool amount_parse(struct str text, amount *value);
/* Writes a finite value with no exponent, at most `decimals` (0 to 9) places and no spare zeros. */
void out_amount(struct out *out, amount value, int decimals);
