#include "compare/series/trend.h"

#include <math.h>

#include "util/task.h"

enum { LEAST_POINTS = 3 };
/* Past this, it is more likely that the trend is curved than that the noise has a memory. */
#define MOST_CORRELATION 0.8

static int compare_parts(const void *left, const void *right, void *context)
{
    const struct trend *t = context;
    const uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    const struct grid_part *parts = t->reader.grid->parts.items, *a = &parts[first],
                           *b = &parts[second];
    int order = t->is_timed ? COMPARE(a->time_nanos, b->time_nanos) : 0;
    if (!order)
        order = compare_naturally(a->name, b->name);
    return order ? order : COMPARE(first, second);
}

static const struct grid_part *part_at(const struct trend *t, size_t point)
{
    return &t->reader.grid->parts.items[t->order[point]];
}

static void order_points(struct trend *t)
{
    const struct grid *grid = t->reader.grid;
    t->is_timed = true;
    for (uint32_t i = 0; i < t->count; i++) {
        t->order[i] = i;
        t->is_timed &= grid->is_sliced || grid->parts.items[i].time_nanos;
    }
    if (!grid->is_sliced)
        sort_stable(t->order, t->count, sizeof *t->order, compare_parts, t);
    for (size_t i = 0; i < t->count; i++) {
        t->times[i] =
            (double)((__int128_t)part_at(t, i)->time_nanos - part_at(t, 0)->time_nanos) / 1e9;
        t->is_timed &= !i || t->times[i] > t->times[i - 1];
    }
    for (size_t i = 0; !t->is_timed && i < t->count; i++)
        t->times[i] = (double)i;
}

/*
 * A counter's total falls only when its process restarts. One that falls often is no counter, but
 * a series of separate runs, such as those of a benchmark.
 */
static bool find_restarts(struct trend *t)
{
    size_t restarts = 0;
    grid_read(&t->reader, TOTAL_ROW);
    for (size_t i = 1; i < t->count; i++)
        restarts += t->restarts[i] = amount_compare(trend_value(t, i), trend_value(t, i - 1)) < 0;
    return restarts <= (t->count - 1) / 4;
}

static enum trend_basis choose_basis(struct trend *t)
{
    const struct grid *grid = t->reader.grid;
    const struct str type = view_string(&grid->set.view, view_column(&grid->set.view)->type);
    if (grid->is_sliced || t->reader.counts || str_starts_with(type, STR("inuse_")) ||
        str_starts_with(type, STR("goroutine")))
        return BASIS_VALUE;
    size_t lasting = 0;
    vec_for_each (part, &grid->parts)
        lasting += part->duration_nanos > 0;
    if (lasting)
        return lasting == t->count ? BASIS_PER_SECOND : BASIS_VALUE;
    const bool may_count = str_starts_with(type, STR("alloc_")) || str_is(type, "contentions") ||
                           str_is(type, "delay");
    return may_count && find_restarts(t) ? BASIS_INCREASE : BASIS_VALUE;
}

/* What a part's value is multiplied by, so that all are as if they had lasted as the last did. */
static double duration_factor(const struct trend *t, size_t point)
{
    return (double)part_at(t, t->count - 1)->duration_nanos /
           (double)part_at(t, point)->duration_nanos;
}

void trend_read(struct trend *t, uint32_t row)
{
    grid_read(&t->reader, row);
    for (size_t i = 0; i < t->series_count; i++) {
        double value = trend_value(t, i).near;
        if (t->basis == BASIS_PER_SECOND)
            value *= duration_factor(t, i);
        else if (t->basis == BASIS_INCREASE)
            value = (trend_value(t, i + 1).near - (t->restarts[i + 1] ? 0 : value)) /
                    (t->times[i + 1] - t->times[i]);
        t->series[i] = value;
    }
}

bool trend_is_too_short(const struct trend *t)
{
    return t->series_count < LEAST_POINTS;
}

struct points {
    const double *x, *y;
    size_t count;
};

/* The straight line of least squares. */
struct fit {
    double mean_x, mean_y, slope;
    double x_squares, y_squares; /* of the distances from the means */
    double residual;             /* the part of `y_squares` that the line leaves */
};

