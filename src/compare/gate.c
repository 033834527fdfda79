#include "compare/gate.h"

#include <math.h>

#include "profile/units.h"
#include "util/pattern.h"

/* A decimal limit has no exact binary form, and growth of exactly the limit must pass. */
#define LIMIT_PRECISION 0x1p-80

/* A pass is settled once each row of this share of the total could not have grown by this much. */
#define LARGE_ROW 0.05
#define LARGE_GROWTH 0.5

/* Measured times of one program seldom vary so much that a row reaches both of these. */
#define STARK_FACTOR 3.0
#define STARK_SHARE 0.1

struct check {
    const struct comparison *comparison;
    struct outcome *outcome;
    double slowdown; /* of the machine, which may explain growth; 1 if it cannot */
    bool relative;
    amount limit; /* a share of the old value, or else in the comparison's unit */
};

static bool resolve_limit(struct check *check, struct error *err)
{
    const struct rule *rule = &check->outcome->rule;
    const struct view *view = &check->comparison->set.view;
    const struct str type = view_string(view, view_column(view)->type),
                     unit = view_string(view, view_column(view)->unit);
    struct str given = rule->unit;
    if (check->comparison->params.per_second && str_ends_with(given, STR("/s")))
        given.len -= 2;
    check->relative = str_is(rule->unit, "%");
    const bool plain = given.len ? !unit_find(unit) && str_equal(given, type)
                                 : !unit_find(unit) || rule->limit.near == 0;
    const amount ratio = check->relative ? amount_over(amount_real(1), amount_real(100))
                         : plain         ? amount_real(1)
                                         : exact_unit_ratio(given, unit);
    check->limit = amount_times(rule->limit, ratio);
    if (ratio.near != 0)
        return true;
    if (!given.len)
        return fail(err, "the limit needs %% or a unit, as %.*s is in %.*s", STR_ARG(type),
                    STR_ARG(unit));
    return fail(err, "the limit is in '%.*s', but %.*s is in '%.*s'", STR_ARG(rule->unit),
                STR_ARG(type), STR_ARG(unit));
}

static struct contrast contrast_for(const struct check *check, uint32_t row)
{
    const struct comparison *c = check->comparison;
    return row == TOTAL_ROW ? comparison_contrast(c, &c->total, FALSE_ALARM_RATE)
                            : comparison_row_contrast(c, row, check->outcome->rule.measure);
}

static amount limit_for(const struct check *check, const struct contrast *contrast)
{
    return check->relative
               ? amount_times(check->limit, amount_abs(estimate_exact_mean(&contrast->sides[OLD])))
               : check->limit;
}

static bool is_past_limit(const struct check *check, const struct contrast *contrast)
{
    const amount limit = limit_for(check, contrast);
    return amount_minus(estimate_growth(contrast->sides), limit).near >
           limit.near * LIMIT_PRECISION;
}

static bool trips(const struct check *check, const struct contrast *contrast)
{
    return is_past_limit(check, contrast) && contrast_is_beyond_noise(contrast);
}

/* Whether a row grew severalfold against the rest, and by a fair share of the total. */
static bool is_stark(const struct comparison *c, uint32_t row, enum measure measure)
{
    const struct change *change = compared_change(c, row, measure);
    const double old = estimate_mean(&change->sides[OLD]), new = estimate_mean(&change->sides[NEW]);
    const double old_total = estimate_mean(&c->total.sides[OLD]);
    const double old_rest = old_total - old, new_rest = estimate_mean(&c->total.sides[NEW]) - new;
    const double drift = old_rest > 0 ? fmax(new_rest / old_rest, 1) : 1;
    return new >= old *drift *STARK_FACTOR &&new - old >= old_total *drift *STARK_SHARE;
}

/* The total has no rest to be set against, so it goes by its rows. */
static bool exceeds_any_spread(const struct check *check, uint32_t row)
{
    const struct comparison *c = check->comparison;
    if (row != TOTAL_ROW)
        return is_stark(c, row, check->outcome->rule.measure);
    for (uint32_t each = 0; each < c->rows.len; each++)
        if (is_stark(c, each, MEASURE_FLAT) &&
            !compared_cause(c, each, MEASURE_FLAT)->move.explains_all)
            return true;
    return false;
}

/* For a row that trips: whether something other than the code could explain that. */
static enum doubt doubt_of(const struct check *check, uint32_t row, struct contrast contrast)
{
    if (comparison_lacks_spread(check->comparison) && !exceeds_any_spread(check, row))
        return DOUBT_SPREAD;
    if (check->slowdown > 1) {
        struct contrast slowed = contrast;
        contrast_scale_old(&slowed, check->slowdown);
        if (!trips(check, &slowed))
            return DOUBT_MACHINE;
    }
    if (row == TOTAL_ROW)
        return DOUBT_NONE;
    const struct move *move =
        &compared_cause(check->comparison, row, check->outcome->rule.measure)->move;
    contrast_credit(&contrast, move->doubtful);
    return trips(check, &contrast) ? DOUBT_NONE : DOUBT_CALLER;
}

