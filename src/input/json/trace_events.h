/* The trace-event format of Chrome, Node.js, Clang and Bazel. */
#pragma once

#include "input/json/v8.h"

/* Events may come in any order, so all that count are kept. */
struct trace_events {
    struct js_functions *functions;
    struct pool words; /* names and ids, most of which never reach the profile */
    struct key_set thread_ids;
    VEC(struct trace_thread) threads;
    VEC(struct trace_frame) frames;
    struct table frame_table;
    VEC(struct trace_chunk) chunks;
    size_t count;       /* of all events */
    int64_t start, end; /* of those that have durations */
};

void trace_events_init(struct trace_events *trace, struct js_functions *functions);
void trace_events_deinit(struct trace_events *trace);
/* Reads an array of events. One that `may_stay_open` can end after any event. */
void trace_events_read(struct trace_events *trace, struct json *json, bool may_stay_open);
/* Adds V8's samples if the trace has any, and otherwise its durations. */
MUST_CHECK bool trace_events_add(struct trace_events *trace, struct stack_tree *tree,
                                 struct error *err);
