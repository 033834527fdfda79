#include <math.h>

#include "profile/merge.h"
#include "profile/stretch.h"
#include "profile/units.h"

/* The scaled values of both profiles together stay below this. */
#define HEADROOM 0x1p61
/* A denominator that need not be exact gives this much precision, which is more than is printed. */
#define ENOUGH_DENOMINATOR (INT64_C(1) << 30)

struct column_sum {
    int64_t sum;
    double magnitudes;
};

static bool sum_column(const struct profile *profile, size_t column, struct column_sum *total)
{
    *total = (struct column_sum){0};
    for (size_t i = 0; i < profile->samples.len; i++) {
        const int64_t value = sample_values(profile, i)[column];
        total->magnitudes += fabs((double)value);
        if (__builtin_add_overflow(total->sum, value, &total->sum))
            return false;
    }
    return total->magnitudes < HEADROOM;
}

/*
 * Each value v becomes v * base_sum / own_sum, stored times some extra denominator. That is exact
 * if the denominator can be own_sum's share of the reduced fraction without overflow.
 */
static int64_t extra_denominator(struct column_sum own, struct column_sum base, int64_t existing)
{
    const double scaled = own.magnitudes * fabs((double)base.sum / (double)own.sum);
    const double most = HEADROOM / MAX(scaled + base.magnitudes, (double)existing);
    const int64_t own_size = (int64_t)magnitude(own.sum);
    const int64_t exact = own_size / common_divisor(own_size, (int64_t)magnitude(base.sum));
    if ((double)exact <= most)
        return exact;
    int64_t denominator = ENOUGH_DENOMINATOR;
    while (denominator && (double)denominator > most)
        denominator /= 2;
    return denominator;
}

static bool normalize_column(struct profile *profile, uint32_t index, const struct profile *base,
                             uint32_t base_index)
{
    const struct column *base_column = &base->columns.items[base_index];
    struct column_sum own, theirs;
    if (!sum_column(profile, index, &own) || !sum_column(base, base_index, &theirs))
        return false;
    if (!own.sum)
        own.sum = 1, theirs.sum = 0;
    const int64_t extra = extra_denominator(own, theirs, base_column->denominator);
    if (!extra)
        return false;

    struct column *column = &profile->columns.items[index];
    column->unit = pool_intern(&profile->strings, profile_string(base, base_column->unit));
    column->denominator = base_column->denominator * extra;
    /* What division leaves over goes to the next sample, so the sum comes out exact. */
    __int128_t carry = 0;
    const bool by_event = profile->events.len;
    for (size_t i = 0; i < (by_event ? profile->events.len : profile->samples.len); i++) {
        int64_t *value = &(by_event ? event_values : sample_values)(profile, i)[index];
        const __int128_t scaled = (__int128_t)*value * theirs.sum * extra + carry;
        *value = (int64_t)(scaled / own.sum);
        carry = scaled % own.sum;
    }
    if (by_event)
        profile_sum_events(profile);
    return true;
}

bool profile_normalize(struct profile *profile, const struct profile *base, struct error *err)
{
    vec_own(&profile->columns);
    vec_own(&profile->values);
    vec_own(&profile->event_values);
    for (uint32_t i = 0; i < profile->columns.len; i++) {
        const struct column *column = &profile->columns.items[i];
        const uint32_t match = profile_match_column(base, profile_string(profile, column->type));
        if (match == NO_INDEX ||
            unit_ratio(profile_string(profile, column->unit),
                       profile_string(base, base->columns.items[match].unit)) == 0)
            continue;
        if (!normalize_column(profile, i, base, match))
            return fail(err, "cannot normalize: " OVERFLOW_FAULT);
    }
    return true;
}
