#include "compare/sampling.h"

#include <math.h>

#include "profile/units.h"

/* A divisor that so many different values share is no accident, whatever its size. */
enum { CONVINCING_VALUES = 16 };
#define CONVINCING_ODDS 1000.0
/* A step between times of no more than this is the resolution of a clock, not a sampler's tick. */
#define CLOCK_STEP_NANOS 1000.0

static struct str unit_of(const struct profile *p, uint32_t column)
{
    return column < p->columns.len ? profile_string(p, p->columns.items[column].unit) : STR("?");
}

static struct str type_of(const struct profile *p, uint32_t column)
{
    return column < p->columns.len ? column_type(p, column) : STR("?");
}

static bool is_in(struct str unit, enum dimension dimension)
{
    const struct unit *known = unit_find(unit);
    return known && known->dimension == dimension;
}

static bool is_count(struct str unit)
{
    return !unit.len || str_is(unit, "count") || str_starts_with(unit, STR("sample")) ||
           str_starts_with(unit, STR("object"));
}

static bool counts_samples(const struct profile *p, uint32_t column)
{
    const struct str unit = unit_of(p, column);
    if (!is_count(unit))
        return false;
    const struct str type = type_of(p, column);
    if (str_is(type, "contentions"))
        return false;
    return str_find(type, STR("sample")) || str_find(unit, STR("sample")) || str_is(type, "cpu") ||
           str_is(type, "wall") ||
           (column == 0 && is_in(profile_string(p, p->period_type.unit), DIMENSION_TIME));
}

/* Heap profiles give each number of objects just before their size. */
static struct sampling heap_model(const struct profile *p, uint32_t column, double period)
{
    if (period <= 1)
        return (struct sampling){METHOD_EXACT};
    if (is_in(unit_of(p, column), DIMENSION_MEMORY)) {
        if (is_count(unit_of(p, column - 1)))
            return (struct sampling){METHOD_HEAP, period, column - 1, column};
        return (struct sampling){METHOD_PERIODIC,
                                 .period = period * unit_ratio(STR("bytes"), unit_of(p, column))};
    }
    if (is_in(unit_of(p, column + 1), DIMENSION_MEMORY))
        return (struct sampling){METHOD_HEAP, period, column, column + 1};
    return (struct sampling){METHOD_PERIODIC, .period = 1};
}

/* perf counts the samples of all its events in one column. They are taken to be equally many. */
static double events_sharing_count(const struct profile *p, uint32_t column)
{
    if (!is_count(unit_of(p, column)))
        return 1;
    double events = 0;
    for (uint32_t other = 0; other < p->columns.len; other++)
        events += is_count(unit_of(p, other)) && !counts_samples(p, other);
    return events;
}

/* JFR has waits beside its samples, and keeps every one that lasts long enough. */
static bool is_wait_among_samples(const struct profile *p, uint32_t column)
{
    return (str_is(type_of(p, column), "contentions") || str_is(type_of(p, column), "delay")) &&
           is_in(profile_string(p, p->period_type.unit), DIMENSION_TIME);
}

/* A Go trace has a period for its `cpu`, and none for its waits. */
static bool has_period(const struct profile *p, uint32_t column)
{
    for (uint32_t other = 0; other < p->columns.len; other++)
        if (p->columns.items[other].type == p->period_type.type)
            return other == column && p->period > 0;
    return p->period > 0;
}

static struct sampling model_of(const struct profile *p, uint32_t column)
{
    const struct str unit = unit_of(p, column),
                     period_unit = profile_string(p, p->period_type.unit);
    const double period = (double)p->period;
    if (is_wait_among_samples(p, column))
        return (struct sampling){METHOD_EXACT};
    if (counts_samples(p, column))
        return (struct sampling){METHOD_PERIODIC, .period = 1};
    if (is_in(period_unit, DIMENSION_MEMORY) && !counts_samples(p, column - 1))
        return heap_model(p, column, period * unit_ratio(period_unit, STR("bytes")));
    /* The nearest count before the column, or else the last one after it. */
    const uint32_t width = (uint32_t)p->columns.len;
    const uint32_t reach = is_in(unit, DIMENSION_MEMORY) ? MIN(column, 1) : width - 1;
    for (uint32_t back = 1; back <= reach; back++)
        if (counts_samples(p, (column + width - back) % width))
            return (struct sampling){METHOD_COUNTED, events_sharing_count(p, column),
                                     .counts = (column + width - back) % width};
    if (is_in(unit, DIMENSION_TIME) && is_in(period_unit, DIMENSION_TIME))
        return has_period(p, column)
                   ? (struct sampling){METHOD_PERIODIC,
                                       .period = period * unit_ratio(period_unit, unit)}
                   : (struct sampling){METHOD_EXACT};
    if (period > 1 && is_count(unit_of(p, 0)) && is_count(period_unit))
        return (struct sampling){METHOD_THINNED, period, .counts = 0};
    if (period > 1 && str_equal(unit, period_unit))
        return (struct sampling){METHOD_PERIODIC, .period = period};
    return (struct sampling){METHOD_EXACT};
}

