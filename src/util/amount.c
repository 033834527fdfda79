#include "util/amount.h"

#include <math.h>

/* Later digits cannot change an amount, and beyond this power of ten no double is left. */
enum { MOST_DIGITS = 36, LARGEST_EXPONENT = 300 };

static bool is_one(amount a)
{
    return a.near == 1 && a.rest == 0;
}

amount amount_times(amount a, amount b)
{
    if (is_one(b))
        return a;
    const double product = a.near * b.near;
    if (!isfinite(product))
        return amount_real(product);
    const double error = fma(a.near, b.near, -product);
    return amount_of_sum(product, error + (a.near * b.rest + a.rest * b.near));
}

/* Long division, with doubles for digits. */
amount amount_over(amount a, amount b)
{
    if (is_one(b))
        return a;
    const double first = a.near / b.near;
    if (!isfinite(first) || first == 0)
        return amount_real(first);
    const double remainder = fma(-first, b.near, a.near) + (a.rest - first * b.rest);
    return amount_of_sum(first, remainder / b.near);
}

/* Of a value from 0 to 2^126. */
static __int128_t nearest_integer(amount value)
{
    const double whole = floor(value.near), more = floor(value.near - whole + value.rest + 0.5);
    return likely(whole < 0x1p62) ? (int64_t)whole + (int64_t)more
                                  : (__int128_t)whole + (__int128_t)more;
}

bool amount_round(amount value, int64_t *rounded)
{
    if (!(fabs(value.near) <= 0x1p63))
        return false;
    const __int128_t size = nearest_integer(amount_abs(value));
    *rounded = (int64_t)(value.near < 0 ? -size : size);
    return size <= INT64_MAX;
}

bool amount_is_whole(amount value, int64_t *whole)
{
    return amount_round(value, whole) &&
           fabs(amount_minus(value, amount_whole(*whole)).near) <= fabs(value.near) * 0x1p-90;
}

static amount power_of_ten(uint64_t exponent)
{
    amount power = amount_real(1);
    for (amount square = amount_real(10); exponent; exponent >>= 1) {
        if (exponent & 1)
            power = amount_times(square, power);
        if (exponent > 1)
            square = amount_times(square, square);
    }
    return power;
}

/* True for a minus. */
static bool take_sign(struct str *text)
{
    return !str_consume(text, STR("+")) && str_consume(text, STR("-"));
}

/* Takes digits and a point, which stand for `*value` times ten to the `*exponent`. */
static bool take_digits(struct str *text, amount *value, int64_t *exponent)
{
    size_t count = 0, significant = 0;
    for (bool in_fraction = false; text->len; *text = str_drop(*text, 1)) {
        const int digit = text->ptr[0] - '0';
        if (text->ptr[0] == '.' && !in_fraction) {
            in_fraction = true;
            continue;
        }
        if (digit < 0 || digit > 9)
            break;
        count++;
        significant += significant || digit;
        if (significant < 16) /* which a double holds */
            value->near = value->near * 10 + digit;
        else if (significant <= MOST_DIGITS)
            *value = amount_plus(amount_times(*value, amount_real(10)), amount_real(digit));
        *exponent += (significant > MOST_DIGITS) - in_fraction;
    }
    return count;
}

bool amount_parse(struct str text, amount *value)
{
    const bool negative = take_sign(&text);
    int64_t exponent = 0, stated = 0;
    *value = amount_real(0);
    if (!take_digits(&text, value, &exponent))
        return false;
    if (text.len && ((text.ptr[0] | 0x20) != 'e' || !str_to_int(str_drop(text, 1), &stated)))
        return false;
    exponent = add_clamped(exponent, stated);
    if (value->near == 0 || exponent < -LARGEST_EXPONENT)
        *value = amount_real(0);
    else if (exponent > LARGEST_EXPONENT)
        *value = amount_real(INFINITY);
    else
        *value =
            (exponent < 0 ? amount_over : amount_times)(*value, power_of_ten(magnitude(exponent)));
    if (negative)
        *value = amount_minus(amount_real(0), *value);
    return true;
}

void out_amount(struct out *out, amount value, int decimals)
{
    if (fabs(value.near) >= 0x1p64 * 1e9) {
        out_printf(out, "%.0f", value.near);
        return;
    }
    __int128_t digits =
        nearest_integer(amount_times(amount_abs(value), power_of_ten((uint64_t)decimals)));
    for (; decimals && digits % 10 == 0; decimals--)
        digits /= 10;
    if (value.near < 0 && digits)
        out_char(out, '-');
    char text[48], *const end = text + sizeof text, *first = end;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place == decimals && place)
            *--first = '.';
        *--first = (char)('0' + digits % 10);
    }
    out_str(out, str_between(first, end));
}
