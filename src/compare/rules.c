#include "compare/rules.h"

#include <ctype.h>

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
    size_t length = 0;
    while (length < limit.len &&
           (isdigit((unsigned char)limit.ptr[length]) || limit.ptr[length] == '.'))
        length++;
    rule->unit = str_trim(str_drop(limit, length));
    return (length <= MAX_LIMIT_DIGITS && amount_parse(str_take(limit, length), &rule->limit)) ||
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
