/* Judging each location once, so that the pass over the samples is look-ups alone. */
#pragma once

#include "profile/profile.h"
#include "util/pattern.h"

/* A frame matches a pattern if either of these holds. */
static inline bool line_matches(const struct profile *p, const struct line *line,
                                struct pattern *pattern)
{
    const struct function *function = line_function(p, line);
    return pattern_matches_id(pattern, function->name) ||
           pattern_matches_id(pattern, function->file);
}

static inline bool object_matches(const struct profile *p, const struct location *location,
                                  struct pattern *pattern)
{
    return location->mapping != NO_INDEX &&
           pattern_matches_id(pattern, location_object(p, location));
}

enum mark { FOCUSED = 1, IGNORED = 2, HIDDEN = 4 };

/*
 * Given the marks of each location, keeps the samples that have a FOCUSED frame and no IGNORED one.
 * With `hides` it also removes the HIDDEN frames, and then the samples that have none left.
 */
void filter_by_marks(struct profile *profile, const uint8_t *marks, bool hides);