static struct fit fit_line(struct points p)
{
    struct fit f = {0};
    for (size_t i = 0; i < p.count; i++)
        f.mean_x += p.x[i], f.mean_y += p.y[i];
    f.mean_x /= (double)p.count, f.mean_y /= (double)p.count;
    double products = 0;
    for (size_t i = 0; i < p.count; i++) {
        const double x = p.x[i] - f.mean_x, y = p.y[i] - f.mean_y;
        f.x_squares += x * x, f.y_squares += y * y, products += x * y;
    }
    f.slope = f.x_squares > 0 ? products / f.x_squares : 0;
    f.residual = fmax(f.y_squares - f.slope * products, 0);
    return f;
}

/* How many neighbouring points are worth one independent one, as in a slow sawtooth. */
static double persistence(struct points p, const struct fit *f)
{
    double products = 0, previous = 0;
    for (size_t i = 0; i < p.count; i++) {
        const double error = p.y[i] - f->mean_y - f->slope * (p.x[i] - f->mean_x);
        products += error * previous;
        previous = error;
    }
    const double correlation =
        f->residual > 0 ? fmin(fmax(products / f->residual, 0), MOST_CORRELATION) : 0;
    return (1 + correlation) / (1 - correlation);
}

/* The chance that shuffled points would never turn back, if these never do; or else 1. */
static double chance_of_order(struct points p, double direction)
{
    double chance = 1, equals = 1;
    for (size_t i = 1; i < p.count; i++) {
        if ((p.y[i] - p.y[i - 1]) * direction < 0)
            return 1;
        equals = p.y[i] == p.y[i - 1] ? equals + 1 : 1;
        chance *= equals / (double)(i + 1);
    }
    return chance;
}

/* The variance that a point would have with no trend, by its cause. */
struct blur {
    double sampling, rounding, scatter;
    double whole_samples; /* a value is a whole number of samples, so an exact fit is partly luck */
};

/* A line or a step that has been fitted to the points. */
struct model {
    double explained, residual; /* parts of their squares */
    double chance_of_order;
};

static bool is_beyond_sampling(struct model fit, size_t count, struct blur blur, double risk)
{
    /* One goroutine more or less is no trend, however neatly it falls. */
    return fit.explained > 4 * blur.rounding * (double)count &&
           (blur.sampling <= 0 || erfc(sqrt(fit.explained / blur.sampling / 2)) / 2 <= risk);
}

/* As in a comparison, it must stand out both from sampling and from the points' own spread. */
static bool is_beyond_noise(struct model fit, size_t count, struct blur blur, double risk)
{
    if (!is_beyond_sampling(fit, count, blur, risk))
        return false;
    const double freedom = (double)count - 2,
                 variance = fmax(fit.residual / freedom, fmax(blur.rounding, blur.whole_samples));
    double chance = student_tail(sqrt(fit.explained / variance), freedom);
    if (freedom < LEAST_FREEDOM && blur.sampling > 0) {
        const double floored = fmax(variance, blur.sampling + blur.scatter);
        chance = fmin(chance, student_tail(sqrt(fit.explained / floored), LEAST_FREEDOM));
    }
    return fmin(chance, fit.chance_of_order) <= risk;
}

/* Too few points to prove a trend may still have doubled or halved without turning back. */
static bool is_suspect(struct points p, struct model line, struct blur blur, double risk)
{
    const double first = fabs(p.y[0]), middle = fabs(p.y[p.count / 2]),
                 last = fabs(p.y[p.count - 1]);
    return line.chance_of_order < 1 && first != middle && middle != last &&
           fmax(first, last) >= 2 * fmin(first, last) &&
           is_beyond_sampling(line, p.count, blur, risk * SUSPECT_RISK);
}

/* The best two levels with one step between them, each of at least `least` points. */
static struct model fit_step(struct points p, const struct fit *f, size_t least)
{
    double before = 0, best = 0;
    for (size_t i = 1; i + least <= p.count; i++) {
        before += p.y[i - 1] - f->mean_y;
        if (i >= least)
            best = fmax(best, before * before * (double)p.count / (double)(i * (p.count - i)));
    }
    return (struct model){best, fmax(f->y_squares - best, 0), 1};
}

