/* A V8 .cpuprofile: a tree of calls, and the node that was running at each sample. */
#pragma once

#include "input/format.h"

struct v8_tick {
    int64_t line, count;
};

struct v8_node {
    int64_t id, parent_id, hit_count;
    string_id name, url;
    int64_t line;                /* from 0, or -1 if there is none */
    struct span children, ticks; /* in the arrays below */
    bool has_parent_id;
};

/* What the JSON says, unchecked. Times are in microseconds. */
struct v8_profile {
    VEC(struct v8_node) nodes;
    VEC(int64_t) child_ids, sample_ids;
    VEC(struct v8_tick) ticks;
    VEC(double) time_deltas;
    double start_time, end_time;
};

/* Strings go to the builder's pool. The caller frees the arrays, whatever the result. */
MUST_CHECK bool v8_parse_json(struct stream *stream, struct builder *builder, struct v8_profile *v8,
                              struct error *err);
