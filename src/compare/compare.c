#include "compare/compare.h"

#include <math.h>

#include "compare/sides.h"

/* Scaling rounds, so values that it brings this close together were equal. */
#define SCALING_PRECISION 1e-15

/* The risk for a row whose share of the total has grown beyond noise. */
#define CONFIRMING_RISK 0.05
/* How often equal programs may seem to have gained, which only costs some sensitivity. */
#define GAIN_RISK 0.05

static amount unfiltered_total(const struct compared_run *run)
{
    struct tally unfiltered = run->parts.items->tally;
    unfiltered.total = run->unfiltered;
    return tally_read_total(&unfiltered, run->scale).value;
}

/* Brings every run to the old side's mean, which also cancels a machine's changes of speed. */
static bool normalize_runs(struct comparison *c, struct error *err)
{
    amount old = {0};
    vec_for_each (run, &c->sides[OLD].runs)
        old = amount_plus(old, unfiltered_total(run));
    old = amount_over(old, amount_real((double)c->sides[OLD].runs.len));
    for (int side = NEW; side >= OLD; side--) {
        vec_for_each (run, &c->sides[side].runs) {
            const amount total = unfiltered_total(run);
            if (total.near <= 0)
                return fail(err, "%s: cannot normalize, because its total is %s", run->name,
                            total.near == 0 ? "0" : "negative");
            run->scale = amount_times(run->scale, amount_over(old, total));
        }
    }
    return true;
}

static bool scale_runs(struct comparison *c, struct error *err)
{
    for (int side = NEW; side >= OLD; side--) {
        vec_for_each (run, &c->sides[side].runs) {
            if (c->params.per_second && run->duration_nanos <= 0)
                return fail(err, "%s: per_second needs a duration, and the profile has none",
                            run->name);
            run->scale = amount_over(tally_scale(&run->parts.items->tally, &c->set),
                                     amount_real(c->params.divide_by));
            if (c->params.per_second)
                run->scale = amount_over(amount_times(run->scale, amount_real(1e9)),
                                         amount_whole(run->duration_nanos));
        }
    }
    return !c->params.normalize || normalize_runs(c, err);
}

static void observe(struct estimate *estimate, struct reading reading)
{
    if (reading.value.near != 0 || reading.variance != 0)
        estimate_add(estimate, reading);
}

/* The work's own error counts on the old side, which is what the new one is expected to be. */
static struct reading per_work(struct reading reading, const struct run_part *part, int side)
{
    if (side == OLD)
        reading.variance += reading.value.near * reading.value.near * part->uncertainty;
    return reading;
}

static void reading_add(struct reading *sum, struct reading part)
{
    sum->value = amount_plus(sum->value, part.value);
    sum->variance += part.variance;
}

/* A run's parts, added up. It is all zeros between runs. */
struct run_sums {
    struct row_sums {
        struct reading readings[MEASURES];
        bool is_touched;
    } * rows;
    index_vec touched;
};

static void add_to_rows(struct compared_row *rows, const struct compared_run *run, int side,
                        double factor, struct run_sums *sums)
{
    vec_for_each (part, &run->parts) {
        const amount scale =
            amount_over(amount_times(run->scale, amount_real(factor)), amount_real(part->work));
        AUTO_TALLY struct tally tally;
        tally_unpack(&tally, &part->tally);
        vec_for_each (cell, &tally.cells) {
            struct row_sums *sum = &sums->rows[cell->row];
            if (!sum->is_touched)
                vec_push(&sums->touched, cell->row);
            sum->is_touched = true;
            rows[cell->row].present[side] |= cell->sums[MEASURE_CUM] || cell->sums[MEASURE_FLAT];
            for (enum measure measure = 0; measure < MEASURES; measure++)
                reading_add(&sum->readings[measure],
                            per_work(tally_read(&tally, cell, measure, scale), part, side));
        }
    }
    vec_for_each (row, &sums->touched) {
        for (enum measure measure = 0; measure < MEASURES; measure++)
            observe(&rows[*row].changes[measure].sides[side], sums->rows[*row].readings[measure]);
        sums->rows[*row] = (struct row_sums){0};
    }
    sums->touched.len = 0;
}

static double whole_of(const struct compared_run *run)
{
    double whole = 0;
    vec_for_each (part, &run->parts)
        whole += (double)part->whole * run->scale.near / part->work;
    return whole;
}

static void describe_side(struct comparison *c, int which)
{
    struct compared_side *side = &c->sides[which];
    const double runs = (double)side->runs.len;
    bool undated = false;
    vec_for_each (run, &side->runs) {
        struct reading total = {0};
        double grain = 0;
        vec_for_each (part, &run->parts) {
            const amount scale = amount_over(run->scale, amount_real(part->work));
            reading_add(&total, per_work(tally_read_total(&part->tally, scale), part, which));
            grain = fmax(grain, part->tally.grain * scale.near);
        }
        observe(&c->total.sides[which], total);
        side->whole += whole_of(run) / runs;
        side->grain += grain / runs / runs;
        side->duration_nanos += (double)run->duration_nanos;
        undated |= run->duration_nanos <= 0;
    }
    side->duration_nanos = undated ? 0 : side->duration_nanos / runs;
}

/* Where something got much faster, the shares of all the rest grow, and so say nothing. */
static bool may_have_gained(const struct comparison *c)
{
    struct contrast wholes = {.risk = GAIN_RISK};
    for (int side = 0; side < SIDES; side++)
        vec_for_each (run, &c->sides[side].runs)
            estimate_add(&wholes.sides[side], (struct reading){amount_real(whole_of(run))});
    return c->sides[NEW].whole < c->sides[OLD].whole && contrast_is_beyond_noise(&wholes);
}

