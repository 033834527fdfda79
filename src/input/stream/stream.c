#include "input/stream/stream.h"

#include <errno.h>
#include <unistd.h>

#include "util/os/descriptor.h"
#include "util/task.h"

enum { INITIAL_CAPACITY = 96 << 10 };

struct fd_source {
    struct source source;
    int fd;
};

static ssize_t read_fd(struct source *source, uint8_t *buffer, size_t size, struct error *err)
{
    const int fd = ((const struct fd_source *)source)->fd;
    if (!task_await_input(fd, err))
        return -1;
    const ssize_t count = UNINTERRUPTED(read(fd, buffer, size));
    if (count < 0)
        error_set(err, "%s", strerror(errno));
    return count;
}

static void destroy_fd(struct source *source)
{
    close(((struct fd_source *)source)->fd);
    free(source);
}

static int descriptor_of(const struct source *source)
{
    return ((const struct fd_source *)source)->fd;
}

struct source *source_from_fd(int fd)
{
    struct fd_source *self = mem_alloc(1, sizeof *self);
    *self = (struct fd_source){{read_fd, destroy_fd, descriptor_of}, fd};
    return &self->source;
}

struct memory_source {
    struct source source;
    struct str rest;
};

static ssize_t read_memory(struct source *source, uint8_t *buffer, size_t size, struct error *err)
{
    (void)err;
    struct memory_source *self = (struct memory_source *)source;
    const struct str next = str_take(self->rest, size);
    memcpy(buffer, next.ptr, next.len);
    self->rest = str_drop(self->rest, size);
    return (ssize_t)next.len;
}

static void destroy_memory(struct source *source)
{
    free(source);
}

struct source *source_from_memory(struct str bytes)
{
    struct memory_source *self = mem_alloc(1, sizeof *self);
    *self = (struct memory_source){{read_memory, destroy_memory}, bytes};
    return &self->source;
}

void stream_init(struct stream *stream, struct source *source)
{
    uint8_t *buffer = mem_alloc(INITIAL_CAPACITY + STREAM_PADDING, 1);
    *stream = (struct stream){buffer, buffer, .source = source, .buffer = buffer,
                              .capacity = INITIAL_CAPACITY};
}

void stream_deinit(struct stream *stream)
{
    if (stream->source)
        stream->source->destroy(stream->source);
    free(stream->buffer);
    *stream = (struct stream){0};
}

int stream_whole_file(const struct stream *stream)
{
    if (!stream->source->descriptor)
        return -1;
    const int fd = stream->source->descriptor(stream->source);
    return lseek(fd, 0, SEEK_CUR) == (off_t)stream->end_offset ? fd : -1;
}

static ssize_t read_source(struct stream *stream, size_t held)
{
    if (!task_check(&stream->error))
        return -1;
    return stream->source->read(stream->source, stream->buffer + held, stream->capacity - held,
                                &stream->error);
}

bool stream_refill(struct stream *stream, size_t size)
{
    if (stream->ended)
        return false;
    size_t held = stream_available(stream);
    if (stream->pos != stream->buffer)
        memmove(stream->buffer, stream->pos, held);
    while (held < size && !stream->ended) {
        if (held == stream->capacity) {
            stream->capacity *= 2;
            stream->buffer = mem_resize(stream->buffer, stream->capacity + STREAM_PADDING, 1);
        }
        ssize_t count = read_source(stream, held);
        if (count > 0 && stream->end_offset > MAX_INPUT_SIZE) {
            error_set(&stream->error, "larger than the limit of %d GiB",
                      (int)(MAX_INPUT_SIZE >> 30));
            count = -1;
        }
        stream->ended = count <= 0;
        stream->failed = count < 0;
        held += (size_t)MAX(count, 0);
        stream->end_offset += (size_t)MAX(count, 0);
    }
    memset(stream->buffer + held, 0, STREAM_PADDING);
    stream->pos = stream->buffer;
    stream->end = stream->buffer + held;
    return held >= size;
}
