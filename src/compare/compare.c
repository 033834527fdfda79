#include "compare/compare.h"

#include <math.h>

#include "compare/sampling.h"
#include "profile/units.h"
#include "util/os/parallel.h"

enum { FRAMES_PER_WORKER = 50000 };

/* Scaling rounds, so values that it brings this close together were equal. */
#define SCALING_PRECISION 1e-15L

/* What is known of a run only while the comparison is being made. */
struct run_work {
    bool ok;
    struct error error;
    struct cost *costs;
    struct sampling_error sampling;
};

struct run_pass {
    struct comparison *comparison;
    struct run_work *work;
};

static struct str column_type(const struct profile *profile, uint32_t column)
{
    return profile_string(profile, profile->columns.items[column].type);
}

static struct str view_unit(const struct view *view)
{
    return view_string(view, view_column(view)->unit);
}

/* The first run decides the sample type; the others may have it in any place. */
static bool choose_columns(struct comparison *c, struct error *err)
{
    const struct run_source *first = &c->runs.items[0].source;
    uint32_t chosen;
    if (!column_choose(first->profile, c->params.query->sample_index, &chosen, err))
        return fail_within(err, "%s", first->name);
    const struct str type = column_type(first->profile, chosen);
    vec_for_each (run, &c->runs) {
        const struct profile *p = run->source.profile;
        const bool in_place = chosen < p->columns.len && str_equal(column_type(p, chosen), type);
        const uint32_t column = in_place ? chosen : profile_find_column(p, type);
        if (column == NO_INDEX) {
            AUTO_FREE char *own = profile_describe_columns(p);
            return fail(err, "%s: no sample type '%.*s' to compare with that of %s; it has %s",
                        run->source.name, STR_ARG(type), first->name, own);
        }
        if (run->query.mean && !str_equal(column_type(p, 0), column_type(first->profile, 0)))
            return fail(err, "%s: mean divides by the first sample type, which differs in %s",
                        run->source.name, first->name);
        run->query.sample_index = mem_printf("%u", column);
    }
    return true;
}

unsigned comparison_workers(const struct comparison *c)
{
    size_t frames = 0;
    vec_for_each (run, &c->runs)
        frames += run->source.profile->frames.len;
    /* With fewer runs than cores, it is better that each run in turn has them all. */
    const unsigned workers = parallel_workers_for(frames, FRAMES_PER_WORKER);
    return workers <= c->runs.len ? workers : 1;
}

static void open_run(void *context, unsigned worker, size_t index, size_t end)
{
    (void)worker, (void)end;
    const struct run_pass *pass = context;
    struct compared_run *run = &pass->comparison->runs.items[index];
    struct run_work *work = &pass->work[index];
    work->ok = view_init(&run->view, run->source.profile, &run->query, &work->error);
    if (work->ok)
        nodes_init(&run->nodes, &run->view,
                   (struct node_shape){.granularity = run->query.granularity});
}

static void measure_run(void *context, unsigned worker, size_t index, size_t end)
{
    (void)worker, (void)end;
    const struct run_pass *pass = context;
    const struct compared_run *run = &pass->comparison->runs.items[index];
    struct run_work *work = &pass->work[index];
    work->costs = stack_costs(&run->view, &run->nodes.map, run->nodes.list.len);
    sampling_error_init(&work->sampling, &run->view, &run->nodes.map, run->nodes.list.len);
}

static bool choose_unit(struct comparison *c, struct error *err)
{
    const struct compared_run *finest = c->runs.items;
    vec_for_each (run, &c->runs) {
        const double ratio = unit_ratio(view_unit(&run->view), view_unit(&finest->view));
        if (ratio == 0)
            return fail(err, "%s: its unit '%.*s' cannot be compared with '%.*s' of %s",
                        run->source.name, STR_ARG(view_unit(&run->view)),
                        STR_ARG(view_unit(&finest->view)), finest->source.name);
        finest = ratio < 1 ? run : finest;
    }
    c->view = &finest->view;
    return true;
}

