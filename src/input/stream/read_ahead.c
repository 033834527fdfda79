/* Lets one core decompress while another decodes, through a ring of chunks. */
#include <pthread.h>

#include "input/stream/stream.h"
#include "util/os/parallel.h"

enum { CHUNK_SIZE = 128 << 10, CHUNK_COUNT = 8 };

struct chunk {
    ssize_t size; /* as the inner source's read() returned it */
    uint8_t bytes[CHUNK_SIZE];
};

struct read_ahead {
    struct source source;
    struct source *inner;
    struct helper *helper;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t filled, drained; /* chunks so far; `lock` guards these and `closing` */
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
        pthread_mutex_lock(&self->lock);
        self->filled++;
        pthread_cond_signal(&self->changed);
        while (more && self->filled - self->drained == CHUNK_COUNT && !self->closing)
            pthread_cond_wait(&self->changed, &self->lock);
        more &= !self->closing;
        pthread_mutex_unlock(&self->lock);
    }
}

static ssize_t read_chunks(struct source *source, uint8_t *buffer, size_t size, struct error *err)
{
    struct read_ahead *self = (struct read_ahead *)source;
    pthread_mutex_lock(&self->lock);
    while (self->filled == self->drained)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);

    const struct chunk *chunk = &self->chunks[self->drained % CHUNK_COUNT];
    if (chunk->size < 0)
        *err = self->error;
    if (chunk->size <= 0)
        return chunk->size;
    size = MIN(size, (size_t)chunk->size - self->taken);
    memcpy(buffer, chunk->bytes + self->taken, size);
    if ((self->taken += size) == (size_t)chunk->size) {
        self->taken = 0;
        pthread_mutex_lock(&self->lock);
        self->drained++;
        pthread_cond_signal(&self->changed);
        pthread_mutex_unlock(&self->lock);
    }
    return (ssize_t)size;
}

static void destroy(struct source *source)
{
    struct read_ahead *self = (struct read_ahead *)source;
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    helper_finish(self->helper);
    self->inner->destroy(self->inner);
    free(self);
}

struct source *source_read_ahead(struct source *inner)
{
    struct read_ahead *self = mem_alloc(1, sizeof *self);
    memset(self, 0, offsetof(struct read_ahead, chunks));
    self->source = (struct source){read_chunks, destroy};
    self->inner = inner;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    if ((self->helper = helper_start(fill_chunks, self)))
        return &self->source;
    free(self);
    return inner;
}
