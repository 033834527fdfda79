/* Judging each location once, so that the pass over the samples is look-ups alone. */
#pragma once

#include "query/stacks.h"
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

/* The union of the marks of a stack's locations. Four at a time, the loop ends more predictably. */
static inline uint8_t stack_marks(const struct profile *p, struct span stack, const uint8_t *marks)
{
    const uint32_t *frames = p->frames.items + stack.first;
    uint8_t all = 0;
    for (size_t i = 0; i < stack.count; i += LANES)
        for_each_lane (lane)
            all |= marks[frames[MIN(i + lane, stack.count - 1)]];
    return all;
}

enum mark { FOCUSED = 1, IGNORED = 2, HIDDEN = 4 };

/*
 * Given the marks of each location, keeps the samples that have a FOCUSED frame and no IGNORED one.
 * With `hides` it also removes the HIDDEN frames, and then the samples that have none left.
 */
void filter_by_marks(struct view *view, const uint8_t *marks, bool hides);
