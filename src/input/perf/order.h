/*
 * Puts a recording's records in order of time, a few megabytes at a time.
 *
 * Each CPU has a buffer of its own, and perf empties them in rounds. A record may so come after a
 * later one, but none is earlier than all that came before the last round but one.
 */
#pragma once

#include "input/perf/lane.h"
#include "input/perf/recording.h"
#include "util/os/parallel.h"

/* A sample, or a change to the threads and mappings that samples are read against. */
struct timed_record {
    uint64_t time;
    const char *bytes;
    uint64_t offset;
    uint32_t event; /* of a sample; NO_INDEX for a change */
    uint32_t place; /* in the order of reading */
    uint16_t lane;
    bool is_copy;
};

typedef VEC(struct timed_record) timed_record_vec;

struct timed_lane {
    struct lane lane;
    uint64_t latest;       /* the highest time so far */
    uint64_t round_latest; /* what that was at the end of the last round */
    uint64_t settled;      /* no record to come is earlier */
    uint64_t round_size;
};

struct order {
    struct perf_recording *recording;
    VEC(struct timed_lane) lanes;
    timed_record_vec batch; /* samples between two changes may be in any order */
    uint64_t bytes_read;
    bool ended;

    /* Until `ended`, another thread may be preparing the next batch. All below, and the lanes, are
     * its. */
    struct helper *helper;
    timed_record_vec waiting, next;
    bool failed;
    struct error error;
    /* perf notes a loss in the buffer, and newer versions count the same loss again at the end. */
    uint64_t lost_records, lost_samples;
    uint64_t samples, throttles;
};

void order_deinit(struct order *order);

/* Replaces the batch with the next, which may be empty. Sets `ended` with the last. */
MUST_CHECK bool order_next_batch(struct order *order, struct error *err);
/* Fails by saying where the record is, and what is wrong with it. */
bool order_reject(const struct timed_record *record, const char *fault, struct error *err);