static double true_value(const struct profile *p, size_t sample, uint32_t column)
{
    return (double)magnitude(sample_values(p, sample)[column]) /
           (double)p->columns.items[column].denominator;
}

/* The greatest common divisor of a column's values, and how much that says. */
struct lattice {
    uint64_t step, least;
    size_t distinct; /* values, up to CONVINCING_VALUES */
};

static struct lattice lattice_of(const struct profile *p, uint32_t column)
{
    struct lattice lattice = {.least = UINT64_MAX};
    CLEANUP(key_set_deinit) struct key_set seen = {0};
    for (size_t i = 0; i < p->samples.len && lattice.step != 1; i++) {
        uint64_t value = magnitude(sample_values(p, i)[column]);
        if (!value)
            continue;
        lattice.least = MIN(lattice.least, value);
        if (seen.keys.len < CONVINCING_VALUES)
            key_set_add(&seen, value);
        while (lattice.step) {
            const uint64_t rest = value % lattice.step;
            value = lattice.step;
            lattice.step = rest;
        }
        lattice.step = value;
    }
    lattice.distinct = seen.keys.len;
    return lattice;
}

/*
 * Some headers are wrong: Pyroscope gives a period of a second to samples of 10 ms. Others are
 * silent: Go multiplies a mutex profile's counts by the rate, and then says that the period is 1.
 */
static struct sampling corrected(struct sampling model, const struct profile *p, uint32_t column)
{
    const bool is_time = is_in(unit_of(p, column), DIMENSION_TIME);
    if (p->period <= 1 && str_is(type_of(p, 0), "contentions")) {
        const struct lattice counts = lattice_of(p, 0);
        const double rate = (double)counts.step / (double)p->columns.items[0].denominator;
        if (rate > 1 && pow(rate, (double)counts.distinct - 1) >= CONVINCING_ODDS)
            return (struct sampling){METHOD_THINNED, rate, .counts = 0};
    } else if (is_time && (model.method == METHOD_PERIODIC || model.method == METHOD_EXACT)) {
        const struct lattice times = lattice_of(p, column);
        const double step = (double)times.step / (double)p->columns.items[column].denominator;
        const bool is_tick = times.step > 1 && times.step == times.least;
        const bool shows_period =
            times.distinct == CONVINCING_VALUES && !str_is(type_of(p, column), "time") &&
            step * unit_ratio(unit_of(p, column), STR("ns")) > CLOCK_STEP_NANOS;
        if (is_tick && (model.method == METHOD_EXACT ? shows_period : step < model.period))
            return (struct sampling){METHOD_PERIODIC, .period = step};
    }
    return model;
}

double sampling_grain(const struct sampling *s, const struct view *view, size_t sample)
{
    if (s->method == METHOD_EXACT || s->method == METHOD_PERIODIC)
        return s->grain;
    const struct profile *p = &view->profile;
    const double count = true_value(p, sample, s->counts);
    const double each =
        (double)magnitude(sample_weight(view, sample).sum) / (count > 0 ? count : 1);
    if (s->method != METHOD_HEAP)
        return each * (s->period - (s->method == METHOD_THINNED));
    /* An object is picked with chance 1 - exp(-size / period), and stands for the inverse. */
    const double size = true_value(p, sample, s->bytes) * s->byte_size / (count > 0 ? count : 1);
    return each / expm1(fmax(size, 1) / s->period);
}

static void measure_grain(struct sampling *s, const struct view *view)
{
    double variance = 0, sum = 0, least = INFINITY, most = 0;
    for (size_t i = 0; i < view->profile.samples.len; i++) {
        const double value = (double)magnitude(sample_weight(view, i).sum);
        if (value == 0)
            continue;
        const double grain = sampling_grain(s, view, i);
        variance += value * grain;
        sum += value;
        least = MIN(least, grain), most = MAX(most, grain);
    }
    s->grain = sum > 0 ? variance / sum : 0;
    s->is_uniform &= least >= most;
}

void sampling_init(struct sampling *s, const struct view *view, const struct profile *source)
{
    *s = corrected(model_of(source, view->column), source, view->column);
    s->follows_clock = (s->method == METHOD_PERIODIC || s->method == METHOD_COUNTED) &&
                       !is_in(unit_of(source, view->column), DIMENSION_MEMORY) &&
                       !is_in(profile_string(source, source->period_type.unit), DIMENSION_MEMORY);
    s->is_measured = (s->method == METHOD_EXACT || s->method == METHOD_THINNED) &&
                     (is_in(unit_of(source, view->column), DIMENSION_TIME) ||
                      is_wait_among_samples(source, view->column));
    s->byte_size = unit_ratio(unit_of(source, s->bytes), STR("bytes"));
    s->is_uniform = s->method == METHOD_EXACT || (s->method != METHOD_HEAP && !view->has_negatives);
    /* Only the ratio of two sides' grains is used, and on the heap the periods alone decide it. */
    s->grain = s->period * (double)view_column(view)->denominator;
    if (s->method == METHOD_COUNTED || s->method == METHOD_THINNED)
        measure_grain(s, view);
}
