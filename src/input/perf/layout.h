/*
 * The numbers in perf.data, as linux/perf_event.h and perf's perf.data-file-format.txt give them.
 * They are stated here so that a recording can be read on any system.
 */
#pragma once

#include "util/str.h"

#define PERF_MAGIC "PERFILE2"
#define PERF_BIG_ENDIAN_MAGIC "2ELIFREP"

/* A record starts with a type of 32 bits, 16 bits of flags, and its whole size in 16 bits. */
enum { RECORD_HEADER_SIZE = 8, LARGEST_RECORD = UINT16_MAX };

enum record_type {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_THROTTLE = 5,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    RECORD_KSYMBOL = 17,
    /* perf itself writes those from here on, and they have no time. */
    RECORD_ATTR = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_FINISHED_ROUND = 68,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
    RECORD_TYPE_LIMIT = 256, /* far above any that is in use */
};

/* A record's flags. The lowest three bits are the processor's mode; the rest depend on the type. */
enum {
    MODE_MASK = 7,
    MODE_KERNEL = 1,
    MODE_USER = 2,
    MMAP_IS_DATA = 1 << 13,
    MMAP_HAS_BUILD_ID = 1 << 14,
    COMM_IS_EXEC = 1 << 13,
    FORK_IS_MADE_UP = 1 << 13, /* by perf, for a process that was already running */
    BUILD_ID_HAS_SIZE = 1 << 15,
    LOST_BY_FILTER = 1 << 15,
};

enum { BUILD_ID_SIZE = 20 };

/* The fields that an event's samples have. */
enum {
    SAMPLE_IP = 1 << 0,
    SAMPLE_TID = 1 << 1,
    SAMPLE_TIME = 1 << 2,
    SAMPLE_ADDR = 1 << 3,
    SAMPLE_READ = 1 << 4,
    SAMPLE_CALLCHAIN = 1 << 5,
    SAMPLE_ID = 1 << 6,
    SAMPLE_CPU = 1 << 7,
    SAMPLE_PERIOD = 1 << 8,
    SAMPLE_STREAM_ID = 1 << 9,
    SAMPLE_RAW = 1 << 10,
    SAMPLE_BRANCH_STACK = 1 << 11,
    SAMPLE_REGS_USER = 1 << 12,
    SAMPLE_STACK_USER = 1 << 13,
    SAMPLE_IDENTIFIER = 1 << 16,
};

/* The parts of SAMPLE_READ. */
enum { READ_ENABLED = 1, READ_RUNNING = 2, READ_ID = 4, READ_GROUP = 8, READ_LOST = 16 };

enum { BRANCH_CALL_STACK = 1 << 11, BRANCH_HW_INDEX = 1 << 17, BRANCH_COUNTERS = 1 << 19 };

/* An event's flags. */
#define EVENT_INHERITS (UINT64_C(1) << 1)
#define EVENT_EXCLUDES_USER (UINT64_C(1) << 4)
#define EVENT_EXCLUDES_KERNEL (UINT64_C(1) << 5)
#define EVENT_HAS_FREQUENCY (UINT64_C(1) << 10)
#define EVENT_STAMPS_ALL (UINT64_C(1) << 18) /* its other records end with a time and an id */
#define EVENT_DEFERS_CALLCHAIN (UINT64_C(1) << 38)

/* In a call chain, these say whose addresses follow. */
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define LOWEST_CONTEXT ((uint64_t)-4095)

enum { REGISTERS_64_BIT = 2 };

enum feature {
    FEATURE_BUILD_ID = 2,
    FEATURE_ARCH = 6,
    FEATURE_EVENT_DESC = 12,
    FEATURE_AUXTRACE = 18,
    FEATURE_STAT = 19,
    FEATURE_DIR_FORMAT = 24,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_COUNT = 256,
};

/* Reading past the end gives zeros or nothing, and is remembered, so one check at the end will do.
 */
struct cursor {
    struct str rest;
    bool overrun;
};

static inline struct str take_items(struct cursor *c, uint64_t count, size_t size)
{
    uint64_t length;
    if (unlikely(__builtin_mul_overflow(count, size, &length) || length > c->rest.len)) {
        *c = (struct cursor){str_take(c->rest, 0), true};
        return c->rest;
    }
    const struct str taken = {c->rest.ptr, length};
    c->rest = (struct str){taken.ptr + length, c->rest.len - length};
    return taken;
}

static inline struct str take_bytes(struct cursor *c, uint64_t count)
{
    return take_items(c, count, 1);
}

static inline uint64_t take_u64(struct cursor *c)
{
    const struct str bytes = take_bytes(c, sizeof(uint64_t));
    return bytes.len ? load_le64(bytes.ptr) : 0;
}

static inline uint32_t take_u32(struct cursor *c)
{
    const struct str bytes = take_bytes(c, sizeof(uint32_t));
    return bytes.len ? load_le32(bytes.ptr) : 0;
}

/* perf pads its strings with NULs. */
static inline struct str until_nul(struct str text)
{
    return str_take(text, strnlen(text.ptr, text.len));
}

/* The size of the fields of `present` that are among `wanted`, if each is one word. */
static inline size_t size_of_words(uint64_t present, uint64_t wanted)
{
    return sizeof(uint64_t) * (size_t)__builtin_popcountll(present & wanted);
}

struct record {
    uint32_t type;
    uint16_t flags;
    struct str body;
};

static inline size_t record_size(const char *header)
{
    return load_le32(header + 4) >> 16;
}

/* The record must be whole, and at least as long as its header. */
static inline struct record record_at(const char *header)
{
    return (struct record){load_le32(header),
                           (uint16_t)load_le32(header + 4),
                           {header + RECORD_HEADER_SIZE, record_size(header) - RECORD_HEADER_SIZE}};
}