/* For a row that passes: what it could have hidden. */
static void check_sight(const struct check *check, uint32_t row, struct contrast contrast)
{
    const struct comparison *c = check->comparison;
    struct outcome *outcome = check->outcome;
    const double old = fabs(estimate_mean(&contrast.sides[OLD])),
                 limit = fmax(limit_for(check, &contrast).near, fmax(old, 1) * ROUNDING);
    if (!contrast_could_detect(&contrast, limit)) {
        if (!outcome->blind++ ||
            change_size(outcome_change(outcome, c, row)) >
                change_size(outcome_change(outcome, c, outcome->largest_blind)))
            outcome->largest_blind = row;
        outcome->may_trip |= old >= c->sides[OLD].whole * LARGE_ROW &&
                             !contrast_could_detect(&contrast, fmax(limit, old * LARGE_GROWTH));
    }
    if (is_past_limit(check, &contrast)) {
        outcome->doubtful++;
        contrast.risk *= SUSPECT_RISK;
        outcome->may_trip |= row == TOTAL_ROW || contrast_is_beyond_noise(&contrast);
    }
}

static void check_row(const struct check *check, uint32_t row)
{
    const struct comparison *c = check->comparison;
    struct outcome *outcome = check->outcome;
    const struct change *change = outcome_change(outcome, c, row);
    const struct contrast contrast = contrast_for(check, row),
                          bare = comparison_contrast(c, change, 0);
    const bool all_moved =
        row != TOTAL_ROW && compared_cause(c, row, outcome->rule.measure)->move.explains_all;
    outcome->checked++;
    if (change->beyond_noise && !all_moved && is_past_limit(check, &contrast)) {
        const enum doubt doubt = doubt_of(check, row, contrast);
        index_vec *rows = doubt ? &outcome->unsure : &outcome->tripped;
        vec_push(rows, row);
        outcome->doubt = MAX(outcome->doubt, doubt);
        return;
    }
    if (change->beyond_noise && is_past_limit(check, &bare))
        vec_push(&outcome->moved, row);
    /* What surely shrank hides no growth, however few samples it has. */
    if (!change->beyond_noise || change_has_grown(change))
        check_sight(check, row, contrast);
}

static bool row_matches(const struct comparison *c, uint32_t row, struct pattern *pattern)
{
    const struct nodes *nodes = compared_nodes(c);
    const struct str label = compared_label(c, row),
                     name = nodes_string(nodes, nodes->list.items[row].name);
    return pattern_matches(pattern, label) ||
           (name.len && name.len != label.len && pattern_matches(pattern, name));
}

static bool check_rows(const struct check *check, struct error *err)
{
    const struct comparison *c = check->comparison;
    const struct rule *rule = &check->outcome->rule;
    AUTO_PATTERN struct pattern *pattern = NULL;
    if (rule->pattern.len && !(pattern = pattern_create(rule->pattern, &c->set.nodes.strings, err)))
        return false;
    for (uint32_t row = 0; row < c->rows.len; row++) {
        const bool *present = c->rows.items[row].present;
        if (pattern ? (present[OLD] || present[NEW]) && row_matches(c, row, pattern)
                    : !comparison_is_small(c, compared_change(c, row, rule->measure)))
            check_row(check, row);
    }
    return check->outcome->checked ||
           fail(err, pattern ? "the pattern matches nothing on either side"
                             : "every row is below nodefraction, so there is nothing to check");
}

static bool check_run(const struct comparison *c, const struct compared_run *run, struct error *err)
{
    const struct view *view = &c->set.view;
    if (run->is_cut_short)
        return fail(err, "%s is cut short, and what it lost would pass for an improvement",
                    run->name);
    return run->has_samples || fail(err, "%s is empty: it has no samples of %.*s", run->name,
                                    STR_ARG(view_string(view, view_column(view)->type)));
}

/* Rows and filters match by name, unless they are the addresses of one build. */
static bool check_names(const struct comparison *c, struct error *err)
{
    const struct compared_run *worst = c->sides[NEW].runs.items, *best = worst;
    for (int side = NEW; side >= OLD; side--) {
        vec_for_each (run, &c->sides[side].runs) {
            worst = run->naming < worst->naming ? run : worst;
            best = run->naming > best->naming ? run : best;
        }
    }
    const bool by_address = c->params.query->granularity == BY_ADDRESSES && c->set.same_build;
    if (worst->naming == best->naming && (worst->naming != NAMES_NOWHERE || by_address))
        return true;
    return fail(err, "%s has no names for %s, so nothing in it can be matched; give its binary",
                worst->name, worst->naming == NAMES_NOWHERE ? "its functions" : "the program");
}

