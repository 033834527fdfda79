/* How much a profile's values would vary from sampling alone, told from its header and values. */
#pragma once

#include "query/view.h"

enum sampling_method {
    METHOD_EXACT,
    METHOD_PERIODIC, /* every sample adds `period` */
    METHOD_COUNTED,  /* column `counts` has `period` times the samples that make up a value */
    METHOD_THINNED,  /* one event in `period` was kept; `counts` estimates them all */
    METHOD_HEAP,     /* one byte in `period` was picked, and with it its object */
};

struct sampling {
    enum sampling_method method;
    double period;
    uint32_t counts, bytes; /* columns, or NO_INDEX */
    double byte_size;       /* of the unit of `bytes` */
    double grain;           /* what one sample typically adds to a stored value; 0 if exact */
    bool follows_clock;     /* the samples are ticks, so a slower machine gives more */
    bool is_measured;       /* the values were timed, and vary between runs by an unknown amount */
    bool is_uniform;        /* every sample adds just that, and none is negative */
};

/* `source` is the profile that the view is of: all of its values are evidence. */
void sampling_init(struct sampling *sampling, const struct view *view,
                   const struct profile *source);
/* The variance of a sample's stored value, divided by the magnitude of that value. */
double sampling_grain(const struct sampling *sampling, const struct view *view, size_t sample);
