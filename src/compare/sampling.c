#include "compare/sampling.h"

#include <math.h>

#include "profile/units.h"

enum method {
    METHOD_EXACT,
    METHOD_PERIODIC, /* every sample adds `period` */
    METHOD_COUNTED,  /* column `counts` has `period` times the samples that make up a value */
    METHOD_THINNED,  /* one event in `period` was kept; `counts` estimates them all */
    METHOD_HEAP,     /* one byte in `period` was picked, and with it its object */
};

struct model {
    enum method method;
    double period;
    uint32_t counts, bytes; /* columns, or NO_INDEX */
};

static struct str unit_of(const struct profile *p, uint32_t column)
{
    return column < p->columns.len ? profile_string(p, p->columns.items[column].unit) : STR("?");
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
    const struct str type = profile_string(p, p->columns.items[column].type);
    return str_find(type, STR("sample")) || str_find(unit, STR("sample")) || str_is(type, "cpu") ||
           str_is(type, "wall") ||
           (column == 0 && is_in(profile_string(p, p->period_type.unit), DIMENSION_TIME));
}

/* Heap profiles give each number of objects just before their size. */
static struct model heap_model(const struct profile *p, uint32_t column, double period)
{
    if (period <= 1)
        return (struct model){METHOD_EXACT};
    if (is_in(unit_of(p, column), DIMENSION_MEMORY)) {
        if (is_count(unit_of(p, column - 1)))
            return (struct model){METHOD_HEAP, period, column - 1, column};
        return (struct model){METHOD_PERIODIC,
                              .period = period * unit_ratio(STR("bytes"), unit_of(p, column))};
    }
    if (is_in(unit_of(p, column + 1), DIMENSION_MEMORY))
        return (struct model){METHOD_HEAP, period, column, column + 1};
    return (struct model){METHOD_PERIODIC, .period = 1};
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

static struct model model_of(const struct profile *p, uint32_t column)
{
    const struct str unit = unit_of(p, column),
                     period_unit = profile_string(p, p->period_type.unit);
    const double period = (double)p->period;
    if (counts_samples(p, column))
        return (struct model){METHOD_PERIODIC, .period = 1};
    if (is_in(period_unit, DIMENSION_MEMORY) && !counts_samples(p, column - 1))
        return heap_model(p, column, period * unit_ratio(period_unit, STR("bytes")));
    /* The nearest count before the column, or else the last one after it. */
    const uint32_t width = (uint32_t)p->columns.len;
    const uint32_t reach = is_in(unit, DIMENSION_MEMORY) ? MIN(column, 1) : width - 1;
    for (uint32_t back = 1; back <= reach; back++)
        if (counts_samples(p, (column + width - back) % width))
            return (struct model){METHOD_COUNTED, events_sharing_count(p, column),
                                  .counts = (column + width - back) % width};
    if (is_in(unit, DIMENSION_TIME) && is_in(period_unit, DIMENSION_TIME) && period > 0)
        return (struct model){METHOD_PERIODIC, .period = period * unit_ratio(period_unit, unit)};
    if (period > 1 && is_count(unit_of(p, 0)) && is_count(period_unit))
        return (struct model){METHOD_THINNED, period, .counts = 0};
    if (period > 1 && str_equal(unit, period_unit))
        return (struct model){METHOD_PERIODIC, .period = period};
    return (struct model){METHOD_EXACT};
}

static double true_value(const struct profile *p, size_t sample, uint32_t column)
{
    return (double)magnitude(sample_values(p, sample)[column]) /
           (double)p->columns.items[column].denominator;
}

/* The variance of a sample's stored value, divided by that value. */
static double sample_grain(const struct view *view, const struct model *model, double byte_size,
                           size_t sample)
{
    const struct profile *p = &view->profile;
    const double count = true_value(p, sample, model->counts);
    const double each =
        (double)magnitude(sample_weight(view, sample).sum) / (count > 0 ? count : 1);
    if (model->method != METHOD_HEAP)
        return each * (model->period - (model->method == METHOD_THINNED));
    /* An object is picked with chance 1 - exp(-size / period), and stands for the inverse. */
    const double size = true_value(p, sample, model->bytes) * byte_size / (count > 0 ? count : 1);
    return each / expm1(fmax(size, 1) / model->period);
}

/* Sums the variances as stack_costs() sums values, by making them a profile's only column. */
static void spread_over_stacks(struct sampling_error *error, const struct view *view,
                               const double *variances, const struct stack_map *map,
                               size_t id_count)
{
    static const struct query plain;
    AUTO_VIEW struct view shadow = {.query = &plain};
    struct profile *p = &shadow.profile;
    profile_init_view(p, &view->profile);
    p->columns.len = 1;
    vec_deinit(&p->values);
    error->step = error->total * 0x1p-61;
    for (size_t i = 0; i < p->samples.len; i++)
        vec_push(&p->values, (int64_t)ceil(variances[i] / error->step));
    error->variances = stack_costs(&shadow, map, id_count);
}

void sampling_error_init(struct sampling_error *error, const struct view *view,
                         const struct stack_map *map, size_t id_count)
{
    const struct profile *p = &view->profile;
    const struct model model = model_of(p, view->column);
    *error = (struct sampling_error){0};
    if (model.method == METHOD_EXACT)
        return;
    const bool periodic = model.method == METHOD_PERIODIC;
    const double period = model.period * (double)view_column(view)->denominator;
    const double byte_size = unit_ratio(unit_of(p, model.bytes), STR("bytes"));
    AUTO_FREE double *variances = mem_alloc(p->samples.len, sizeof *variances);
    double sum = 0, least = INFINITY, most = 0;
    bool has_negatives = false;
    for (size_t i = 0; i < p->samples.len; i++) {
        const int64_t value = sample_weight(view, i).sum;
        const double grain = periodic || !value ? period : sample_grain(view, &model, byte_size, i);
        variances[i] = (double)magnitude(value) * grain;
        error->total += variances[i];
        sum += (double)magnitude(value);
        has_negatives |= value < 0;
        if (value)
            least = MIN(least, grain), most = MAX(most, grain);
    }
    /* Only the ratio of two sides' grains is used, and on the heap the periods alone decide it. */
    const bool uniform = model.method != METHOD_HEAP && least >= most && !has_negatives;
    error->grain = periodic || model.method == METHOD_HEAP ? period
                   : sum > 0                               ? error->total / sum
                                                           : 0;
    if (!uniform && error->total > 0x1p-900)
        spread_over_stacks(error, view, variances, map, id_count);
    else if (!uniform)
        error->variances = mem_zeroed(id_count, sizeof *error->variances);
}

void sampling_error_deinit(struct sampling_error *error)
{
    free(error->variances);
}
