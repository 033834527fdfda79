#include "compare/pace.h"

#include <math.h>

#include "compare/benchmarks.h"
#include "compare/tally.h"
#include "util/task.h"

enum { REFINEMENTS = 5 };

/* A function with fewer samples than this on either side has no vote on the first guess. */
#define LEAST_VOTING_SAMPLES 5.0
/* A function is unchanged within so many standard errors of the ratio, plus this share of it. */
#define UNCHANGED_ERRORS 3.0
#define UNCHANGED_SHARE 0.03
/* Everything slowed alike only if less than this part of the vote says otherwise. */
#define DISSENT 0.2
/* Nor did it if all but the largest function fall short of that by so many standard errors. */
#define DISSENT_ERRORS 1.0

/* One benchmark in one run. */
struct piece {
    struct tally tally;
    string_id benchmark;
    int side;
    size_t run;
};

struct gauge {
    struct query query;
    struct row_set set;
    struct pool *benchmarks; /* NULL to take each run whole */
    VEC(struct piece) pieces;
    size_t runs[SIDES];
    bool follows_clock;
    int side; /* of the run at hand, which has this name: */
    const char *name;
};

static void gauge_deinit(struct gauge *g)
{
    vec_for_each (piece, &g->pieces)
        tally_deinit(&piece->tally);
    vec_deinit(&g->pieces);
    row_set_deinit(&g->set);
}

static bool take_part(void *context, string_id benchmark, const struct profile *part,
                      struct error *err)
{
    struct gauge *g = context;
    AUTO_MATCHED_RUN struct matched_run run;
    if (!matched_run_init(&run, &g->set, g->name, part, err))
        return false;
    vec_push(&g->pieces, (struct piece){.benchmark = benchmark, g->side, g->runs[g->side]});
    tally_init(&vec_last(&g->pieces).tally, &run);
    if (g->runs[g->side])
        tally_pack(&vec_last(&g->pieces).tally);
    g->follows_clock |= run.sampling.follows_clock;
    return true;
}

static bool take_run(void *taker, const char *name, struct profile *profile, struct error *err)
{
    struct gauge *g = taker;
    g->name = name;
    const bool ok = g->benchmarks ? benchmarks_visit(profile, g->benchmarks, take_part, g, err)
                                  : take_part(g, 0, profile, err);
    g->runs[g->side]++;
    return ok;
}

static bool gauge_init(struct gauge *g, struct run_supply supply, const struct query *query,
                       struct pool *benchmarks, struct error *err)
{
    *g = (struct gauge){.query.sample_index = query->sample_index, .benchmarks = benchmarks};
    row_set_init(&g->set, &g->query, true);
    for (g->side = NEW; g->side >= OLD; g->side--)
        if (!supply.visit(supply.context, g->side, take_run, g, err))
            return false;
    return true;
}

/* The flat cost of a function, or of several, as each side's mean. */
struct witness {
    double values[SIDES], variances[SIDES];
    bool is_unchanged;
};

static void witness_add(struct witness *sum, const struct witness *part)
{
    for (int side = 0; side < SIDES; side++) {
        sum->values[side] += part->values[side];
        sum->variances[side] += part->variances[side];
    }
}

static double ratio_of(const struct witness *w)
{
    return w->values[OLD] > 0 && w->values[NEW] > 0 ? w->values[NEW] / w->values[OLD] : 1;
}

/* Infinite if the value is exact. */
static double samples_of(const struct witness *w, int side)
{
    return w->values[side] > 0 ? w->values[side] * w->values[side] / w->variances[side] : 0;
}

/* What the functions of one benchmark say. */
struct testimony {
    struct witness *functions; /* by row */
    size_t count;
    struct witness all, unchanged;
    size_t unchanged_count; /* of those that both sides have */
};

static void testimony_deinit(struct testimony *t)
{
    free(t->functions);
}

