/*
 * The protobuf wire format, through one bounds-checked cursor. A fault moves the cursor to its end
 * and is kept, so a reader checks once, after its loop.
 */
#pragma once

#include "util/base.h"

enum wire_type { WIRE_VARINT = 0, WIRE_FIXED64 = 1, WIRE_BYTES = 2, WIRE_FIXED32 = 5 };

/* A field's key. A reader switches on it, so a field of the wrong type is not mistaken. */
#define WIRE_KEY(number, type) ((number) << 3 | (type))

enum { MAX_VARINT_SIZE = 10 };

struct cursor {
    const uint8_t *pos, *end;
    const char **fault; /* shared with the cursors of nested messages; the first fault stays */
};

static inline size_t cursor_left(const struct cursor *c)
{
    return (size_t)(c->end - c->pos);
}

static ALWAYS_INLINE void cursor_fail(struct cursor *c, const char *fault)
{
    if (!*c->fault)
        *c->fault = fault;
    c->pos = c->end;
}

static ALWAYS_INLINE uint64_t wire_varint(struct cursor *c)
{
    if (likely(c->pos < c->end && *c->pos < 0x80))
        return *c->pos++;
    uint64_t value = 0;
    for (int shift = 0; shift < 7 * MAX_VARINT_SIZE; shift += 7) {
        if (unlikely(c->pos == c->end)) {
            cursor_fail(c, "a number is cut short");
            return 0;
        }
        const uint8_t byte = *c->pos++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    cursor_fail(c, "a varint is longer than 10 bytes");
    return 0;
}

static ALWAYS_INLINE struct cursor cursor_take(struct cursor *c, uint64_t size)
{
    if (unlikely(size > cursor_left(c))) {
        cursor_fail(c, "a field's length runs past the end of its message");
        size = 0;
    }
    c->pos += size;
    return (struct cursor){c->pos - size, c->pos, c->fault};
}

/* The contents of a length-delimited field. */
static ALWAYS_INLINE struct cursor wire_bytes(struct cursor *c)
{
    return cursor_take(c, wire_varint(c));
}

/* Reads what precedes a field's payload, and gives the payload's size. */
static ALWAYS_INLINE uint64_t wire_payload_size(struct cursor *c, uint64_t key)
{
    if (key >> 3 == 0 || key > UINT32_MAX) {
        cursor_fail(c, "a field number is invalid");
        return 0;
    }
    switch (key & 7) {
    case WIRE_BYTES:
        return wire_varint(c);
    case WIRE_VARINT:
        wire_varint(c);
        return 0;
    case WIRE_FIXED64:
        return 8;
    case WIRE_FIXED32:
        return 4;
    default:
        cursor_fail(c, "a field has an unknown wire type");
        return 0;
    }
}

/* Skips a field that the reader has no case for, in a message whose fields are 1 to `known`. */
static ALWAYS_INLINE void wire_skip(struct cursor *c, uint64_t key, unsigned known)
{
    if (key >> 3 != 0 && key >> 3 <= known)
        cursor_fail(c, "a field has the wrong wire type");
    cursor_take(c, wire_payload_size(c, key));
}
