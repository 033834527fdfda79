#include "compare/noise.h"

#include <math.h>

/* Fewer standard errors than this never reach FALSE_ALARM_RATE, so most rows need no more work. */
#define HOPELESS_SCORE 2.0
/* With more samples than this, the normal distribution is as good as the binomial. */
#define MANY_SAMPLES 1e6

enum { MAX_FRACTION_TERMS = 4000, BISECTIONS = 20 };

void estimate_add(struct estimate *estimate, struct reading reading)
{
    if (estimate->runs) {
        const double distance = amount_minus(reading.value, estimate_exact_mean(estimate)).near;
        estimate->squares += distance * distance * estimate->runs / (estimate->runs + 1);
    }
    estimate->sum = amount_plus(estimate->sum, reading.value);
    estimate->sampling += reading.variance;
    estimate->runs++;
}

void estimate_pad(struct estimate *estimate, uint32_t runs)
{
    if (estimate->runs >= runs)
        return;
    const double mean = estimate_mean(estimate);
    estimate->squares += mean * mean * estimate->runs * (runs - estimate->runs) / runs;
    estimate->runs = runs;
}

void estimate_join(struct estimate *estimate, const struct estimate *other)
{
    estimate->sum = amount_plus(estimate->sum, other->sum);
    estimate->squares += other->squares + 2 * sqrt(estimate->squares * other->squares);
    estimate->sampling += other->sampling;
    estimate->runs = other->runs;
}

static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

static double away_from_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

/* The regularized incomplete beta function, from its continued fraction by Lentz's method. */
static double incomplete_beta(double x, double a, double b)
{
    if (x <= 0 || x >= 1)
        return x >= 1;
    const bool mirrored = x > (a + 1) / (a + b + 2); /* the fraction converges on one side only */
    if (mirrored) {
        const double first = a;
        a = b, b = first, x = 1 - x;
    }
    double fraction = 1, upper = 1, lower = 0;
    for (int term = 1; term <= MAX_FRACTION_TERMS; term++) {
        const double m = term >> 1;
        const double numerator =
            x * (term & 1 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + term - 1) * (a + term));
        upper = away_from_zero(1 + numerator / upper);
        lower = 1 / away_from_zero(1 + numerator * lower);
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-12)
            break;
    }
    const double front =
        exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * log(x) + b * log1p(-x));
    return mirrored ? 1 - front / (a * fraction) : front / (a * fraction);
}

double binomial_tail(double hits, double misses, double chance)
{
    return hits > 0 ? incomplete_beta(chance, hits, misses + 1) : 1;
}

double student_tail(double t, double freedom)
{
    return incomplete_beta(freedom / (freedom + t * t), freedom / 2, 0.5) / 2;
}

static double sampling_variance_of_mean(const struct estimate *estimate)
{
    return estimate->sampling / estimate->runs / estimate->runs;
}

/* What one sample of this very number adds to a side's mean. */
static double grain_of(const struct contrast *c, int side)
{
    const struct estimate *own = &c->sides[side], *other = &c->sides[!side];
    if (own->sum.near != 0)
        return own->sampling / own->runs / fabs(own->sum.near);
    return other->sum.near != 0 && c->grains[!side] > 0
               ? grain_of(c, !side) * c->grains[side] / c->grains[!side]
               : c->grains[side];
}

/*
 * If nothing changed, each sample fell on one side or the other by the toss of a coin whose bias
 * the grains give. That test is exact however few the samples are.
 */
static double chance_from_sampling(const struct contrast *c, int larger, double score)
{
    const double grain = grain_of(c, larger), other_grain = grain_of(c, !larger);
    if (grain > 0 && other_grain > 0) {
        const double hits = estimate_mean(&c->sides[larger]) / grain,
                     misses = estimate_mean(&c->sides[!larger]) / other_grain;
        if (misses >= 0 && hits + misses < MANY_SAMPLES)
            return binomial_tail(hits, misses, other_grain / (grain + other_grain));
    }
    return erfc(score / M_SQRT2) / 2;
}