static void testimony_init(struct testimony *t, const struct gauge *g, string_id benchmark)
{
    *t = (struct testimony){mem_zeroed(row_count(&g->set), sizeof *t->functions),
                            row_count(&g->set)};
    vec_for_each (piece, &g->pieces) {
        if (piece->benchmark != benchmark)
            continue;
        const amount scale =
            amount_real(tally_scale(&piece->tally, &g->set).near / (double)g->runs[piece->side]);
        AUTO_TALLY struct tally tally;
        tally_unpack(&tally, &piece->tally);
        vec_for_each (cell, &tally.cells) {
            const struct reading flat = tally_read(&tally, cell, MEASURE_FLAT, scale);
            t->functions[cell->row].values[piece->side] += flat.value.near;
            t->functions[cell->row].variances[piece->side] += flat.variance;
        }
    }
    for (size_t row = 0; row < t->count; row++)
        witness_add(&t->all, &t->functions[row]);
}

struct vote {
    double ratio, weight;
};

static int compare_votes(const void *left, const void *right, void *context)
{
    (void)context;
    return COMPARE(((const struct vote *)left)->ratio, ((const struct vote *)right)->ratio);
}

/*
 * The ratio of new to old that `quantile` of the vote stays below. A vote weighs the square root of
 * the function's share, so that many small functions outvote a large one that changed.
 */
static double first_guess(const struct testimony *t, double quantile)
{
    AUTO_VEC VEC(struct vote) votes = {0};
    double total = 0;
    for (const struct witness *w = t->functions; w < t->functions + t->count; w++) {
        if (fmin(samples_of(w, OLD), samples_of(w, NEW)) < LEAST_VOTING_SAMPLES)
            continue;
        const double share = fmin(fabs(w->values[OLD] / t->all.values[OLD]),
                                  fabs(w->values[NEW] / t->all.values[NEW]));
        vec_push(&votes, (struct vote){ratio_of(w), sqrt(share)});
        total += vec_last(&votes).weight;
    }
    vec_sort(&votes, compare_votes, NULL);
    double below = 0;
    vec_for_each (vote, &votes)
        if ((below += vote->weight) >= total * quantile)
            return vote->ratio;
    return ratio_of(&t->all);
}

/* Marks the functions that agree with the ratio, takes their ratio as the next, and so on. */
static void find_unchanged(struct testimony *t, double ratio)
{
    for (int round = 0; round < REFINEMENTS; round++) {
        t->unchanged = (struct witness){0};
        t->unchanged_count = 0;
        for (struct witness *w = t->functions; w < t->functions + t->count; w++) {
            const double expected = w->values[OLD] * ratio,
                         error = sqrt(w->variances[NEW] + w->variances[OLD] * ratio * ratio);
            w->is_unchanged = fabs(w->values[NEW] - expected) <=
                              UNCHANGED_ERRORS * error + UNCHANGED_SHARE * expected;
            if (w->is_unchanged)
                witness_add(&t->unchanged, w);
            t->unchanged_count += w->is_unchanged && w->values[OLD] > 0 && w->values[NEW] > 0;
        }
        ratio = ratio_of(&t->unchanged);
    }
}

static struct witness unchanged_but_largest(const struct testimony *t)
{
    const struct witness *largest = NULL;
    for (const struct witness *w = t->functions; w < t->functions + t->count; w++)
        if (w->is_unchanged && (!largest || w->values[OLD] > largest->values[OLD]))
            largest = w;
    struct witness rest = {0};
    for (const struct witness *w = t->functions; w < t->functions + t->count; w++)
        if (w->is_unchanged && w != largest)
            witness_add(&rest, w);
    return rest;
}

/*
 * A small function agrees with any ratio, so one large function may set it alone. Taken together,
 * the small ones can still show that they kept their pace.
 */
static bool rest_kept_pace(const struct testimony *t, double work)
{
    const struct witness rest = unchanged_but_largest(t);
    const double ratio = ratio_of(&t->unchanged);
    return ratio_of(&rest) < sqrt(ratio * work) &&
           rest.values[OLD] * ratio - rest.values[NEW] >
               DISSENT_ERRORS * sqrt(rest.variances[NEW] + rest.variances[OLD] * ratio * ratio);
}

bool slowdown_estimate(double *slowdown, struct run_supply supply, const struct query *query,
                       double work, struct error *err)
{
    CLEANUP(gauge_deinit) struct gauge g;
    if (!gauge_init(&g, supply, query, NULL, err))
        return false;
    CLEANUP(testimony_deinit) struct testimony t;
    testimony_init(&t, &g, 0);
    find_unchanged(&t, fmax(first_guess(&t, DISSENT), work));
    const struct witness *w = &t.unchanged;
    const bool slowed = w->values[NEW] - w->values[OLD] * work >
                        sqrt(w->variances[OLD] * work * work + w->variances[NEW]);
    *slowdown =
        slowed && t.unchanged_count > 1 && !rest_kept_pace(&t, work) ? ratio_of(w) / work : 1;
    return true;
}

