/* Amounts are held to 128-bit integers, and their text to printf() and strtod(). */
#include <math.h>

#include "check.h"
#include "util/amount.h"

/* Of any length, and of either sign. */
static int64_t random_value(uint64_t *seed)
{
    const int64_t size = (int64_t)(random_next(seed) >> (1 + random_below(seed, 63)));
    return random_below(seed, 2) ? size : -size;
}

static void check_whole(amount value, __int128_t expected)
{
    int64_t whole;
    const bool fits = expected > INT64_MIN && expected <= INT64_MAX;
    CHECK(amount_is_whole(value, &whole) == fits && (!fits || whole == expected), "%a + %a",
          value.near, value.rest);
}

static void check_arithmetic(int64_t a, int64_t b, int64_t small)
{
    const amount x = amount_whole(a), y = amount_whole(b), divisor = amount_whole(small);
    check_whole(amount_plus(x, y), (__int128_t)a + b);
    check_whole(amount_minus(x, y), (__int128_t)a - b);
    check_whole(amount_times(x, y), (__int128_t)a * b);
    check_whole(amount_times(amount_over(x, divisor), divisor), a);
    CHECK(amount_compare(x, y) == COMPARE(a, b), "%jd, %jd", (intmax_t)a, (intmax_t)b);
    int64_t rounded;
    CHECK(amount_round(amount_over(x, divisor), &rounded) &&
              rounded == a / small + 2 * (a % small) / small,
          "%jd / %jd", (intmax_t)a, (intmax_t)small);
}

static void check_text(const char *given, const char *written)
{
    amount value;
    CHECK(amount_parse(str_of(given), &value) && value.near == strtod(given, NULL), "%s", given);
    AUTO_OUT struct out out = {0};
    out_amount(&out, value, 9);
    CHECK(str_is(out_contents(&out), written), "%s became %s", given, out_contents(&out).ptr);
}

int main(void)
{
    uint64_t seed = 1;
    check_arithmetic(INT64_MAX, -INT64_MAX, 2);
    check_arithmetic(INT64_MAX, INT64_MAX - 1, 3);
    for (int round = 0; round < 50000; round++) {
        const int64_t a = random_value(&seed), b = random_value(&seed);
        check_arithmetic(a, round % 4 ? b : a ^ 1, 1 + (int64_t)random_below(&seed, 1000));
        char text[48];
        snprintf(text, sizeof text, "%jd.%05d7", (intmax_t)a, round);
        check_text(text, text);
    }
    check_text("+1.50e3", "1500");
    check_text("-.25E-1", "-0.025");
    check_text("7.", "7");
    check_text("-1e-12", "0");
    check_text("0e999", "0");
    check_text("1e-999", "0");
    check_text("0.9999999999999999999999999999999999999999999", "1");
    check_text("18446744073709551615", "18446744073709551615");
    static const char *const not_numbers[] = {"",   ".",   "-",     "e1",  "1e",
                                              "1x", "+-1", "1.2.3", "0x1", "inf"};
    for (size_t i = 0; i < COUNT_OF(not_numbers); i++)
        CHECK(!amount_parse(str_of(not_numbers[i]), &(amount){0}), "%s", not_numbers[i]);
}
