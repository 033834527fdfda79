#include "query/quota.h"

/* A class is a floating-point number: the highest bits of a width, and how far they are shifted. */
static unsigned class_of(int64_t width)
{
    const int shift = MAX(63 - __builtin_clzll((uint64_t)width | 1) - WIDTH_BITS, 0);
    return ((unsigned)shift << WIDTH_BITS) + (unsigned)(width >> shift);
}

static int64_t narrowest_of(unsigned class)
{
    const unsigned shift = MAX(class >> WIDTH_BITS, 1) - 1;
    return (int64_t)MIN((uint64_t)(class - (shift << WIDTH_BITS)) << shift, INT64_MAX);
}

void quota_add(struct quota *quota, int64_t width, int64_t count)
{
    const unsigned class = class_of(width);
    if (class >= quota->lowest) {
        quota->counts[class] += count;
        quota->count += count;
    }
}

int64_t quota_least_width(struct quota *quota)
{
    while (quota->count > quota->most)
        quota->count -= quota->counts[quota->lowest++];
    return narrowest_of(quota->lowest);
}
