/* Turns a chunk's threads, classes and stacks into a profile's names and locations. */
#pragma once

#include "input/jfr/chunk.h"
#include "profile/builder.h"

struct java_stack {
    struct span frames; /* the leaf first */
    bool is_truncated;
};

/* All zeros but for the builder is empty. */
struct java {
    struct builder *builder;
    struct key_set libraries; /* the names of all mappings but the first */
    /* These belong to one chunk. */
    VEC(struct java_method) methods;
    VEC(struct java_stack) stacks;
    index_vec frames;
    size_t names_size;
};

void java_deinit(struct java *java);
void java_start_chunk(struct java *java);

/* These take an event, and give 0 or NULL if it has no such thing. */
string_id java_thread(struct java *java, struct jfr_chunk *chunk, const struct jfr_record *event);
string_id java_class(struct java *java, struct jfr_chunk *chunk, const struct jfr_record *event);
/* The result is valid until the next call. */
const struct java_stack *java_stack(struct java *java, struct jfr_chunk *chunk,
                                    const struct jfr_record *event);
