/* What perf.data says about itself: its events, its machine, and the build IDs of its binaries. */
#pragma once

#include "input/perf/layout.h"
#include "input/stream/stream.h"
#include "profile/builder.h"

/* The parts of a perf_event_attr that matter here. */
struct perf_event {
    uint32_t type, stack_size;
    uint64_t config, period, flags;
    uint64_t fields, read_fields, branch_fields, registers; /* what its samples hold */
    uint8_t id_at, time_at;                       /* offsets in a sample's body, or NOT_RECORDED */
    uint8_t bytes_before_ip, bytes_before_period; /* of the fields that a sample is read past */
    string_id name;                               /* or 0 */
    uint32_t column;                              /* 0 until it has a sample */
};

enum { NOT_RECORDED = UINT8_MAX };

enum machine { MACHINE_OTHER, MACHINE_X86_64, MACHINE_ARM64 };

/* Its strings are the builder's. */
struct perf_recording {
    struct builder *builder;
    VEC(struct perf_event) events;
    struct key_set ids;  /* an event has one for each CPU or thread */
    index_vec id_events; /* for each of those */
    struct key_set files;
    index_vec build_ids; /* for each of those */
    string_id kernel_build_id, architecture;
    uint64_t wall_nanos, clock_nanos; /* one moment on both clocks, or zeros */
    bool has_trace, has_only_counts;
    bool has_more_files; /* the samples are in data.0, data.1... beside this file */
};

void recording_deinit(struct perf_recording *recording);

/* Whether perf wrote this to a pipe, and so put in records what a file has in its header. */
bool recording_is_piped(struct str head);
/* Reads the header and the end of a file, and finds its records. */
MUST_CHECK bool recording_read_file(struct perf_recording *recording, struct str file,
                                    struct str *records, struct error *err);
/* Reads the records that open a pipe, but leaves them in the stream. They take `*size` bytes. */
MUST_CHECK bool recording_read_pipe(struct perf_recording *recording, struct stream *stream,
                                    size_t *size, struct error *err);
/* Takes in one of perf's own records. False if it is damaged. */
MUST_CHECK bool recording_note(struct perf_recording *recording, struct record record);

enum machine recording_machine(const struct perf_recording *recording,
                               const struct perf_event *event);
/* What the recording holds that only perf can decode, or NULL. */
const char *recording_needs_perf(const struct perf_recording *recording);
/* A recording that lost its end has no names, but the common events are known by their numbers. */
struct str recording_event_name(const struct perf_recording *recording, struct perf_event *event);

/* The index of the event with this id, or NO_INDEX. */
static inline uint32_t recording_find_event(const struct perf_recording *recording, uint64_t id)
{
    const uint32_t found = key_set_find(&recording->ids, id);
    return found == NO_INDEX ? NO_INDEX : recording->id_events.items[found];
}

/* The ID in hex. */
string_id build_id_string(struct builder *builder, struct str bytes);
/* The ID that the recording lists for a file, or 0. */
string_id recording_build_id(const struct perf_recording *recording, string_id file);
