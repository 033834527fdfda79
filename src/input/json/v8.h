/* What V8 writes: CPU profiles, whole or in the chunks of a trace, and heap profiles. */
#pragma once

#include "input/json/packed.h"
#include "input/json/parser.h"
#include "input/json/stack_tree.h"

/* Lines and columns count from 1, and are 0 if unknown. */
struct js_frame {
    string_id name, url;
    int32_t line, column;
};

/* JavaScript's functions, each made once. */
struct js_functions {
    struct builder *builder;
    VEC(struct js_frame) frames;
    struct table table;
    index_vec locations; /* of each frame */
    VEC(struct js_anonymous) anonymous;
};

void js_functions_deinit(struct js_functions *functions);
/* The location of the function's first line, or NO_INDEX for the root, which is no function. */
uint32_t js_locate(struct js_functions *functions, struct js_frame frame);
/* The same for a `callFrame` object. */
uint32_t js_read_call_frame(struct js_functions *functions, struct json *json);
/* After the last: tells apart anonymous functions from different files of one name. */
void js_functions_finish(struct js_functions *functions);

struct v8_node {
    int64_t id, hits;
    uint32_t location;
    struct span ticks;
};

struct v8_link {
    int64_t parent_id, child_id;
};

struct v8_tick {
    int64_t line, count;
};

/* A CPU profile or a chunk of one, unchecked. Times are in nanoseconds. All zeros is empty. */
struct v8_cpu {
    VEC(struct v8_node) nodes;
    VEC(struct v8_link) links;
    VEC(struct v8_tick) ticks;
    struct packed samples; /* the id of the node that was running */
    struct packed deltas;  /* the time since the sample before */
    struct packed lines;   /* where it was running; only chunks have these */
    int64_t start, end;
};

void v8_cpu_deinit(struct v8_cpu *cpu);
/* Reads the value of `key` if that is a member of a CPU profile, and returns whether it is. */
bool v8_cpu_member(struct v8_cpu *cpu, struct js_functions *functions, struct json *json,
                   struct str key);
void v8_cpu_append(struct v8_cpu *cpu, const struct v8_cpu *chunk);
/* For a profile whose text was cut: forgets the list that broke off. */
void v8_cpu_salvage(struct v8_cpu *cpu);

/* The thread that a CPU profile is of. Times are since the start of the whole recording. */
struct v8_thread {
    uint32_t labels;
    int64_t start;   /* of this profile */
    int64_t covered; /* earlier profiles of the thread have charged its time up to here */
};

void v8_cpu_columns(struct builder *builder);
/* Adds the samples, and moves `thread->covered` past them. */
MUST_CHECK bool v8_cpu_add(struct v8_cpu *cpu, struct v8_thread *thread, struct stack_tree *tree,
                           struct error *err);

/* A .heapprofile. All zeros is empty. */
struct v8_heap {
    VEC(struct v8_holder) holders;
    struct packed samples; /* the id of the node that made each allocation */
    bool has_old_layout;   /* it is a CPU profile, from when those too had a `head` */
};

void v8_heap_deinit(struct v8_heap *heap);
void v8_heap_read_head(struct v8_heap *heap, struct js_functions *functions, struct json *json,
                       struct stack_tree *tree);
void v8_heap_read_sample(struct v8_heap *heap, struct json *json);
void v8_heap_add(const struct v8_heap *heap, struct stack_tree *tree);