static enum trend_verdict verdict_of(struct points p, const struct fit *f, struct blur blur,
                                     double risk)
{
    const double memory = persistence(p, f);
    const struct model line = {f->y_squares - f->residual, f->residual * memory,
                               chance_of_order(p, f->slope)};
    if (is_beyond_noise(line, p.count, blur, risk)) {
        const size_t half = p.count / 2;
        const struct fit late = fit_line((struct points){p.x + half, p.y + half, p.count - half});
        if (late.slope / f->slope >= 0.25 && fit_step(p, f, 1).residual >= f->residual / 2)
            return f->slope > 0 ? TREND_GROWS : TREND_SHRINKS;
        return f->slope > 0 ? TREND_ROSE : TREND_FELL;
    }
    struct model step = fit_step(p, f, LEAST_POINTS);
    step.residual *= memory;
    if (is_beyond_noise(step, p.count, blur, risk / (double)p.count / 4))
        return f->slope > 0 ? TREND_ROSE : TREND_FELL;
    if (is_suspect(p, line, blur, risk))
        return TREND_UNSURE;
    const double variance = f->y_squares / (double)(p.count - 1);
    return variance > 4 * (blur.sampling + blur.rounding) && sqrt(variance) > fabs(f->mean_y) / 20
               ? TREND_VARIES
               : TREND_STEADY;
}

static struct points points_at_hand(const struct trend *t)
{
    return (struct points){t->times + (t->basis == BASIS_INCREASE), t->series, t->series_count};
}

static struct blur blur_at_hand(const struct trend *t, double mean)
{
    /* What takes a value to the terms of the series. */
    const double factor =
        t->basis == BASIS_INCREASE ? (double)t->series_count / t->times[t->count - 1] : 1;
    return (struct blur){fabs(mean) * t->reader.grain * factor,
                         pow(t->reader.scales[0].near * factor, 2) / 4, t->scatter * mean * mean,
                         pow(t->reader.grain * factor, 2) / 12};
}

static void measure_scatter(struct trend *t)
{
    const double freedom = (double)t->series_count - 2;
    if (freedom < 1 || freedom >= LEAST_FREEDOM)
        return;
    AUTO_VEC index_vec rows = {0};
    AUTO_VEC VEC(double) excesses = {0};
    grid_large_rows(t->reader.grid, &rows);
    vec_for_each (row, &rows) {
        trend_read(t, *row);
        const struct fit f = fit_line(points_at_hand(t));
        /* The median of a variance's estimates falls short of it by this much. */
        const double variance = f.residual / freedom / pow(1 - 2 / (9 * freedom), 3);
        if (f.mean_y != 0)
            vec_push(&excesses, (variance - blur_at_hand(t, f.mean_y).sampling) / pow(f.mean_y, 2));
    }
    t->scatter = fmax(median_of(excesses.items, excesses.len), 0);
}

static struct trend_row judge_row(struct trend *t, uint32_t row)
{
    trend_read(t, row);
    const struct points p = points_at_hand(t);
    struct trend_row judged = {row, TREND_UNSURE};
    if (!p.count) {
        judged.peak = fabs(trend_value(t, 0).near);
        return judged;
    }
    const struct fit f = fit_line(p);
    judged.rise = f.slope * (p.x[p.count - 1] - p.x[0]);
    judged.rate = t->basis == BASIS_INCREASE ? 0 : f.slope;
    for (size_t i = 0; i < p.count; i++) {
        judged.peak = MAX(judged.peak, fabs(p.y[i]));
        if (t->basis == BASIS_INCREASE)
            judged.rate += p.y[i] * (t->times[i + 1] - t->times[i]) / t->times[p.count];
    }
    if (!trend_is_too_short(t))
        judged.verdict =
            verdict_of(p, &f, blur_at_hand(t, f.mean_y), grid_risk(t->reader.grid, row) / 2);
    return judged;
}

void trend_init(struct trend *t, const struct grid *grid)
{
    const size_t count = grid->parts.len;
    *t = (struct trend){.count = count,
                        .order = mem_alloc(count, sizeof *t->order),
                        .times = mem_alloc(count, sizeof *t->times),
                        .restarts = mem_zeroed(count, sizeof *t->restarts),
                        .series = mem_alloc(count, sizeof *t->series)};
    grid_reader_init(&t->reader, grid);
    order_points(t);
    t->basis = choose_basis(t);
    t->series_count = count - (t->basis == BASIS_INCREASE);
    measure_scatter(t);
    t->total = judge_row(t, TOTAL_ROW);
    for (uint32_t row = 0; row < grid->rows.len && (row % 256 || !task_cancelled()); row++)
        if (grid->rows.items[row].size > 0)
            vec_push(&t->rows, judge_row(t, row));
}

void trend_deinit(struct trend *t)
{
    grid_reader_deinit(&t->reader);
    free(t->order);
    free(t->times);
    free(t->restarts);
    free(t->series);
    vec_deinit(&t->rows);
}
