/* The sample types, labels and times of a recording by perf, for its text and perf.data alike. */
#pragma once

#include "profile/builder.h"

/* Each sample has a value for each event, so more would cost memory out of proportion. */
enum { MAX_EVENTS = 255 };

struct perf_samples {
    struct builder *builder;
    struct key_set events; /* as perf names them */
    index_vec columns;     /* for each of those */
    bool has_times;
    int64_t first_nanos, last_nanos;
    uint64_t counts[1 + MAX_EVENTS]; /* of samples, by column */
    int64_t values[1 + MAX_EVENTS];  /* all zeros between samples */
};

struct perf_sample {
    uint32_t labels;
    uint32_t column; /* 0 if the event is unknown */
    int64_t period;
    int64_t nanos; /* on perf's clock, or -1 */
};

void perf_samples_init(struct perf_samples *samples, struct builder *builder);
void perf_samples_deinit(struct perf_samples *samples);

/* The column of an event, which is added if need be. */
MUST_CHECK bool perf_samples_column(struct perf_samples *samples, struct str event, bool has_period,
                                    uint32_t *column, struct error *err);
/* The label set of a thread. What is unknown is empty. */
uint32_t perf_samples_labels(struct perf_samples *samples, struct str command, struct str pid,
                             struct str tid);
void perf_samples_add(struct perf_samples *samples, const uint32_t *stack, size_t depth,
                      struct perf_sample sample);
/* Sets the duration, and chooses the default event. */
void perf_samples_finish(struct perf_samples *samples);
