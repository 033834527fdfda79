/* Values and percentages as text, rounded exactly as pprof rounds them. */
#pragma once

#include "profile/units.h"
#include "util/amount.h"

/* From a stored value to one in the profile's unit. */
struct scaling {
    int64_t denominator;
    double divisor;
};

static inline amount scaled_value(struct scaling scaling, int64_t stored)
{
    return amount_over(amount_over(amount_whole(stored), amount_whole(scaling.denominator)),
                       amount_real(scaling.divisor));
}

/* As unit_ratio(), whose double cannot hold such a ratio as a thousandth. */
amount exact_unit_ratio(struct str from, struct str to);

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
/* A number that is already in the profile's unit, so the notation's factor does not apply. */
struct quantity format_amount(const struct notation *notation, amount value);
/* The same with its sign, unless it shows as 0. */
struct quantity format_growth(const struct notation *notation, amount growth);
/* A signed percentage: "+12.5%", or "from 0" if it is not finite. */
struct quantity format_change(double percent);
struct quantity quantity_printf(const char *format, ...) PRINTF_LIKE(1);

static inline struct str quantity_str(const struct quantity *quantity)
{
    return (struct str){quantity->text, quantity->len};
}
