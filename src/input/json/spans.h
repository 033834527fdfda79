/* Stretches of time on one thread, which become stacks by lying within each other. */
#pragma once

#include "input/json/stack_tree.h"

/* The end of a span that had not ended when the recording did. */
#define SPAN_UNFINISHED INT64_MAX

struct timed_span {
    int64_t start, end;
    uint32_t frame; /* the caller's number for it */
    uint32_t order; /* in the file */
};

/* All zeros is empty. */
struct spans {
    VEC(struct timed_span) whole;
    /* Beginnings, and ends, whose frame is NO_INDEX. Only `start` is set. */
    VEC(struct timed_span) halves;
};

void spans_deinit(struct spans *spans);

struct nesting {
    struct stack_tree *tree; /* gets branches whose locations are the spans' frames */
    /* The set of labels for the time that a frame spends outside of any other. */
    uint32_t (*labels_of)(void *context, uint32_t frame);
    void *context;
    int64_t start, end; /* of the recording */
};

/* Charges each moment to the innermost span around it, in the profile's one column. */
void spans_nest(struct spans *spans, const struct nesting *nesting);
