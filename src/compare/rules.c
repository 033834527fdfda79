#include "compare/rules.h"

#include <math.h>

#include "profile/units.h"
#include "util/pattern.h"

/* A decimal limit has no exact binary form, and growth of exactly the limit must pass. */
#define LIMIT_PRECISION 1e-17L

enum { MAX_LIMIT_DIGITS = 30 };

static bool parse_scope(struct rule *rule, struct str scope, struct error *err)
{
    struct str name;
    const bool has_pattern = str_cut(scope, ':', &name, &rule->pattern);
    name = str_trim(name);
    rule->pattern = has_pattern ? str_trim(rule->pattern) : STR("");
    rule->on_total = str_is(name, "total");
    rule->measure = str_is(name, "cum") ? MEASURE_CUM : MEASURE_FLAT;
    if (rule->on_total ? has_pattern : !str_is(name, "flat") && !str_is(name, "cum"))
        return fail(err, "the scope must be total, flat, cum, flat:REGEX or cum:REGEX");
    return !has_pattern || rule->pattern.len || fail(err, "the pattern is empty");
}

static bool parse_limit(struct rule *rule, struct str limit, struct error *err)
{
    str_consume(&limit, STR("+"));
    size_t digits = 0;
    amount divisor = 1;
    for (bool fraction = false; limit.len; limit = str_drop(limit, 1)) {
        if (*limit.ptr == '.' && !fraction) {
            fraction = true;
            continue;
        }
        if (*limit.ptr < '0' || *limit.ptr > '9' || ++digits > MAX_LIMIT_DIGITS)
            break;
        rule->limit = rule->limit * 10 + (*limit.ptr - '0');
        divisor *= fraction ? 10 : 1;
    }
    rule->limit /= divisor;
    rule->unit = str_trim(limit);
    return (digits && digits <= MAX_LIMIT_DIGITS) ||
           fail(err, "the limit must be a growth such as 10%%, 50ms or 10MB");
}

bool rule_parse(struct rule *rule, struct str text, struct error *err)
{
    *rule = (struct rule){.text = str_trim(text)};
    /* The last one, because a pattern may hold others. */
    const char *sign = memrchr(text.ptr, '>', text.len);
    if (!sign)
        return fail(err, "a rule is SCOPE>LIMIT, such as 'flat>10%%', in quotes for the shell");
    return parse_scope(rule, str_between(text.ptr, sign), err) &&
           parse_limit(rule, str_trim(str_between(sign + 1, str_end(text))), err);
}

struct check {
    const struct comparison *comparison;
    struct outcome *outcome;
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
                                 : !unit_find(unit) || rule->limit == 0;
    const amount ratio = check->relative ? 0.01L : plain ? 1 : unit_ratio(given, unit);
    check->limit = rule->limit * ratio;
    if (ratio != 0)
        return true;
    if (!given.len)
        return fail(err, "the limit needs %% or a unit, as %.*s is in %.*s", STR_ARG(type),
                    STR_ARG(unit));
    return fail(err, "the limit is in '%.*s', but %.*s is in '%.*s'", STR_ARG(rule->unit),
                STR_ARG(type), STR_ARG(unit));
}

static struct contrast contrast_for(const struct check *check, uint32_t row)
{
    return row == TOTAL_ROW
               ? comparison_total_contrast(check->comparison)
               : comparison_contrast(check->comparison, row, check->outcome->rule.measure);
}

static void check_row(const struct check *check, uint32_t row)
{
    struct outcome *outcome = check->outcome;
    const struct change *change = outcome_change(outcome, check->comparison, row);
    const amount old = fabsl(change_value(change, OLD));
    const amount limit = check->relative ? check->limit * old : check->limit;
    const bool past = change_growth(change) > limit * (1 + LIMIT_PRECISION);
    outcome->checked++;
    if (past && change->beyond_noise) {
        vec_push(&outcome->tripped, row);
        return;
    }
    outcome->doubtful += past;
    const struct contrast contrast = contrast_for(check, row);
    const double least_past = (double)fmaxl(limit, fmaxl(old, 1) * 1e-12L);
    if (contrast_could_detect(&contrast, least_past))
        return;
    if (!outcome->blind++ ||
        change_size(change) >
            change_size(outcome_change(outcome, check->comparison, outcome->largest_blind)))
        outcome->largest_blind = row;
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

static bool check_can_trip(const struct comparison *c, const struct rule *rule, struct error *err)
{
    const struct view *view = &c->set.view;
    bool any_left = false, any_removed = false;
    for (int side = NEW; side >= OLD; side--) {
        vec_for_each (run, &c->sides[side].runs) {
            if (run->is_empty)
                return fail(err, "%s is empty: it has no samples of %.*s", run->name,
                            STR_ARG(view_string(view, view_column(view)->type)));
            any_left |= !run->is_filtered_out;
            any_removed |= run->is_filtered;
        }
    }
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

bool outcome_init(struct outcome *outcome, const struct comparison *comparison, struct rule rule,
                  struct error *err)
{
    *outcome = (struct outcome){.rule = rule};
    struct check check = {.comparison = comparison, .outcome = outcome};
    if (!resolve_limit(&check, err) || !check_can_trip(comparison, &rule, err))
        return false;
    if (rule.on_total)
        check_row(&check, TOTAL_ROW);
    else if (!check_rows(&check, err))
        return false;
    vec_sort(&outcome->tripped, compare_growths, &check);
    if (outcome->blind) {
        const struct contrast contrast = contrast_for(&check, outcome->largest_blind);
        outcome->detectable = contrast_least_detectable(&contrast);
    }
    return true;
}

void outcome_deinit(struct outcome *outcome)
{
    vec_deinit(&outcome->tripped);
}