static bool check_can_trip(const struct comparison *c, const struct rule *rule, struct error *err)
{
    bool any_left = false, any_removed = false;
    for (int side = NEW; side >= OLD; side--) {
        vec_for_each (run, &c->sides[side].runs) {
            if (!check_run(c, run, err))
                return false;
            any_left |= run->has_samples_left;
            any_removed |= run->is_filtered;
        }
    }
    const struct query *q = c->params.query;
    const bool filters_by_name =
        q->focus.len || q->ignore.len || q->hide.len || q->show.len || q->show_from.len;
    if ((!rule->on_total || filters_by_name) && !check_names(c, err))
        return false;
    if (!any_left)
        return fail(err, "the filters leave no samples on either side");
    if (rule->on_total && c->params.normalize && !any_removed)
        return fail(err, "normalize makes the totals equal, so this could never trip");
    return true;
}

static int compare_growths(const void *left, const void *right, void *context)
{
    const struct check *check = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const int order = COMPARE(change_growth(outcome_change(check->outcome, check->comparison, b)),
                              change_growth(outcome_change(check->outcome, check->comparison, a)));
    return order ? order : comparison_order(check->comparison, a, b);
}

static void outcome_clear(struct outcome *outcome)
{
    vec_deinit(&outcome->tripped);
    vec_deinit(&outcome->unsure);
    vec_deinit(&outcome->moved);
    *outcome = (struct outcome){.rule = outcome->rule};
}

static bool apply_rule(struct outcome *outcome, const struct comparison *c, double slowdown,
                       struct error *err)
{
    outcome_clear(outcome);
    struct check check = {c, outcome, slowdown};
    if (!resolve_limit(&check, err) || !check_can_trip(c, &outcome->rule, err))
        return false;
    if (outcome->rule.on_total && comparison_is_per_work(c))
        outcome->doubt = DOUBT_WORK;
    else if (outcome->rule.on_total)
        check_row(&check, TOTAL_ROW);
    else if (!check_rows(&check, err))
        return false;
    vec_sort(&outcome->tripped, compare_growths, &check);
    vec_sort(&outcome->unsure, compare_growths, &check);
    vec_sort(&outcome->moved, compare_growths, &check);
    if (outcome->blind) {
        const struct contrast contrast = contrast_for(&check, outcome->largest_blind);
        outcome->detectable = contrast_least_detectable(&contrast);
    }
    return true;
}

static bool apply_rules(struct gate *gate, const struct comparison *c, struct error *err)
{
    bool may_change = false;
    gate->verdict = VERDICT_PASSED;
    gate->is_blind = false;
    vec_for_each (outcome, &gate->outcomes) {
        if (!apply_rule(outcome, c, fmax(gate->slowdown, 1), err))
            return fail_within(err, "fail_if '%.*s'", STR_ARG(outcome->rule.text));
        gate->verdict = MAX(gate->verdict, outcome_verdict(outcome));
        gate->is_blind |= outcome->blind > 0;
        may_change |= outcome->may_trip || outcome->unsure.len;
    }
    gate->is_settled = gate->verdict == VERDICT_FAILED || !may_change;
    return true;
}

bool gate_init(struct gate *gate, struct comparison *c, const string_list *rules,
               enum measure shown, struct error *err)
{
    *gate = (struct gate){0};
    enum interest interests[MEASURES] = {0};
    interests[shown] = INTEREST_LARGE;
    vec_for_each (text, rules) {
        struct rule rule;
        if (!rule_parse(&rule, str_of(*text), err))
            return fail_within(err, "fail_if '%.*s'", STR_ARG(str_of(*text)));
        vec_push(&gate->outcomes, (struct outcome){rule});
        const enum interest interest = rule.pattern.len ? INTEREST_ALL : INTEREST_LARGE;
        if (!rule.on_total)
            interests[rule.measure] = MAX(interests[rule.measure], interest);
    }
    if (!comparison_find_moves(c, interests, err) || !apply_rules(gate, c, err))
        return false;
    /* Several runs show the machine in their spread. */
    if (gate->verdict != VERDICT_FAILED || !comparison_feels_machine(c) ||
        compared_run_count(c) > SIDES)
        return true;
    const double old_time = c->sides[OLD].duration_nanos, new_time = c->sides[NEW].duration_nanos;
    if (!slowdown_estimate(&gate->slowdown, c->supply, c->params.query,
                           c->params.per_second ? new_time / old_time : 1, err))
        return false;
    return apply_rules(gate, c, err);
}

void gate_deinit(struct gate *gate)
{
    vec_for_each (outcome, &gate->outcomes)
        outcome_clear(outcome);
    vec_deinit(&gate->outcomes);
}
