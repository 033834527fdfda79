/* The fast number formatting rounds exactly as printf does. */
#include <math.h>

#include "check.h"
#include "profile/quantity.h"

static void check_value(int64_t nanos)
{
    const struct notation milliseconds = notation_of(STR("ns"), STR("ms"));
    char expected[64];
    int length = snprintf(expected, sizeof expected, "%.2f", (double)nanos / 1e6);
    if (strcmp(expected + length - 3, ".00") == 0)
        length -= 3;
    snprintf(expected + length, 3, "ms");
    const bool zero = strcmp(expected, "0ms") == 0 || strcmp(expected, "-0ms") == 0;
    const struct quantity got = format_value(&milliseconds, nanos);
    CHECK(strcmp(got.text, zero ? "0" : expected) == 0, "%s, not %s", got.text, expected);
}

static void check_percent(int64_t part, int64_t whole)
{
    const double share = fabs((double)part / (double)whole) * 100;
    char expected[64] = "  100%";
    if (share < 99.95 || share > 100.05)
        snprintf(expected, sizeof expected, share >= 1 ? "%5.2f%%" : "%5.2g%%", share);
    const struct quantity got = format_percent(part, whole);
    CHECK(strcmp(got.text, expected) == 0, "%s, not %s", got.text, expected);
}

int main(void)
{
    uint64_t seed = 1;
    for (int64_t i = 0; i < 100000; i++) {
        check_value(i * 5000); /* every tie */
        check_value((int64_t)random_next(&seed) >> random_below(&seed, 63));
        check_percent(i, 80000);
        check_percent(i % 2000, 20000000);
        check_percent((int64_t)random_below(&seed, 1000),
                      1 + (int64_t)random_below(&seed, 1U << (i % 30)));
    }
    return 0;
}
