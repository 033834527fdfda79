#include "input/trace/generation.h"

enum { MAX_BATCH_SIZE = 64 << 10, MAX_BATCH_HEADER = 2 + 4 * MAX_VARINT_SIZE };

/* A generation is read whole. The runtime starts a new one every second. */
enum { MAX_GENERATION_SIZE = 1 << 30 };

#define NANOS_PER_SECOND 1000000000

/* The generation stays in the stream's window, from `pos` on, so its bytes are never copied. */
static struct cursor look_ahead(struct generation *g, struct stream *stream, size_t size,
                                const char **fault)
{
    stream_need(stream, g->size + size);
    g->bytes = stream->pos;
    return (struct cursor){stream->pos + g->size, stream->end, fault};
}

static bool read_clock(struct generation *g, const struct batch *batch, struct error *err)
{
    const char *fault = NULL;
    struct cursor c = batch_cursor(g, batch, &fault);
    c.pos += *c.pos == EV_SYNC;
    while (cursor_left(&c)) {
        const uint8_t type = *c.pos++;
        const uint64_t ticks = wire_varint(&c);
        if (type == EV_FREQUENCY && ticks) {
            g->nanos_per_tick = 1 / ((double)ticks / NANOS_PER_SECOND);
        } else if (type == EV_CLOCK_SNAPSHOT) {
            wire_varint(&c); /* the monotonic clock */
            const uint64_t seconds = wire_varint(&c), nanos = wire_varint(&c);
            g->date = (int64_t)((seconds * NANOS_PER_SECOND + nanos) & INT64_MAX);
            g->date_ticks = batch->ticks + ticks;
        } else {
            cursor_fail(&c, "the description of the clock is invalid");
        }
    }
    return !fault || damaged(err, batch->offset, "%s", fault);
}

/* A batch's first byte tells what it holds. */
static bool add_batch(struct generation *g, struct batch batch, struct error *err)
{
    g->first_ticks = MIN(g->first_ticks, batch.ticks);
    if (!batch.size)
        return true;
    const uint8_t first = *batch_cursor(g, &batch, NULL).pos;
    if (first == EV_SYNC || first == EV_FREQUENCY)
        return read_clock(g, &batch, err);
    batch_vec *list = first == EV_STRINGS       ? &g->strings
                      : first == EV_STACKS      ? &g->stacks
                      : first == EV_CPU_SAMPLES ? &g->cpu_samples
                                                : &g->events;
    vec_push(list, batch);
    return true;
}

#define DAMAGED(...) ((void)damaged(__VA_ARGS__), GENERATION_DAMAGED)

/* Takes batches until something ends the generation. GENERATION_LAST is any end of the input. */
static enum generation_end read_batches(struct generation *g, struct stream *stream,
                                        struct error *err)
{
    for (;;) {
        const char *fault = NULL;
        const uint64_t offset = g->offset + g->size;
        struct cursor c = look_ahead(g, stream, MAX_BATCH_HEADER, &fault);
        const size_t left = cursor_left(&c);
        if (!left)
            return GENERATION_LAST;
        if (str_starts_with((struct str){(const char *)c.pos, left}, STR("go 1.")))
            return DAMAGED(err, offset, "a second trace is concatenated here; give each as a file");
        const uint8_t type = *c.pos++;
        if (type == EV_END_OF_GENERATION) {
            g->size++;
            return GENERATION_WHOLE;
        }
        if (type != EV_BATCH && type != EV_EXPERIMENTAL_BATCH)
            return DAMAGED(err, offset, "a batch has the unknown type %d", type);
        cursor_take(&c, type == EV_EXPERIMENTAL_BATCH);
        const uint64_t number = wire_varint(&c), thread = wire_varint(&c), ticks = wire_varint(&c),
                       size = wire_varint(&c);
        if (fault)
            return left < MAX_BATCH_HEADER ? GENERATION_LAST : DAMAGED(err, offset, "%s", fault);
        if (!g->number)
            g->number = number;
        if (g->size && number == g->number + 1)
            return GENERATION_WHOLE;
        if (!number || number != g->number)
            return DAMAGED(err, offset, "a batch of generation %ju is out of order",
                           (uintmax_t)number);
        if (size > MAX_BATCH_SIZE)
            return DAMAGED(err, offset, "a batch is larger than 64 KiB");
        if (g->size + size > MAX_GENERATION_SIZE) {
            error_set(err, "one second of the trace is larger than the limit of 1 GiB");
            return GENERATION_DAMAGED;
        }
        const size_t header = left - cursor_left(&c);
        c = look_ahead(g, stream, header + size, &fault);
        if (cursor_left(&c) < header + size)
            return GENERATION_CUT;
        g->size += header + size;
        const struct batch batch = {thread, ticks, offset + header, (uint32_t)size};
        if (type == EV_BATCH && !add_batch(g, batch, err))
            return GENERATION_DAMAGED;
    }
}

enum generation_end generation_read(struct generation *g, struct stream *stream, bool has_end_marks,
                                    struct error *err)
{
    stream->pos += g->size;
    g->number += g->number != 0;
    g->offset = stream_offset(stream);
    g->size = g->events.len = g->strings.len = g->stacks.len = g->cpu_samples.len = 0;
    g->first_ticks = UINT64_MAX;
    g->nanos_per_tick = 0;
    if (!stream_need(stream, 1))
        return GENERATION_NONE;
    const enum generation_end end = read_batches(g, stream, err);
    const bool has_clock = g->nanos_per_tick > 0;
    if (end == GENERATION_WHOLE && !has_clock)
        return DAMAGED(err, g->offset, "a generation does not give its clock's frequency");
    if (end == GENERATION_LAST && (has_end_marks || !has_clock || !g->events.len || !g->stacks.len))
        return GENERATION_CUT;
    return end;
}

void generation_deinit(struct generation *g)
{
    vec_deinit(&g->events);
    vec_deinit(&g->strings);
    vec_deinit(&g->stacks);
    vec_deinit(&g->cpu_samples);
}
