/* How a view's weight divides among the values of each label. */
#pragma once

#include "query/view.h"

struct label_total {
    struct str key, value; /* a number is as it is shown, so close ones may share a total */
    int64_t sum;
};

struct label_key_total {
    struct str key;
    int64_t sum;
    struct span values; /* the heaviest first */
};

struct label_totals {
    VEC(struct label_key_total) keys; /* in order of name */
    VEC(struct label_total) values;
    struct pool strings;
};

/* Call label_totals_deinit() even if this fails. */
MUST_CHECK bool label_totals_init(struct label_totals *totals, const struct view *view,
                                  struct error *err);
void label_totals_deinit(struct label_totals *totals);
