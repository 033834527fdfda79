/* Lets one core decompress while another decodes, through a ring of chunks. */
#include "input/stream/stream.h"
#include "util/os/monitor.h"
#include "util/os/parallel.h"

/* A chunk is too small for malloc() to map it apart, so its pages serve the report afterwards. */
enum { CHUNK_SIZE = 96 << 10, CHUNK_COUNT = 4 };

struct chunk {
    ssize_t size; /* as the inner source's read() returned it */
    uint8_t *bytes;
};

struct read_ahead {
    struct source source;
    struct source *inner;
    struct helper *helper;
    struct monitor monitor;
    size_t filled, drained; /* chunks so far; `monitor` guards these and `closing` */
    bool closing;
    size_t taken; /* bytes of the oldest chunk that have been read */
    struct error error;
    struct chunk chunks[CHUNK_COUNT];
};

static void fill_chunks(void *argument)
{
    struct read_ahead *self = argument;
    for (bool more = true; more;) {
        struct chunk *chunk = &self->chunks[self->filled % CHUNK_COUNT];
        chunk->size = self->inner->read(self->inner, chunk->bytes, CHUNK_SIZE, &self->error);
        more = chunk->size > 0;
        monitor_enter(&self->monitor);
        self->filled++;
        monitor_notify(&self->monitor);
        while (more && self->filled - self->drained == CHUNK_COUNT && !self->closing)
            monitor_wait(&self->monitor);
        more &= !self->closing;
        monitor_leave(&self->monitor);
    }
}

static ssize_t read_chunks(struct source *source, uint8_t *buffer, size_t size, struct error *err)
{
    struct read_ahead *self = (struct read_ahead *)source;
    monitor_enter(&self->monitor);
    while (self->filled == self->drained)
        monitor_wait(&self->monitor);
    monitor_leave(&self->monitor);

    const struct chunk *chunk = &self->chunks[self->drained % CHUNK_COUNT];
    if (chunk->size < 0)
        *err = self->error;
    if (chunk->size <= 0)
        return chunk->size;
    size = MIN(size, (size_t)chunk->size - self->taken);
    memcpy(buffer, chunk->bytes + self->taken, size);
    if ((self->taken += size) == (size_t)chunk->size) {
        self->taken = 0;
        monitor_enter(&self->monitor);
        self->drained++;
        monitor_notify(&self->monitor);
        monitor_leave(&self->monitor);
    }
    return (ssize_t)size;
}

static void free_ring(struct read_ahead *self)
{
    for (size_t i = 0; i < CHUNK_COUNT; i++)
        free(self->chunks[i].bytes);
    free(self);
}

static void destroy(struct source *source)
{
    struct read_ahead *self = (struct read_ahead *)source;
    monitor_enter(&self->monitor);
    self->closing = true;
    monitor_notify(&self->monitor);
    monitor_leave(&self->monitor);
    helper_finish(self->helper);
    self->inner->destroy(self->inner);
    free_ring(self);
}

struct source *source_read_ahead(struct source *inner)
{
    struct read_ahead *self = mem_alloc(1, sizeof *self);
    *self = (struct read_ahead){{read_chunks, destroy}, inner, .monitor = MONITOR_INITIALIZER};
    for (size_t i = 0; i < CHUNK_COUNT; i++)
        self->chunks[i].bytes = mem_alloc(CHUNK_SIZE, 1);
    if ((self->helper = helper_start(fill_chunks, self)))
        return &self->source;
    free_ring(self);
    return inner;
}