/* No function can vouch for itself, so the estimate is only as good as those beside the largest. */
static double uncertainty_of(const struct testimony *t, size_t old_runs)
{
    const struct witness rest = unchanged_but_largest(t);
    return 1 / fmax(samples_of(&rest, OLD) / (double)old_runs, 1);
}

static void fill_work(struct workload *load, const struct gauge *g, double ratio)
{
    for (int side = 0; side < SIDES; side++) {
        load->work[side] = mem_alloc(g->runs[side], sizeof(double));
        for (size_t run = 0; run < g->runs[side]; run++)
            load->work[side][run] = side == NEW ? ratio : 1;
    }
}

/* Adds the benchmark's cost to `done`: on the new side as it is, on the old for each unit of work.
 */
static void estimate_load(struct workload *load, const struct gauge *g, string_id benchmark,
                          struct witness *done)
{
    CLEANUP(testimony_deinit) struct testimony t;
    testimony_init(&t, g, benchmark);
    find_unchanged(&t, first_guess(&t, 0.5));
    const double ratio = ratio_of(&t.unchanged);
    fill_work(load, g, ratio);
    if (t.unchanged.values[OLD] <= 0 || t.unchanged.values[NEW] <= 0) {
        /* A benchmark that has no allocations may well have run, but not one that took no time. */
        load->is_skipped = g->follows_clock && (t.all.values[OLD] == 0 || t.all.values[NEW] == 0);
        return;
    }
    load->uncertainty = uncertainty_of(&t, g->runs[OLD]);
    done->values[NEW] += t.all.values[NEW];
    done->values[OLD] += t.all.values[NEW] / ratio;
    vec_for_each (piece, &g->pieces) {
        if (piece->benchmark != benchmark)
            continue;
        double sum = 0;
        AUTO_TALLY struct tally tally;
        tally_unpack(&tally, &piece->tally);
        vec_for_each (cell, &tally.cells)
            sum += t.functions[cell->row].is_unchanged ? (double)cell->sums[MEASURE_FLAT] : 0;
        if (sum > 0)
            load->work[piece->side][piece->run] =
                sum * tally_scale(&piece->tally, &g->set).near / t.unchanged.values[OLD];
    }
}

bool work_estimate(struct work *work, struct run_supply supply, const struct query *query,
                   struct error *err)
{
    *work = (struct work){0};
    pool_init(&work->benchmarks);
    CLEANUP(gauge_deinit) struct gauge g;
    if (!gauge_init(&g, supply, query, &work->benchmarks, err))
        return false;
    memcpy(work->runs, g.runs, sizeof work->runs);
    const size_t count = pool_size(&work->benchmarks);
    memset(vec_extend(&work->loads, count), 0, count * sizeof *work->loads.items);
    struct workload *const loads = work->loads.items;
    struct witness done = {0};
    size_t skipped = 0;
    for (string_id benchmark = 1; benchmark < count; benchmark++) {
        estimate_load(&loads[benchmark], &g, benchmark, &done);
        skipped += loads[benchmark].is_skipped;
    }
    if (count > 1 && skipped == count - 1)
        return fail(err, "the sides have no benchmark in common, so their work cannot be compared");
    for (string_id benchmark = 1; benchmark < count; benchmark++)
        if (loads[benchmark].is_skipped)
            warning("skipped %.*s, which ran on one side only",
                    STR_ARG(pool_get(&work->benchmarks, benchmark)));
    /* What runs beside the benchmarks, such as the garbage collector, works for them all. */
    if (count > 1)
        fill_work(loads, &g, ratio_of(&done));
    else
        estimate_load(loads, &g, 0, &done);
    loads->is_skipped = false;
    work->ratio = ratio_of(&done);
    return true;
}

void work_deinit(struct work *work)
{
    vec_for_each (load, &work->loads)
        for (int side = 0; side < SIDES; side++)
            free(load->work[side]);
    vec_deinit(&work->loads);
    pool_deinit(&work->benchmarks);
}
