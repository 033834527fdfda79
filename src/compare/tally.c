#include "compare/tally.h"

#include <float.h>

#include "profile/merge.h"
#include "profile/units.h"

struct tallier_slot {
    struct cost cost;
    double variances[MEASURES];
    size_t serial; /* of the last addition, so that a recursive stack counts once; 0 if untouched */
};

static void tally_begin(struct tally *tally, const struct matched_run *run, size_t most_cells)
{
    *tally = (struct tally){
        .grain = run->sampling.grain,
        .unit = run->unit,
        .denominator = view_column(&run->view)->denominator,
        .count_denominator = view_counts(&run->view)->denominator,
    };
    vec_reserve(&tally->cells, most_cells);
}

static void add_cell(struct tally *tally, const struct matched_run *run, uint32_t node,
                     const struct cost *cost, double flat_variance, double cum_variance)
{
    if (!cost->cum.sum && !cost->flat.sum && !cost->cum.count && cum_variance == 0)
        return;
    vec_push(&tally->cells, (struct tally_cell){{cost->flat.sum, cost->cum.sum},
                                                {(float)MIN(flat_variance, FLT_MAX),
                                                 (float)MIN(cum_variance, FLT_MAX)},
                                                run->rows[node]});
    if (run->query.mean) {
        vec_push(&tally->counts, cost->flat.count);
        vec_push(&tally->counts, cost->cum.count);
    }
}

/* Where every sample is worth the same, variances follow from the sums, which all cores can make.
 */
static void tally_uniform(struct tally *tally, const struct matched_run *run)
{
    const size_t count = run->nodes.list.len;
    const double grain = run->sampling.grain;
    AUTO_FREE struct cost *costs = stack_costs(&run->view, &run->nodes.map, count);
    tally_begin(tally, run, count);
    for (uint32_t node = 0; node < count; node++)
        add_cell(tally, run, node, &costs[node], (double)costs[node].flat.sum * grain,
                 (double)costs[node].cum.sum * grain);
    for (size_t i = 0; i < run->view.profile.samples.len; i++)
        weight_add(&tally->total, sample_weight(&run->view, i));
    tally->total_variance = (double)tally->total.sum * grain;
}

void tally_init(struct tally *tally, const struct matched_run *run)
{
    if (run->sampling.is_uniform) {
        tally_uniform(tally, run);
        return;
    }
    AUTO_TALLIER struct tallier tallier;
    tallier_init(&tallier, run);
    for (size_t i = 0; i < run->view.profile.samples.len; i++)
        tallier_add(&tallier, i, sample_weight(&run->view, i));
    tallier_finish(&tallier, tally);
}

void tally_deinit(struct tally *tally)
{
    vec_deinit(&tally->cells);
    vec_deinit(&tally->counts);
    vec_deinit(&tally->packed);
}

/* Most variances follow from their sums, so only the difference in their bits is packed. */
static uint32_t usual_variance_bits(const struct tally *tally, int64_t sum)
{
    const float variance = (float)MIN((double)magnitude(sum) * tally->grain, FLT_MAX);
    uint32_t bits;
    memcpy(&bits, &variance, sizeof bits);
    return bits;
}

void tally_pack(struct tally *tally)
{
    int64_t step = 0;
    vec_for_each (cell, &tally->cells)
        for (enum measure measure = 0; measure < MEASURES && step != 1; measure++)
            step = common_divisor((int64_t)magnitude(cell->sums[measure]), step);
    step = MAX(step, 1);
    AUTO_VEC packed_numbers numbers = {0};
    put_number(&numbers, step);
    put_number(&numbers, (int64_t)tally->cells.len);
    int64_t row = 0;
    vec_for_each (cell, &tally->cells) {
        put_number(&numbers, cell->row - row);
        row = cell->row;
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            uint32_t bits;
            memcpy(&bits, &cell->variances[measure], sizeof bits);
            put_number(&numbers, cell->sums[measure] / step);
            put_number(&numbers, (int64_t)bits - usual_variance_bits(tally, cell->sums[measure]));
        }
    }
    vec_for_each (count, &tally->counts)
        put_number(&numbers, *count);
    tally_deinit(tally);
    vec_append(&tally->packed, numbers.items, numbers.len);
}

