#include "query/label_test.h"

#include <ctype.h>
#include <math.h>

struct bound {
    int64_t number;
    struct str unit;
};

/* An integer, then letters if any. */
static bool parse_bound(struct str text, struct bound *bound)
{
    size_t length = text.len;
    while (length &&
           (isalpha((unsigned char)text.ptr[length - 1]) || !isascii(text.ptr[length - 1])))
        length--;
    bound->unit = str_drop(text, length);
    return str_to_int(str_take(text, length), &bound->number);
}

/* A bound without a unit takes the other's. */
static bool parse_range(struct label_test *test)
{
    struct str from, to;
    if (!str_cut(test->value, ':', &from, &to))
        to = from;
    struct bound low = {0, STR("")}, high = {0, STR("")};
    if ((!from.len && !to.len) || (from.len && !parse_bound(from, &low)) ||
        (to.len && !parse_bound(to, &high)))
        return false;
    test->unit_name = low.unit.len ? low.unit : high.unit;
    test->unit = unit_find(test->unit_name);
    const double ratio = high.unit.len ? unit_ratio(high.unit, test->unit_name) : 1;
    test->low = from.len ? amount_whole(low.number) : amount_real(-INFINITY);
    test->high = !to.len      ? amount_real(INFINITY)
                 : ratio >= 1 ? amount_times(amount_whole(high.number), amount_real(ratio))
                              : amount_over(amount_whole(high.number),
                                            amount_real(unit_ratio(test->unit_name, high.unit)));
    return ratio != 0;
}

bool label_test_init(struct label_test *test, const struct view *view, const char *text,
                     struct error *err)
{
    *test = (struct label_test){.view = view};
    if (!str_cut(str_of(text), '=', &test->key, &test->value)) {
        test->value = test->key;
        test->key = STR("");
    }
    test->is_range = parse_range(test);
    for (struct str rest = test->value, part;
         !test->is_range && str_next_field(&rest, ',', &part);) {
        struct pattern *pattern = pattern_create(part, &view->profile.strings, err);
        if (!pattern)
            return false;
        vec_push(&test->patterns, pattern);
    }
    return true;
}

void label_test_deinit(struct label_test *test)
{
    vec_for_each (pattern, &test->patterns)
        pattern_destroy(pattern);
    vec_deinit(&test->patterns);
    out_deinit(&test->scratch);
}

static bool number_in_range(const struct label_test *test, int64_t number, struct str unit_name)
{
    const struct unit *unit = unit_find(unit_name);
    amount value = amount_whole(number);
    if (unit) {
        /* Zero is the same in every unit, so "0:" needs none. */
        const bool only_zero = !test->unit_name.len &&
                               (test->low.near == 0 || isinf(test->low.near)) &&
                               (test->high.near == 0 || isinf(test->high.near));
        if (test->unit && test->unit->dimension == unit->dimension)
            value = amount_over(amount_times(value, amount_real(unit->size)),
                                amount_real(test->unit->size));
        else if (!only_zero)
            return false;
    }
    return amount_compare(value, test->low) >= 0 && amount_compare(value, test->high) <= 0;
}

static bool label_in_range(const struct label_test *test, const struct label *label)
{
    if (!label->text)
        return number_in_range(test, label->number, label_unit(test->view, label));
    /* Go has only text labels, so numbers such as HTTP statuses are written as text. */
    const struct str text = view_string(test->view, label->text);
    struct bound value;
    if (str_equal(text, test->value))
        return true;
    return parse_bound(text, &value) && unit_ratio(value.unit, test->unit_name) != 0 &&
           number_in_range(test, value.number, value.unit);
}

static bool label_matches(struct label_test *test, const struct label *label,
                          struct pattern *pattern)
{
    if (!label->text)
        return false;
    if (test->key.len)
        return pattern_matches_id(pattern, label->text);
    out_clear(&test->scratch);
    out_str(&test->scratch, view_string(test->view, label->key));
    out_char(&test->scratch, ':');
    out_str(&test->scratch, view_string(test->view, label->text));
    return pattern_matches(pattern, out_contents(&test->scratch));
}

/* `pattern` is NULL for a range. */
static bool any_label_passes(struct label_test *test, uint32_t set, struct pattern *pattern)
{
    for_each_label (label, &test->view->profile, set)
        if ((!test->key.len || str_equal(view_string(test->view, label->key), test->key)) &&
            (pattern ? label_matches(test, label, pattern) : label_in_range(test, label)))
            return true;
    return false;
}

bool label_test_passes(struct label_test *test, uint32_t label_set)
{
    if (test->is_range)
        return any_label_passes(test, label_set, NULL);
    size_t passed = 0;
    vec_for_each (pattern, &test->patterns)
        passed += any_label_passes(test, label_set, *pattern);
    return test->key.len ? passed > 0 : passed == test->patterns.len;
}