/* The sum of a run's column in `profile`, which is its source or its view. */
static struct weight sum_of(const struct compared_run *run, const struct profile *profile)
{
    struct weight sum = {0};
    for (size_t i = 0; i < profile->samples.len; i++) {
        const int64_t *values = sample_values(profile, i);
        weight_add(&sum, (struct weight){values[run->view.column], run->query.mean ? *values : 0});
    }
    return sum;
}

/* From the sum of a weight to the comparison's value. */
static amount scale_of(const struct compared_run *run, struct weight weight)
{
    return weight.count ? run->scale * run->view.profile.columns.items[0].denominator / weight.count
                        : run->scale;
}

static amount unfiltered_total(const struct compared_run *run)
{
    const struct weight sum = sum_of(run, run->source.profile);
    return sum.sum * scale_of(run, sum);
}

/* Brings every run to the old side's mean, which also cancels a machine's changes of speed. */
static bool normalize_runs(struct comparison *c, struct error *err)
{
    struct estimate old = {0};
    vec_for_each (run, &c->runs)
        if (run->source.side == OLD)
            estimate_add(&old, unfiltered_total(run), 0);
    vec_for_each (run, &c->runs) {
        const amount total = unfiltered_total(run);
        if (total <= 0)
            return fail(err, "%s: cannot normalize, because its total is %s", run->source.name,
                        total == 0 ? "0" : "negative");
        run->scale *= estimate_mean(&old) / total;
    }
    return true;
}

static bool scale_runs(struct comparison *c, struct error *err)
{
    vec_for_each (run, &c->runs) {
        const int64_t duration = run->source.profile->duration_nanos;
        if (c->params.per_second && duration <= 0)
            return fail(err, "%s: per_second needs a duration, and the profile has none",
                        run->source.name);
        run->scale = (amount)unit_ratio(view_unit(&run->view), view_unit(c->view)) /
                     view_column(&run->view)->denominator / c->params.divide_by;
        if (c->params.per_second)
            run->scale *= 1e9L / duration;
    }
    return !c->params.normalize || normalize_runs(c, err);
}

static void observe(struct change *change, const struct compared_run *run, struct weight weight,
                    double variance)
{
    if (!weight.sum && !weight.count && variance == 0)
        return;
    const amount scale = scale_of(run, weight);
    estimate_add(&change->sides[run->source.side], weight.sum * scale,
                 variance * (double)(scale * scale));
}

static void add_run(struct comparison *c, const struct compared_run *run,
                    const struct run_work *work)
{
    const int which = run->source.side;
    const struct weight total = sum_of(run, &run->view.profile);
    observe(&c->total, run, total, work->sampling.total);
    for (uint32_t node = 0; node < run->nodes.list.len; node++) {
        const struct cost *cost = &work->costs[node];
        struct compared_row *row = &c->rows.items[run->rows[node]];
        row->present[which] |= cost->cum.sum || cost->flat.sum;
        observe(&row->changes[MEASURE_FLAT], run, cost->flat,
                sampling_variance(&work->sampling, node, false, cost->flat.sum));
        observe(&row->changes[MEASURE_CUM], run, cost->cum,
                sampling_variance(&work->sampling, node, true, cost->cum.sum));
    }
    struct compared_side *side = &c->sides[which];
    side->whole += (double)(run->view.total * run->scale) / side->runs;
    side->grain += work->sampling.grain * (double)run->scale / side->runs / side->runs;
}

static void describe_sides(struct comparison *c)
{
    bool undated[SIDES] = {0};
    vec_for_each (run, &c->runs) {
        struct compared_side *side = &c->sides[run->source.side];
        side->name = side->name ? side->name : run->source.name;
        side->runs++;
        side->duration_nanos += (double)run->source.profile->duration_nanos;
        undated[run->source.side] |= run->source.profile->duration_nanos <= 0;
    }
    for (int i = 0; i < SIDES; i++)
        c->sides[i].duration_nanos =
            undated[i] ? 0 : c->sides[i].duration_nanos / (double)c->sides[i].runs;
}

/* A run that lacks a row counts as 0, except that it has no mean to give. */
static void complete(const struct comparison *c, struct change *change, bool scaled)
{
    for (int side = 0; side < SIDES; side++)
        estimate_pad(&change->sides[side], c->params.query->mean ? 1 : c->sides[side].runs);
    if (scaled && fabsl(change_growth(change)) <= change_size(change) * SCALING_PRECISION)
        change->sides[NEW] = change->sides[OLD];
}

