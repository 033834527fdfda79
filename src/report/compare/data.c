/* -compare for programs: as JSON, and as CSV. */
#include "report/compare/compare.h"

static void write_change(struct json *json, const struct change *change)
{
    const double growth = change_growth(change);
    json_number(json, "old", change_exact_value(change, OLD));
    json_number(json, "new", change_exact_value(change, NEW));
    json_number(json, "difference", change_exact_growth(change));
    json_double(json, "percent", change_percent(change, growth));
    json_bool(json, "beyond_noise", change->beyond_noise);
    json_string(json, "verdict", str_of(change_verdict(change, NULL)));
}

static void write_side(struct json *json, const char *key, const struct comparison *c, int side)
{
    json_open(json, key, '{');
    json_int(json, "runs", (int64_t)c->sides[side].runs.len);
    json_number(json, "total", change_exact_value(&c->total, side));
    json_number(json, "duration_nanos", amount_real(c->sides[side].duration_nanos));
    json_close(json, '}');
}

static void write_outcome(struct json *json, const struct findings *f,
                          const struct outcome *outcome)
{
    static const char *const doubts[] = {[DOUBT_CALLER] = "caller",
                                         [DOUBT_MACHINE] = "machine",
                                         [DOUBT_SPREAD] = "spread",
                                         [DOUBT_WORK] = "work"};
    const struct comparison *c = &f->comparison;
    json_open(json, NULL, '{');
    json_string(json, "rule", outcome->rule.text);
    json_bool(json, "tripped", outcome->tripped.len);
    json_string(json, "verdict", str_of(verdict_name(outcome_verdict(outcome))));
    if (outcome_verdict(outcome) == VERDICT_UNSURE)
        json_string(json, "doubt", str_of(doubts[outcome->doubt]));
    else
        json_null(json, "doubt");
    json_int(json, "checked", (int64_t)outcome->checked);
    json_int(json, "past_limit_within_noise", (int64_t)outcome->doubtful);
    json_int(json, "undetectable", (int64_t)outcome->blind);
    if (outcome->blind) {
        const uint32_t row = outcome->largest_blind;
        json_open(json, "could_detect", '{');
        if (row == TOTAL_ROW)
            json_null(json, "name");
        else
            json_string(json, "name", compared_label(c, row));
        json_double(json, "difference", outcome->detectable);
        json_double(json, "percent",
                    change_percent(outcome_change(outcome, c, row), outcome->detectable));
        json_close(json, '}');
    } else {
        json_null(json, "could_detect");
    }
    compare_write_rule_rows(f, outcome, "rows", &outcome->tripped, json);
    compare_write_rule_rows(f, outcome, "unsure_rows", &outcome->unsure, json);
    compare_write_rule_rows(f, outcome, "moved_rows", &outcome->moved, json);
    json_close(json, '}');
}

void compare_write_json(const struct findings *f, struct out *out)
{
    static const char *const omissions[] = {
        [OMITTED_NOISE] = "noise",
        [OMITTED_SMALL] = "nodefraction",
        [OMITTED_SHRANK] = "drop_negative",
        [OMITTED_COUNT] = "nodecount",
    };
    const struct comparison *c = &f->comparison;
    struct json json = data_begin(out, "compare", &c->set.view);
    json_string(&json, "measure", str_of(measure_name(f->measure)));
    json_bool(&json, "per_second", c->params.per_second);
    json_bool(&json, "normalized", c->params.normalize);
    if (comparison_is_per_work(c))
        json_double(&json, "work", c->work.ratio);
    else
        json_null(&json, "work");
    json_string(&json, "noise", str_of(noise_source(c)));
    json_bool(&json, "durations_differ", durations_differ(f));
    write_side(&json, "old", c, OLD);
    write_side(&json, "new", c, NEW);
    json_open(&json, "total", '{');
    write_change(&json, &c->total);
    json_close(&json, '}');
    compare_write_rows(f, out, &json);
    json_open(&json, "omitted", '{');
    for (enum omission why = 0; why < OMISSIONS; why++)
        json_int(&json, omissions[why], (int64_t)f->omitted[why]);
    json_close(&json, '}');
    json_bool(&json, "tripped", f->gate.verdict == VERDICT_FAILED);
    json_bool(&json, "unsure", f->gate.verdict == VERDICT_UNSURE);
    if (f->gate.outcomes.len)
        json_string(&json, "verdict", str_of(verdict_name(f->gate.verdict)));
    else
        json_null(&json, "verdict");
    json_bool(&json, "settled", f->gate.is_settled);
    json_open(&json, "rules", '[');
    vec_for_each (outcome, &f->gate.outcomes)
        write_outcome(&json, f, outcome);
    json_close(&json, ']');
    data_end(&json, f->data);
}

void compare_write_csv(const struct findings *f, struct out *out)
{
    compare_write_rows(f, out, NULL);
}
