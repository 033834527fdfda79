/* The units that values can be converted between. Any other unit is only a name. */
#pragma once

#include "util/str.h"

enum dimension { DIMENSION_MEMORY, DIMENSION_TIME, DIMENSION_GCU };

struct unit {
    enum dimension dimension;
    const char *symbol;
    const char *spellings; /* lower case, singular, separated by spaces */
    double size;           /* in the dimension's smallest unit */
    bool is_base;          /* the one to use when nothing suggests another */
};

/* Ignores case and a plural "s". NULL if the unit is not known. */
const struct unit *unit_find(struct str name);
const struct unit *unit_base(enum dimension dimension);
/* The largest unit in which `value`, which is in `from`, is at least 1; or else the base unit. */
const struct unit *unit_natural(double value, const struct unit *from);

static inline double unit_convert(double value, const struct unit *from, const struct unit *to)
{
    return value * from->size / to->size;
}

/* How many of unit `to` make one `from`: 1 if the names are equal, 0 if they do not convert. */
double unit_ratio(struct str from, struct str to);
