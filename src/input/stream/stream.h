/* A window that slides over a file, a pipe or what a decompressor makes of one. */
#pragma once

#include <sys/types.h>

#include "util/error.h"
#include "util/str.h"

/* Limits, far above real use: what one input may inflate to, and one record or line of it. */
#define MAX_INPUT_SIZE (UINT64_C(16) << 30)
enum { MAX_RECORD_SIZE = 256 << 20 };

/* This many bytes past a stream's `end` may be read, so that fast loops need no tail case. */
enum { STREAM_PADDING = 80 };

/* Where bytes come from. An implementation embeds this as its first member. */
struct source {
    /* The number of bytes read, 0 at the end, or -1 with `err` set. */
    ssize_t (*read)(struct source *source, uint8_t *buffer, size_t size, struct error *err);
    void (*destroy)(struct source *source);
    /* The descriptor whose bytes it gives as they are. Other sources leave this NULL. */
    int (*descriptor)(const struct source *source);
};

struct stream {
    const uint8_t *pos, *end; /* the bytes at hand; a reader advances `pos` */
    uint64_t end_offset;      /* how many bytes of the input lie before `end` */
    bool ended;               /* nothing follows `end` */
    bool failed;              /* it ended early, and `error` says why */
    struct error error;
    struct source *source;
    uint8_t *buffer;
    size_t capacity;
};

#define AUTO_STREAM CLEANUP(stream_deinit)

/* Closes `fd` when it is destroyed. */
struct source *source_from_fd(int fd);
/* `bytes` must outlive the source. */
struct source *source_from_memory(struct str bytes);
/* Reads `inner`, which it takes over and which must never block for long, on another thread. */
struct source *source_read_ahead(struct source *inner);

/* Takes over `source`. */
void stream_init(struct stream *stream, struct source *source);
/* Accepts all zeros. */
void stream_deinit(struct stream *stream);

/* The descriptor of the regular file that the stream reads from its start, or else -1. */
int stream_whole_file(const struct stream *stream);

static inline size_t stream_available(const struct stream *stream)
{
    return (size_t)(stream->end - stream->pos);
}

static inline struct str stream_window(const struct stream *stream)
{
    return (struct str){(const char *)stream->pos, stream_available(stream)};
}

static inline uint64_t stream_offset(const struct stream *stream)
{
    return stream->end_offset - stream_available(stream);
}

bool stream_refill(struct stream *stream, size_t size);

/*
 * Brings at least `size` bytes to hand, which may move the window. False if the input ends or
 * fails first. Memory grows with the bytes that arrive, not with `size`.
 */
static inline bool stream_need(struct stream *stream, size_t size)
{
    return likely(stream_available(stream) >= size) || stream_refill(stream, size);
}
