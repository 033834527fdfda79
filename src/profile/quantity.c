#include "profile/quantity.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/text.h"

enum { MAX_SUFFIX = 48 };

struct notation notation_of(struct str unit, struct str wanted)
{
    struct notation notation = {unit_find(unit), unit_find(wanted), STR(""), 1};
    if (!notation.from)
        notation.to = NULL;
    else if (notation.to && notation.to->dimension != notation.from->dimension)
        notation.to = unit_base(notation.from->dimension);
    return notation;
}

amount exact_unit_ratio(struct str from, struct str to)
{
    const double ratio = unit_ratio(from, to);
    return ratio == 0 || ratio >= 1
               ? amount_real(ratio)
               : amount_over(amount_real(1), amount_real(unit_ratio(to, from)));
}

static void append(struct quantity *q, struct str text)
{
    memcpy(q->text + q->len, text.ptr, text.len);
    q->len += (uint8_t)text.len;
    q->text[q->len] = '\0';
}

/* Appends scaled / 10^decimals. */
static void append_fixed(struct quantity *q, uint64_t scaled, int decimals)
{
    char digits[DECIMAL_MAX + 8], *const end = digits + sizeof digits, *first = end;
    for (int i = 0; i < decimals; i++, scaled /= 10)
        *--first = (char)('0' + scaled % 10);
    if (decimals)
        *--first = '.';
    append(q, str_between(format_decimal(first, scaled), end));
}

/*
 * Rounds x * 10^decimals as printf would, for x >= 0 and a result below 2^63. The product's own
 * rounding error decides what would otherwise look like a tie. It is ten times as fast as printf.
 */
static uint64_t round_decimal(double x, double power_of_ten)
{
    const double product = x * power_of_ten, whole = floor(product);
    if (product - whole != 0.5)
        return (uint64_t)whole + (product - whole > 0.5);
    const double error = fma(x, power_of_ten, -product);
    return (uint64_t)whole + (error != 0 ? error > 0 : (uint64_t)whole & 1);
}

static void append_two_decimals(struct quantity *q, double x)
{
    if (x < 0x1p44) {
        append_fixed(q, round_decimal(x, 100), 2);
        return;
    }
    char text[32];
    snprintf(text, sizeof text, x < 1e24 ? "%.2f" : "%.2e", x);
    append(q, str_of(text));
}

struct quantity format_value(const struct notation *notation, int64_t value)
{
    struct quantity q = {"-", value < 0};
    double x = (double)magnitude(value) * notation->factor;
    const struct unit *from = notation->from;
    const struct unit *to = !from || notation->to ? notation->to : unit_natural(x, from);
    if (from == to && notation->factor == 1) {
        append_fixed(&q, magnitude(value), 0);
    } else {
        append_two_decimals(&q, from && to ? unit_convert(x, from, to) : x);
        if (str_ends_with(quantity_str(&q), STR(".00")))
            q.len -= 3;
    }
    if (q.text[value < 0] == '0' && q.len == (value < 0) + 1)
        return (struct quantity){"0", 1};
    const struct str suffix = to ? str_of(to->symbol) : str_take(notation->suffix, MAX_SUFFIX);
    append(&q, str_take(suffix, printable_length(suffix)));
    return q;
}

/* As "%.2g", for 0 <= x < 1. */
static void append_two_digits(struct quantity *q, double x)
{
    if (x == 0 || x < 1e-4) {
        char text[32] = "0";
        if (x != 0)
            snprintf(text, sizeof text, "%.2g", x);
        append(q, str_of(text));
        return;
    }
    static const double powers_of_ten[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5};
    int decimals = x >= 0.1 ? 2 : x >= 0.01 ? 3 : x >= 0.001 ? 4 : 5;
    uint64_t digits = round_decimal(x, powers_of_ten[decimals]);
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    append_fixed(q, digits, decimals);
}

struct quantity format_percent(int64_t part, int64_t whole)
{
    const double share = whole ? fabs((double)part / (double)whole) * 100 : 0;
    struct quantity number = {0}, padded = {0};
    if (share >= 99.95 && share <= 100.05)
        append(&number, STR("100"));
    else if (share >= 1)
        append_two_decimals(&number, share);
    else
        append_two_digits(&number, share);
    append(&padded, str_drop(STR("     "), number.len));
    append(&padded, quantity_str(&number));
    append(&padded, STR("%"));
    return padded;
}

struct quantity format_amount(const struct notation *notation, amount value)
{
    struct notation unscaled = *notation;
    int64_t whole;
    if (amount_is_whole(value, &whole)) {
        unscaled.factor = 1;
        return format_value(&unscaled, whole);
    }
    unscaled.factor = fabs(value.near);
    return format_value(&unscaled, value.near < 0 ? -1 : 1);
}

struct quantity quantity_printf(const char *format, ...)
{
    struct quantity q;
    va_list args;
    va_start(args, format);
    vsnprintf(q.text, sizeof q.text, format, args);
    va_end(args);
    q.len = (uint8_t)strlen(q.text);
    return q;
}

struct quantity format_growth(const struct notation *notation, amount growth)
{
    const struct quantity q = format_amount(notation, growth);
    return growth.near > 0 && strcmp(q.text, "0") != 0 ? quantity_printf("+%s", q.text) : q;
}

struct quantity format_change(double percent)
{
    const double size = fabs(percent);
    if (size == 0 || !isfinite(size))
        return quantity_printf(size == 0 ? "0%%" : "from 0");
    return quantity_printf(size < 0.1 || size >= 1e6 ? "%+.2g%%"
                           : size < 1000             ? "%+.1f%%"
                                                     : "%+.0f%%",
                           percent);
}
