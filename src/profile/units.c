#include "profile/units.h"

#include <math.h>
#include <strings.h>

/* In order of size within each dimension. */
static const struct unit units[] = {
    {DIMENSION_MEMORY, "B", "b byte", 1, true},
    {DIMENSION_MEMORY, "kB", "kb kbyte kilobyte", 0x1p10, false},
    {DIMENSION_MEMORY, "MB", "mb mbyte megabyte", 0x1p20, false},
    {DIMENSION_MEMORY, "GB", "gb gbyte gigabyte", 0x1p30, false},
    {DIMENSION_MEMORY, "TB", "tb tbyte terabyte", 0x1p40, false},
    {DIMENSION_MEMORY, "PB", "pb pbyte petabyte", 0x1p50, false},
    {DIMENSION_TIME, "ns", "ns nanosecond", 1, false},
    {DIMENSION_TIME, "us", "us \u03bcs \u00b5s microsecond", 1e3, false},
    {DIMENSION_TIME, "ms", "ms millisecond", 1e6, false},
    {DIMENSION_TIME, "s", "s sec second", 1e9, true},
    {DIMENSION_TIME, "hrs", "hr hour", 3600e9, false},
    {DIMENSION_GCU, "n*GCU", "nanogcu", 1, false},
    {DIMENSION_GCU, "u*GCU", "microgcu", 1e3, false},
    {DIMENSION_GCU, "m*GCU", "milligcu", 1e6, false},
    {DIMENSION_GCU, "GCU", "gcu", 1e9, true},
    {DIMENSION_GCU, "k*GCU", "kilogcu", 1e12, false},
    {DIMENSION_GCU, "M*GCU", "megagcu", 1e15, false},
    {DIMENSION_GCU, "G*GCU", "gigagcu", 1e18, false},
    {DIMENSION_GCU, "T*GCU", "teragcu", 1e21, false},
    {DIMENSION_GCU, "P*GCU", "petagcu", 1e24, false},
};

static bool is_spelling(struct str name, struct str spelling)
{
    /* "bs" and "ss" are not plurals of anything. */
    const bool plural =
        name.len > 2 && name.len == spelling.len + 1 && (name.ptr[spelling.len] | 0x20) == 's';
    return (plural || name.len == spelling.len) &&
           strncasecmp(name.ptr, spelling.ptr, spelling.len) == 0;
}

const struct unit *unit_find(struct str name)
{
    for (size_t i = 0; name.len && i < COUNT_OF(units); i++)
        for (struct str rest = str_of(units[i].spellings), word; str_next_field(&rest, ' ', &word);)
            if (is_spelling(name, word))
                return &units[i];
    return NULL;
}

const struct unit *unit_base(enum dimension dimension)
{
    const struct unit *unit = units;
    while (unit->dimension != dimension || !unit->is_base)
        unit++;
    return unit;
}

const struct unit *unit_natural(double value, const struct unit *from)
{
    const double size = fabs(value) * from->size;
    const struct unit *smallest = NULL;
    for (size_t i = COUNT_OF(units); i-- > 0;) {
        if (units[i].dimension != from->dimension)
            continue;
        if (size >= units[i].size)
            return &units[i];
        smallest = &units[i];
    }
    return size > 0 ? smallest : unit_base(from->dimension);
}

double unit_ratio(struct str from, struct str to)
{
    if (str_equal(from, to))
        return 1;
    const struct unit *a = unit_find(from), *b = unit_find(to);
    return a && b && a->dimension == b->dimension ? a->size / b->size : 0;
}
