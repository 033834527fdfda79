/* Turns the sample records of perf.data into the profile's samples, locations and mappings. */
#pragma once

#include "input/perf/order.h"
#include "input/perf/samples.h"
#include "input/perf/unwind.h"

struct stacks {
    struct perf_recording *recording;
    struct processes processes;
    struct unwinder unwinder;
    struct perf_samples samples;
    struct known_location *cache;
    uint32_t unknown; /* the location of every address that is in no mapping, or NO_INDEX */

    /* For groups that are read on each sample of their leader: the last value of each counter. */
    struct key_set counters;
    VEC(uint64_t) counts;

    VEC(struct sample_record) records;
    VEC(struct stack_dump) dumps;
    VEC(struct unwound) unwound;
    index_vec stack;
};

void stacks_init(struct stacks *stacks, struct perf_recording *recording,
                 const struct unwind_source *rules);
void stacks_deinit(struct stacks *stacks);

MUST_CHECK bool stacks_add_batch(struct stacks *stacks, const timed_record_vec *batch,
                                 struct error *err);
void stacks_finish(struct stacks *stacks);
