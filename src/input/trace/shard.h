/* A share of the goroutines, and the replay of their steps from all threads in one order. */
#pragma once

#include "input/trace/goroutine.h"

struct queued {
    int64_t time;
    uint32_t position;
};

/* All zeros is an empty one. Each is written by another core, so they share no cache line. */
struct shard {
    _Alignas(128) VEC(struct goroutine) goroutines; /* some have ended, or are yet to begin */
    struct table by_id;
    size_t ended;
    VEC(struct position) positions;
    VEC(struct queued) queue; /* a heap, the earliest first */
    struct ledger ledger;
    /* Once the replay has failed: the goroutine whose steps make no sense. */
    bool failed;
    uint64_t culprit;
};

/* Replays the generation's steps for shard number `index`. */
void shard_replay(struct shard *shard, size_t index, const struct replay_context *context);
/* Books the time of the goroutines that outlive the trace. */
void shard_finish(struct shard *shard, int64_t end);
/* Leaves an empty one. */
void shard_deinit(struct shard *shard);
