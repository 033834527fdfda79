#include "compare/rules.h"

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
