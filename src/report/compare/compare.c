/* -compare: from a dataset and the options to the findings, and from those to a format. */
#include "report/compare/compare.h"

#include <math.h>

#include "encode/markdown.h"
#include "util/task.h"

/* A run's taker, with its context. */
struct recipient {
    run_taker *take;
    void *taker;
    int side;
};

static bool pass_run(void *context, const struct run *run, struct profile *profile,
                     struct error *err)
{
    const struct recipient *to = context;
    return to->take(to->taker, run->name, profile, err);
}

struct half {
    const struct profile *whole;
    bool base;
};

static bool is_in_half(void *context, struct sample *sample, size_t index)
{
    (void)index;
    const struct half *half = context;
    for_each_label (label, half->whole, sample->labels)
        if (label_is_base(half->whole, label))
            return half->base;
    return !half->base;
}

#define NO_OLD_SIDE "compare needs an old side: give OLD and NEW, or set base or diff_base"

/*
 * What -diff_base saved holds both sides: the old one's samples are labelled, and negated. A lone
 * run is held by the dataset, so a half may borrow from it.
 */
static bool pass_half(void *context, const struct run *run, struct profile *profile,
                      struct error *err)
{
    const struct recipient *to = context;
    profile_filter_samples(profile, is_in_half, &(struct half){profile, to->side == OLD});
    profile->duration_nanos = 0; /* only their sum was saved */
    if (to->side == OLD) {
        if (!profile->samples.len)
            return fail(err, NO_OLD_SIDE);
        vec_for_each (value, &profile->values)
            *value = *value == INT64_MIN ? INT64_MAX : -*value;
    }
    return pass_run(context, run, profile, err);
}

static bool supply_runs(void *context, int side, run_taker *take, void *taker, struct error *err)
{
    const struct dataset *data = context;
    struct recipient to = {take, taker, side};
    if (data->base.runs.len)
        return side_visit(data, side == OLD ? &data->base : &data->subject, pass_run, &to, err);
    return data->subject.runs.len == 1 ? side_visit(data, &data->subject, pass_half, &to, err)
                                       : fail(err, NO_OLD_SIDE);
}

bool compare_dataset(struct comparison *comparison, const struct report *report,
                     const struct query *query, struct error *err)
{
    const struct options *o = report->options;
    const struct compare_params params = {
        query,  o->load.normalize, o->per_second, o->divide_by, o->trim ? o->nodefraction : 0,
        o->work};
    const struct run_supply supply = {supply_runs, (void *)report->data};
    return comparison_init(comparison, supply, params, err);
}

static void findings_deinit(struct findings *f)
{
    comparison_deinit(&f->comparison);
    vec_deinit(&f->shown);
    gate_deinit(&f->gate);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct findings *f = context;
    const uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
    const struct change *a = compared_change(&f->comparison, first, f->measure),
                        *b = compared_change(&f->comparison, second, f->measure);
    int order = COMPARE(b->beyond_noise, a->beyond_noise);
    if (!order)
        order = COMPARE(fabs(change_growth(b)), fabs(change_growth(a)));
    return order ? order : comparison_order(&f->comparison, first, second);
}

static void choose_rows(struct findings *f)
{
    const struct options *o = f->options;
    for (uint32_t row = 0; row < f->comparison.rows.len; row++) {
        const struct change *change = compared_change(&f->comparison, row, f->measure);
        if (change_size(change) == 0)
            continue;
        if (!change->beyond_noise && !o->show_noise)
            f->omitted[OMITTED_NOISE]++;
        else if (comparison_is_small(&f->comparison, change))
            f->omitted[OMITTED_SMALL]++;
        else if (o->drop_negative && change_growth(change) < 0)
            f->omitted[OMITTED_SHRANK]++;
        else
            vec_push(&f->shown, row);
    }
    vec_sort(&f->shown, compare_rows, f);
    if (o->trim && o->nodecount > 0 && (uint64_t)o->nodecount < f->shown.len) {
        f->omitted[OMITTED_COUNT] = f->shown.len - (size_t)o->nodecount;
        f->shown.len = (size_t)o->nodecount;
    }
}

/* For the rows of the table, and those that trip a rule. */
static bool assign_blame(struct findings *f, struct error *err)
{
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        AUTO_VEC index_vec rows = {0};
        if (measure == f->measure)
            vec_append(&rows, f->shown.items, f->shown.len);
        vec_for_each (outcome, &f->gate.outcomes)
            if (!outcome->rule.on_total && outcome->rule.measure == measure)
                vec_append(&rows, outcome->tripped.items, outcome->tripped.len);
        if (!comparison_blame(&f->comparison, &rows, measure, err))
            return false;
    }
    return true;
}

/* For when the report does not reach the log of the job that fails, or has no room for prose. */
static void tell_gate(const struct findings *f)
{
    AUTO_OUT struct out text = {0};
    describe_gate(f, &text);
    for (struct str rest = out_contents(&text), line; str_next_field(&rest, '\n', &line);)
        if (line.len)
            tell("%.*s", (int)line.len, line.ptr);
}

bool write_compare(struct report *report, struct error *err)
{
    static void (*const writers[])(const struct findings *, struct out *) = {
        [FORMAT_TEXT] = compare_write_text,
        [FORMAT_JSON] = compare_write_json,
        [FORMAT_CSV] = compare_write_csv,
        [FORMAT_MARKDOWN] = compare_write_markdown,
    };
    static const enum exit_status statuses[] = {
        [VERDICT_PASSED] = EXIT_DONE,
        [VERDICT_UNSURE] = EXIT_UNSURE,
        [VERDICT_FAILED] = EXIT_TRIPPED,
    };
    const struct options *o = report->options;
    CLEANUP(findings_deinit)
    struct findings f = {report->data, o,
                         .measure = o->sort == SORT_CUM ? MEASURE_CUM : MEASURE_FLAT};
    if (!compare_dataset(&f.comparison, report, &o->query, err) ||
        !report_notation(&f.comparison.set.view, o, &f.notation, err) ||
        !gate_init(&f.gate, &f.comparison, &o->fail_if, f.measure, err))
        return false;
    if (o->format == FORMAT_MARKDOWN)
        f.notation = markdown_notation(f.notation);
    choose_rows(&f);
    if (!assign_blame(&f, err))
        return false;
    vec_for_each (filter, &f.comparison.set.unmatched)
        warn_unmatched_filter(*filter);
    writers[o->format](&f, report->out);
    if (o->output || o->format == FORMAT_CSV)
        tell_gate(&f);
    report->status = statuses[f.gate.verdict];
    return true;
}
