/*
 * One value of -tagfocus or -tagignore: an optional "key=", then a range such as 4kb:1mb, or
 * patterns separated by commas. With a key, any pattern may match that label's value; without one,
 * each must match some label's "key:value".
 */
#pragma once

#include "profile/quantity.h"
#include "query/view.h"
#include "util/out.h"
#include "util/pattern.h"

struct label_test {
    const struct view *view;
    struct str key, value;
    bool is_range;
    struct str unit_name;
    const struct unit *unit;
    amount low, high; /* in that unit */
    VEC(struct pattern *) patterns;
    struct out scratch;
};

/* `text` must outlive the test. Call label_test_deinit() even if this fails. */
MUST_CHECK bool label_test_init(struct label_test *test, const struct view *view, const char *text,
                                struct error *err);
void label_test_deinit(struct label_test *test);

bool label_test_passes(struct label_test *test, uint32_t label_set);