static struct contrast contrast_of(const struct comparison *c, const struct change *change,
                                   double share)
{
    return (struct contrast){{change->sides[OLD], change->sides[NEW]},
                             {c->sides[OLD].grain, c->sides[NEW].grain},
                             FALSE_ALARM_RATE * share};
}

/*
 * Bonferroni's correction with weights: the rows divide the risk by their size. The size of both
 * sides together says nothing about their difference, and a long tail of tiny rows takes little.
 */
struct contrast comparison_contrast(const struct comparison *c, uint32_t row, enum measure measure)
{
    const struct change *change = compared_change(c, row, measure);
    const double size = change_size(change);
    return contrast_of(c, change, size > 0 ? size / c->sizes[measure] : 1.0 / (double)c->rows.len);
}

struct contrast comparison_total_contrast(const struct comparison *c)
{
    return contrast_of(c, &c->total, 1);
}

static void judge(struct comparison *c)
{
    bool scaled = c->params.query->mean;
    vec_for_each (run, &c->runs)
        scaled |= run->scale != floorl(run->scale);
    complete(c, &c->total, scaled);
    const struct contrast total = comparison_total_contrast(c);
    c->total.beyond_noise = contrast_is_beyond_noise(&total);
    vec_for_each (row, &c->rows) {
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            complete(c, &row->changes[measure], scaled);
            c->sizes[measure] += change_size(&row->changes[measure]);
        }
    }
    for (uint32_t row = 0; row < c->rows.len; row++) {
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            const struct contrast contrast = comparison_contrast(c, row, measure);
            c->rows.items[row].changes[measure].beyond_noise = contrast_is_beyond_noise(&contrast);
        }
    }
}

bool comparison_init(struct comparison *c, const struct run_source *sources, size_t count,
                     struct compare_params params, struct error *err)
{
    *c = (struct comparison){.params = params};
    if (params.per_second && params.query->mean)
        return fail(err, "per_second and mean conflict; choose one");
    struct query query = *params.query;
    query.sample_index = NULL;
    for (int side = NEW; side >= OLD; side--)
        for (size_t i = 0; i < count; i++)
            if (sources[i].side == side)
                vec_push(&c->runs, (struct compared_run){.source = sources[i], .query = query});
    if (!choose_columns(c, err))
        return false;

    AUTO_FREE struct run_work *work = mem_zeroed(count, sizeof *work);
    struct run_pass pass = {c, work};
    parallel_for(count, 1, comparison_workers(c), open_run, &pass);
    for (size_t i = 0; i < count; i++)
        if (!work[i].ok)
            return fail(err, "%s: %s", c->runs.items[i].source.name, work[i].error.message);
    if (!choose_unit(c, err) || !scale_runs(c, err))
        return false;
    describe_sides(c);
    comparison_match_rows(c);
    parallel_for(count, 1, comparison_workers(c), measure_run, &pass);
    for (size_t i = 0; i < count; i++) {
        add_run(c, &c->runs.items[i], &work[i]);
        free(work[i].costs);
        sampling_error_deinit(&work[i].sampling);
    }
    judge(c);
    return true;
}

void comparison_deinit(struct comparison *c)
{
    pool_deinit(&c->strings);
    vec_for_each (run, &c->runs) {
        nodes_deinit(&run->nodes);
        view_deinit(&run->view);
        free(run->query.sample_index);
        free(run->rows);
    }
    vec_deinit(&c->runs);
    vec_deinit(&c->rows);
}

bool comparison_is_small(const struct comparison *c, const struct change *change)
{
    for (int side = 0; side < SIDES; side++) {
        const double value = fabs((double)change_value(change, side));
        if (value != 0 && value >= c->sides[side].whole * c->params.node_fraction)
            return false;
    }
    return true;
}

int comparison_order(const struct comparison *c, uint32_t a, uint32_t b)
{
    const int order = str_compare(compared_label(c, a), compared_label(c, b));
    return order ? order : COMPARE(a, b);
}