static void add_sides(struct comparison *c)
{
    struct run_sums sums = {mem_zeroed(c->rows.len, sizeof *sums.rows)};
    for (int side = 0; side < SIDES; side++)
        describe_side(c, side);
    if (comparison_feels_machine(c) && compared_run_count(c) > SIDES && !may_have_gained(c))
        c->shares = mem_zeroed(c->rows.len, sizeof *c->shares);
    for (int side = 0; side < SIDES; side++) {
        vec_for_each (run, &c->sides[side].runs) {
            add_to_rows(c->rows.items, run, side, 1, &sums);
            if (c->shares && whole_of(run) > 0)
                add_to_rows(c->shares, run, side, c->sides[OLD].whole / whole_of(run), &sums);
        }
    }
    free(sums.rows);
    vec_deinit(&sums.touched);
}

/* A run that lacks a row counts as 0, except that it has no mean to give. */
static void complete(const struct comparison *c, struct change *change, bool scaled)
{
    for (int side = 0; side < SIDES; side++)
        estimate_pad(&change->sides[side],
                     c->params.query->mean ? 1 : (uint32_t)c->sides[side].runs.len);
    if (scaled && fabs(change_growth(change)) <= change_size(change) * SCALING_PRECISION)
        change->sides[NEW] = change->sides[OLD];
}

struct contrast comparison_contrast(const struct comparison *c, const struct change *change,
                                    double risk)
{
    return (struct contrast){
        {change->sides[OLD], change->sides[NEW]}, {c->sides[OLD].grain, c->sides[NEW].grain}, risk};
}

static struct contrast credited_contrast(const struct comparison *c, const struct change *change,
                                         double moved, double risk)
{
    struct contrast contrast = comparison_contrast(c, change, risk);
    if (moved > 0)
        contrast_credit(&contrast, moved);
    return contrast;
}

/*
 * Bonferroni's correction with weights: the rows divide the risk by their size. The size of both
 * sides together says nothing about their difference, and a long tail of tiny rows takes little.
 *
 * A busy machine blurs every row's cost, but hardly its share. So where the share passes that test,
 * the cost has only to confirm that the row grew. The share gets a quarter of the risk, so this
 * adds few false alarms.
 */
struct contrast comparison_row_contrast(const struct comparison *c, uint32_t row,
                                        enum measure measure)
{
    const struct change *change = compared_change(c, row, measure);
    const double size = change_size(change),
                 part = size > 0 ? size / c->sizes[measure] : 1.0 / (double)c->rows.len;
    const double moved = compared_cause(c, row, measure)->move.amount;
    struct contrast contrast = credited_contrast(c, change, moved, FALSE_ALARM_RATE * part);
    if (!c->shares || change_growth(change) <= moved)
        return contrast;
    const struct change *share = &c->shares[row].changes[measure];
    const struct contrast of_share = credited_contrast(c, share, moved, contrast.risk / 4);
    if (change_growth(share) > moved && contrast_is_beyond_noise(&of_share))
        contrast.risk = CONFIRMING_RISK;
    return contrast;
}

static void judge(struct comparison *c)
{
    bool scaled = c->params.query->mean || comparison_is_per_work(c);
    for (int side = 0; side < SIDES; side++)
        vec_for_each (run, &c->sides[side].runs)
            scaled |= !amount_is_whole(run->scale, &(int64_t){0});
    complete(c, &c->total, scaled);
    const struct contrast total = comparison_contrast(c, &c->total, FALSE_ALARM_RATE);
    c->total.beyond_noise = contrast_is_beyond_noise(&total);
    vec_for_each (row, &c->rows) {
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            complete(c, &row->changes[measure], scaled);
            c->sizes[measure] += change_size(&row->changes[measure]);
        }
    }
    for (uint32_t row = 0; row < c->rows.len; row++) {
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            if (c->shares)
                complete(c, &c->shares[row].changes[measure], true);
            const struct contrast contrast = comparison_row_contrast(c, row, measure);
            c->rows.items[row].changes[measure].beyond_noise = contrast_is_beyond_noise(&contrast);
        }
    }
}

static void add_causes(struct comparison *c)
{
    for (enum measure measure = 0; measure < MEASURES; measure++)
        vec_push(&c->causes, (struct cause){0});
}

struct cause *comparison_open_cause(struct comparison *c, uint32_t row, enum measure measure)
{
    uint32_t *causes = &c->rows.items[row].causes;
    if (!*causes) {
        *causes = (uint32_t)c->causes.len;
        add_causes(c);
    }
    return &c->causes.items[*causes + measure];
}

bool comparison_init(struct comparison *c, struct run_supply supply, struct compare_params params,
                     struct error *err)
{
    *c = (struct comparison){.params = params, .supply = supply};
    row_set_init(&c->set, params.query, true);
    if (params.per_second && params.query->mean)
        return fail(err, "per_second and mean conflict; choose one");
    if (params.work == WORK_VARIES && (params.per_second || params.normalize || params.query->mean))
        return fail(err, "work=varies conflicts with per_second, normalize and mean; choose one");
    if (!sides_read(c, err) || !scale_runs(c, err))
        return false;
    const size_t count = row_count(&c->set);
    memset(vec_extend(&c->rows, count), 0, count * sizeof *c->rows.items);
    add_causes(c);
    add_sides(c);
    judge(c);
    return true;
}

void comparison_deinit(struct comparison *c)
{
    sides_clear(c);
    row_set_deinit(&c->set);
    work_deinit(&c->work);
    vec_deinit(&c->rows);
    vec_deinit(&c->causes);
    free(c->shares);
}

bool comparison_is_small(const struct comparison *c, const struct change *change)
{
    for (int side = 0; side < SIDES; side++) {
        const double value = fabs(change_value(change, side));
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
