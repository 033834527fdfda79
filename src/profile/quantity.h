/* Values and percentages as text, rounded exactly as pprof rounds them. */
#pragma once

#include "profile/units.h"

/* How to show the values of one column or label. */
struct notation {
    const struct unit *from; /* NULL if the unit is not a known one */
    const struct unit *to;   /* NULL: each value in its own natural unit */
    struct str suffix;       /* follows a value of an unknown unit */
    double factor;           /* applied to a stored value first */
};

/* NUL-terminated, and printable. */
struct quantity {
    char text[79];
    uint8_t len;
};

/* Values in `unit`, shown in the unit named `wanted` if that is a known one. */
struct notation notation_of(struct str unit, struct str wanted);

struct quantity format_value(const struct notation *notation, int64_t value);
/* The share's magnitude, six columns wide: "  100%", "12.34%", "0.012%". */
struct quantity format_percent(int64_t part, int64_t whole);

static inline struct str quantity_str(const struct quantity *quantity)
{
    return (struct str){quantity->text, quantity->len};
}
