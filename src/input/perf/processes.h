/* The threads of a recording and what they have mapped, as of the last change that was applied. */
#pragma once

#include "input/perf/recording.h"

/* A run of a file's code, at the address where it was first seen; or all of a JIT's code. */
struct object {
    struct mapping mapping;
    string_id function; /* if the kernel generated the code, and named it */
    uint32_t index;     /* among the profile's mappings, or NO_INDEX until a sample needs it */
    bool is_kernel;
    uint64_t samples; /* of the processes whose program this is */
};

struct region {
    uint64_t start, end;
    uint64_t shift; /* what to add to an address here to get that in the object's mapping */
    uint32_t object;
};

/* Processes share one until either of them maps something. */
struct address_space {
    VEC(struct region) regions; /* ascending, and without overlaps */
    uint32_t version;           /* no other space, or state of this one, has the same */
    uint32_t users;
    size_t inherited; /* how many regions it began with */
    uint32_t program; /* the object that was mapped first */
};

struct process {
    struct address_space *space; /* NULL if nothing is known */
    bool has_executed;           /* so its next mapping starts a new space */
};

struct thread {
    string_id command; /* or 0 */
    uint32_t labels;   /* 0 until a sample needs them */
    int32_t pid;       /* as of those labels */
};

struct object_key {
    uint64_t offset, size, inode;
    string_id file, build_id, function, is_kernel;
};

/* One small record can make a child process copy all of its parent's regions. */
enum { MAX_INHERITED_REGIONS = 1 << 24 };

struct processes {
    const struct perf_recording *recording;
    struct process kernel;
    struct key_set pids, tids;
    VEC(struct process) processes; /* by the number of the pid */
    VEC(struct thread) threads;    /* by the number of the tid */
    struct table object_table;
    VEC(struct object_key) object_keys;
    VEC(struct object) objects;
    uint32_t last_version;
    size_t inherited_regions; /* of all spaces */
};

void processes_deinit(struct processes *all);

/* Applies a mapping, a fork, a new name or a kernel symbol. False if the record is damaged. */
MUST_CHECK bool processes_change(struct processes *all, struct record record);

/* Valid until the next thread is asked for. */
struct thread *processes_thread(struct processes *all, int32_t tid);
/* NULL if nothing is known. Valid until the next change. */
const struct address_space *processes_space(const struct processes *all, int32_t pid);
/* The object's mapping with its build ID, which a pipe gives only just before its first sample. */
struct mapping processes_mapping(const struct processes *all, const struct object *object);

/* NULL if the address is in none, or if `space` is NULL. */
const struct region *space_find(const struct address_space *space, uint64_t address);

/* Where an address belongs in a cache of `size` entries, each of which notes the space's version.
 */
static inline size_t space_cache_slot(const struct address_space *space, uint64_t address,
                                      size_t size)
{
    return (size_t)((address + space->version * 0x1003U) * 0x9e3779b97f4a7c15U >> 40) % size;
}