void tally_unpack(struct tally *copy, const struct tally *tally)
{
    *copy = *tally;
    vec_mark_borrowed(&copy->cells);
    vec_mark_borrowed(&copy->counts);
    vec_mark_borrowed(&copy->packed);
    if (!tally->packed.len)
        return;
    const uint8_t *next = tally->packed.items, *const end = next + tally->packed.len;
    const int64_t step = take_number(&next);
    vec_extend(&copy->cells, (size_t)take_number(&next));
    int64_t row = 0;
    vec_for_each (cell, &copy->cells) {
        cell->row = (uint32_t)(row += take_number(&next));
        for (enum measure measure = 0; measure < MEASURES; measure++) {
            cell->sums[measure] = take_number(&next) * step;
            const uint32_t bits =
                (uint32_t)(take_number(&next) + usual_variance_bits(tally, cell->sums[measure]));
            memcpy(&cell->variances[measure], &bits, sizeof bits);
        }
    }
    while (next < end)
        vec_push(&copy->counts, take_number(&next));
}

amount tally_scale(const struct tally *tally, const struct row_set *set)
{
    const amount ratio = exact_unit_ratio(nodes_string(&set->nodes, tally->unit),
                                          view_string(&set->view, view_column(&set->view)->unit));
    return amount_over(ratio, amount_whole(tally->denominator));
}

amount tally_value(const struct tally *tally, struct weight weight, amount scale)
{
    const amount sum = amount_times(amount_whole(weight.sum), scale);
    return weight.count ? amount_over(amount_times(sum, amount_whole(tally->count_denominator)),
                                      amount_whole(weight.count))
                        : sum;
}

static struct reading read_weight(const struct tally *tally, struct weight weight, double variance,
                                  amount scale)
{
    const double unit = weight.count
                            ? scale.near * (double)tally->count_denominator / (double)weight.count
                            : scale.near;
    return (struct reading){tally_value(tally, weight, scale), variance * unit * unit};
}

struct reading tally_read(const struct tally *tally, const struct tally_cell *cell,
                          enum measure measure, amount scale)
{
    const size_t at = (size_t)(cell - tally->cells.items) * MEASURES + measure;
    const struct weight weight = {cell->sums[measure],
                                  tally->counts.len ? tally->counts.items[at] : 0};
    return read_weight(tally, weight, cell->variances[measure], scale);
}

struct reading tally_read_total(const struct tally *tally, amount scale)
{
    return read_weight(tally, tally->total, tally->total_variance, scale);
}

void tallier_init(struct tallier *tallier, const struct matched_run *run)
{
    *tallier = (struct tallier){run, mem_zeroed(run->nodes.list.len, sizeof *tallier->slots)};
}

void tallier_deinit(struct tallier *tallier)
{
    free(tallier->slots);
    vec_deinit(&tallier->touched);
    vec_deinit(&tallier->stack);
}

void tallier_add(struct tallier *t, size_t sample, struct weight weight)
{
    if (!weight.sum && !weight.count)
        return;
    const struct matched_run *run = t->run;
    const double variance =
        (double)magnitude(weight.sum) * sampling_grain(&run->sampling, &run->view, sample);
    weight_add(&t->total, weight);
    t->total_variance += variance;
    const size_t serial = ++t->serial;
    stack_expand(&run->nodes.map, &run->view.profile, sample, &t->stack);
    vec_for_each (entry, &t->stack) {
        struct tallier_slot *slot = &t->slots[entry_id(*entry)];
        if (slot->serial == serial)
            continue;
        if (!slot->serial)
            vec_push(&t->touched, entry_id(*entry));
        slot->serial = serial;
        weight_add(&slot->cost.cum, weight);
        slot->variances[MEASURE_CUM] += variance;
    }
    if (t->stack.len) {
        struct tallier_slot *leaf = &t->slots[entry_id(t->stack.items[0])];
        weight_add(&leaf->cost.flat, weight);
        leaf->variances[MEASURE_FLAT] += variance;
    }
}

void tallier_finish(struct tallier *t, struct tally *tally)
{
    tally_begin(tally, t->run, t->touched.len);
    tally->total = t->total;
    tally->total_variance = t->total_variance;
    vec_for_each (node, &t->touched) {
        struct tallier_slot *slot = &t->slots[*node];
        add_cell(tally, t->run, *node, &slot->cost, slot->variances[MEASURE_FLAT],
                 slot->variances[MEASURE_CUM]);
        *slot = (struct tallier_slot){0};
    }
    t->touched.len = 0;
    t->total = (struct weight){0};
    t->total_variance = 0;
}