/*
 * Welch's test, but never bolder than Student's, which is exact for equal programs and also serves
 * a side that has one run.
 */
static double chance_from_spread(const struct contrast *c, double distance, double sampling)
{
    const struct estimate *old = &c->sides[OLD], *new = &c->sides[NEW];
    double freedom = old->runs + new->runs - 2;
    double variance = (old->squares + new->squares) / freedom * (1.0 / old->runs + 1.0 / new->runs);
    if (freedom < LEAST_FREEDOM)
        variance = fmax(variance, sampling);
    if (variance == 0)
        return 0;
    if (old->runs > 1 && new->runs > 1) {
        const double a = old->squares / (old->runs - 1) / old->runs,
                     b = new->squares / (new->runs - 1) / new->runs;
        variance = fmax(variance, a + b);
        if (a + b > 0)
            freedom = (a + b) * (a + b) / (a * a / (old->runs - 1) + b * b / (new->runs - 1));
        /* As far as the sides have equally many runs, unequal spreads hardly disturb Student. */
        freedom = fmax(freedom, 2.0 * (MIN(old->runs, new->runs) - 1));
    }
    return student_tail(distance / sqrt(variance), fmax(freedom, LEAST_FREEDOM));
}

void contrast_credit(struct contrast *c, double extra)
{
    const struct estimate *new = &c->sides[NEW];
    const uint32_t runs = c->sides[OLD].runs;
    const double share = new->sum.near != 0 ? extra / estimate_mean(new) : 0;
    const double spread = new->runs > 1 ? new->squares / (new->runs - 1) * share *share : 0;
    const double sampling = extra * runs * runs * grain_of(c, OLD);
    estimate_join(&c->sides[OLD], &(struct estimate){amount_real(extra * runs), spread * (runs - 1),
                                                     sampling, runs});
}

void contrast_scale_old(struct contrast *c, double factor)
{
    c->sides[OLD].sum = amount_times(c->sides[OLD].sum, amount_real(factor));
    c->sides[OLD].squares *= factor * factor;
    c->sides[OLD].sampling *= factor * factor;
    c->grains[OLD] *= factor;
}

bool contrast_is_beyond_noise(const struct contrast *c)
{
    const struct estimate *old = &c->sides[OLD], *new = &c->sides[NEW];
    const double growth = estimate_growth(c->sides).near;
    if (growth == 0)
        return false;
    const double variance = sampling_variance_of_mean(old) + sampling_variance_of_mean(new);
    if (variance > 0) {
        /* A side that saw nothing has no variance, so this score errs on the high side. */
        const double score = fabs(growth) / sqrt(variance);
        if (score < HOPELESS_SCORE ||
            chance_from_sampling(c, growth > 0 ? NEW : OLD, score) > c->risk)
            return false;
    }
    return old->runs + new->runs == 2 || chance_from_spread(c, fabs(growth), variance) <= c->risk;
}

bool contrast_could_detect(const struct contrast *c, double growth)
{
    struct contrast grown = *c;
    struct estimate *new = &grown.sides[NEW];
    new->sum = amount_times(amount_plus(estimate_exact_mean(&c->sides[OLD]), amount_real(growth)),
                            amount_real(new->runs));
    new->sampling = fabs(new->sum.near) * new->runs *grain_of(c, NEW);
    return contrast_is_beyond_noise(&grown);
}

double contrast_least_detectable(const struct contrast *c)
{
    double missed = 0, seen = 0x1p-40;
    while (!contrast_could_detect(c, seen)) {
        if (seen > 0x1p100)
            return INFINITY;
        missed = seen;
        seen *= 2;
    }
    for (int i = 0; i < BISECTIONS; i++) {
        const double middle = (missed + seen) / 2;
        *(contrast_could_detect(c, middle) ? &seen : &missed) = middle;
    }
    return seen;
}
