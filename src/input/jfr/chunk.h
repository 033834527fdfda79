/*
 * One chunk of a Java Flight Recorder file. A chunk stands alone: among its events are the
 * metadata, which gives every type's id and fields, and pools of constants, to which the other
 * events refer by key. All of that differs between recorders, so only names are relied on.
 */
#pragma once

#include "input/proto/wire.h"
#include "util/error.h"
#include "util/pool.h"

enum { JFR_HEADER_SIZE = 68 };

/* The fields that cprof has a use for. metadata.c lists their names. */
enum jfr_role {
    ROLE_NONE,
    ROLE_ALLOCATION_SIZE,
    ROLE_CLASS,
    ROLE_DESCRIPTOR,
    ROLE_DURATION,
    ROLE_FRAMES,
    ROLE_ID,
    ROLE_JAVA_NAME,
    ROLE_LINE,
    ROLE_METHOD,
    ROLE_NAME,
    ROLE_OS_NAME,
    ROLE_PERIOD,
    ROLE_SAMPLES,
    ROLE_STACK,
    ROLE_START,
    ROLE_STATE,
    ROLE_THREAD,
    ROLE_TLAB_SIZE,
    ROLE_TRUNCATED,
    ROLE_TYPE,
    ROLE_VALUE,
    ROLE_WEIGHT,
    ROLE_COUNT,
};

/* The events that cprof has a use for. */
enum jfr_kind {
    KIND_OTHER,
    KIND_SETTING,
    KIND_EXECUTION,
    KIND_CPU_TIME,
    KIND_WALL_CLOCK,
    KIND_ALLOCATION,
    KIND_TLAB,
    KIND_WAIT,
    KIND_COUNT,
};

enum jfr_shape { SHAPE_FIELDS, SHAPE_STRING, SHAPE_INTEGER, SHAPE_FIXED };

struct jfr_field {
    struct jfr_type *type;
    enum jfr_role role;
    bool is_array, is_key; /* a key stands for a constant of the type */
};

/* What a constant has been turned into, so that this is done once. */
struct jfr_memo {
    uint32_t purpose; /* 0 until then */
    uint32_t result;
};

struct jfr_constant {
    const uint8_t *at;
    struct jfr_memo memo;
};

struct jfr_type {
    enum jfr_shape shape;
    enum jfr_kind kind;
    unsigned size;      /* of a number that is not compressed */
    struct span fields; /* in the chunk's */
    struct key_set keys;
    VEC(struct jfr_constant) constants; /* one for each key */
};

struct jfr_chunk {
    const uint8_t *start, *end;
    bool has_compressed_integers;
    bool is_cut; /* it ends before its recorder had finished it */
    int64_t start_nanos, duration_nanos, start_ticks, ticks_per_second;

    struct key_set type_ids;
    VEC(struct jfr_type) types; /* one for each id */
    VEC(struct jfr_field) fields;
    /* The first fault, which all cursors share, and the event in which it lies. */
    const char *fault;
    const uint8_t *event;
};

/* Reads a chunk's header, and gives the size that it states, which may be 0. */
MUST_CHECK bool jfr_chunk_init(struct jfr_chunk *chunk, const uint8_t header[JFR_HEADER_SIZE],
                               uint64_t *size, struct error *err);
void jfr_chunk_deinit(struct jfr_chunk *chunk);
/* Finds the types and the constants among `bytes`, which start with the header. It may fault. */
void jfr_chunk_index(struct jfr_chunk *chunk, struct str bytes);
/* For jfr_chunk_index(). */
void jfr_read_metadata(struct jfr_chunk *chunk, struct cursor c);

/* An integer that takes `size` bytes unless it is compressed, to seven bits a byte. */
static ALWAYS_INLINE int64_t jfr_integer(const struct jfr_chunk *chunk, struct cursor *c,
                                         unsigned size)
{
    const bool compressed = chunk->has_compressed_integers && size > 1;
    uint64_t value = 0;
    for (unsigned i = 0; compressed || i < size; i++) {
        if (unlikely(c->pos == c->end)) {
            cursor_fail(c, "a value runs past the end of its event");
            return 0;
        }
        const uint64_t byte = *c->pos++;
        /* The ninth byte has no flag, so that nine hold 64 bits. */
        value = !compressed ? value << 8 | byte : value | (i < 8 ? byte & 0x7f : byte) << 7 * i;
        if (compressed && (byte < 0x80 || i == 8))
            break;
    }
    return size == 4 ? (int32_t)value : (int64_t)value;
}

/* A number of things that follow, each of which takes at least a byte. */
static inline size_t jfr_count(const struct jfr_chunk *chunk, struct cursor *c)
{
    const uint64_t count = (uint64_t)jfr_integer(chunk, c, 4);
    if (likely(count <= cursor_left(c)))
        return count;
    cursor_fail(c, "a count runs past the end of its event");
    return 0;
}

static inline struct jfr_type *jfr_type_of(const struct jfr_chunk *chunk, int64_t id)
{
    const uint32_t at = key_set_find(&chunk->type_ids, (uint64_t)id);
    return at == NO_INDEX ? NULL : &chunk->types.items[at];
}

/* All of the chunk's events, for jfr_next_event(). */
static inline struct cursor jfr_events(struct jfr_chunk *chunk)
{
    return (struct cursor){chunk->start + JFR_HEADER_SIZE, chunk->end, &chunk->fault};
}

/* Takes an event off `events`. False after the last whole one, and after a fault. */
bool jfr_next_event(struct jfr_chunk *chunk, struct cursor *events, int64_t *type_id,
                    struct cursor *body);

/* The fields of one event or object, by role. */
struct jfr_record {
    uint32_t roles; /* a bit for each that it has; the other values are not set */
    struct jfr_value {
        const struct jfr_field *field;
        const uint8_t *at;
        int64_t number; /* or the key */
    } values[ROLE_COUNT];
};

void jfr_unpack(struct jfr_chunk *chunk, const struct jfr_type *type, struct cursor *c,
                struct jfr_record *record);

/* NULL if the record has no such field. */
static inline const struct jfr_value *jfr_value(const struct jfr_record *record, enum jfr_role role)
{
    return record->roles >> role & 1 ? &record->values[role] : NULL;
}

static inline int64_t jfr_number(const struct jfr_record *record, enum jfr_role role)
{
    return jfr_value(record, role) ? record->values[role].number : 0;
}

/* A value that stands in its record, or a constant. The type is NULL if there is none. */
struct jfr_object {
    const struct jfr_type *type;
    struct cursor bytes;
    struct jfr_memo *memo; /* NULL unless it is a constant */
};

struct jfr_object jfr_object(struct jfr_chunk *chunk, const struct jfr_record *record,
                             enum jfr_role role);
/* Reads a string that is no key into `pool`. */
string_id jfr_string(struct jfr_chunk *chunk, struct cursor *c, struct pool *pool);
/* A field that is a string, or an object that has one as its value or its name. Else 0. */
string_id jfr_text(struct jfr_chunk *chunk, const struct jfr_record *record, enum jfr_role role,
                   struct pool *pool);
