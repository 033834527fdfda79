#include "input/trace/shard.h"

/* Another core wrote most steps, and the lists are too many for the hardware to see coming. */
enum { PREFETCH_DISTANCE = 32 };

static __attribute__((noinline)) uint32_t add_goroutine(struct shard *s, uint64_t id)
{
    vec_push(&s->goroutines, (struct goroutine){.id = id});
    return table_add(&s->by_id, hash_int(id), s->goroutines.len - 1);
}

static uint32_t find_goroutine(struct shard *s, uint64_t id)
{
    const uint32_t hash = hash_int(id);
    const uint32_t found = table_find(&s->by_id, hash, at, s->goroutines.items[at].id == id);
    return likely(found != NO_INDEX) ? found : add_goroutine(s, id);
}

/* Waits until half have ended, so that the work stays in proportion to the steps. */
static void forget_ended(struct shard *s)
{
    if (2 * s->ended < s->goroutines.len)
        return;
    const size_t count = s->goroutines.len;
    s->goroutines.len = s->ended = 0;
    table_deinit(&s->by_id);
    table_reserve(&s->by_id, count);
    for (size_t i = 0; i < count; i++) {
        const struct goroutine g = s->goroutines.items[i];
        if (g.status != GO_ABSENT)
            s->goroutines.items[table_add(&s->by_id, hash_int(g.id), s->goroutines.len++)] = g;
    }
}

static void enqueue(struct shard *s, uint32_t position)
{
    const struct queued added = {step_time(s->positions.items[position].next), position};
    size_t at = s->queue.len;
    vec_extend(&s->queue, 1);
    for (; at && s->queue.items[(at - 1) / 2].time > added.time; at = (at - 1) / 2)
        s->queue.items[at] = s->queue.items[(at - 1) / 2];
    s->queue.items[at] = added;
}

/* Takes the earliest off the heap, and puts `added` in. */
static uint32_t exchange(struct shard *s, struct queued added)
{
    struct queued *const heap = s->queue.items;
    const uint32_t earliest = heap[0].position;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < s->queue.len; at = child) {
        child += child + 1 < s->queue.len && heap[child + 1].time < heap[child].time;
        if (heap[child].time >= added.time)
            break;
        heap[at] = heap[child];
    }
    heap[at] = added;
    return earliest;
}

/* NO_INDEX if the heap is empty. */
static uint32_t dequeue(struct shard *s)
{
    return s->queue.len ? exchange(s, s->queue.items[--s->queue.len]) : NO_INDEX;
}

static __attribute__((noinline)) void wake_waiters(struct shard *s, struct goroutine *g)
{
    for (; g->first_waiter; g->first_waiter = s->positions.items[g->first_waiter - 1].next_waiter)
        enqueue(s, g->first_waiter - 1);
}

/* False if there is no such chunk. */
static bool enter_chunk(struct position *at, const struct chunk *chunk)
{
    if (chunk)
        *at = (struct position){chunk->steps, chunk->end, chunk, at->goroutine};
    return chunk;
}

/* Returns the size of their events, which is more than the number of steps. */
static size_t queue_threads(struct shard *s, size_t index, const struct steps *steps)
{
    size_t size = 0;
    s->positions.len = 0;
    vec_for_each (thread, &steps->threads) {
        struct position at = {0};
        if (!enter_chunk(&at, thread->steps[index]))
            continue;
        vec_push(&s->positions, at);
        enqueue(s, (uint32_t)s->positions.len - 1);
        size += thread->size;
    }
    return size;
}

static void blame(struct shard *s, uint64_t goroutine)
{
    s->failed = true;
    s->culprit = goroutine;
}

static bool puts_on_thread(const struct step *step)
{
    const enum step_kind kind = step_kind(step);
    return kind == STEP_START || kind == STEP_SWITCH_TO || kind == STEP_OWN_STATUS ||
           (kind == STEP_CREATE && step_turn(step) == GO_SYSCALL);
}

/*
 * Takes steps in the order of their times, except that a thread whose step is too early for its
 * goroutine is set aside until that goroutine has moved on.
 */
void shard_replay(struct shard *s, size_t index, const struct replay_context *context)
{
    forget_ended(s);
    /* Only a forged trace has this many steps too early, and it could take quadratic time. */
    size_t retries = 4 * queue_threads(s, index, context->steps);
    for (uint32_t current = dequeue(s); current != NO_INDEX;) {
        struct position *at = &s->positions.items[current];
        const struct step *step = at->next;
        __builtin_prefetch(step + MIN(PREFETCH_DISTANCE, at->end - step));
        const uint32_t subject =
            step_kind(step) >= STEP_START ? find_goroutine(s, step_goroutine(step)) : at->goroutine;
        struct goroutine *g = &s->goroutines.items[subject];
        const int64_t limit = s->queue.len ? s->queue.items[0].time : NEVER;
        const enum step_result result = goroutine_take_steps(g, at, limit, context, &s->ledger);
        if (unlikely(result != STEP_TAKEN)) {
            if (result == STEP_IMPOSSIBLE || !retries--)
                return blame(s, g->id);
            at->next_waiter = g->first_waiter;
            g->first_waiter = current + 1;
            current = dequeue(s);
            continue;
        }
        if (unlikely(g->first_waiter))
            wake_waiters(s, g);
        s->ended += g->status == GO_ABSENT;
        at->goroutine = puts_on_thread(step) ? subject : at->goroutine;
        if (at->next == at->end && !enter_chunk(at, at->chunk->next))
            current = dequeue(s);
        else if (s->queue.len && s->queue.items[0].time < step_time(at->next))
            current = exchange(s, (struct queued){step_time(at->next), current});
    }
    vec_for_each (at, &s->positions)
        if (at->next != at->end)
            return blame(s, step_goroutine(at->next));
}

void shard_finish(struct shard *s, int64_t end)
{
    vec_for_each (g, &s->goroutines)
        goroutine_finish(g, end, &s->ledger);
}

void shard_deinit(struct shard *s)
{
    vec_for_each (g, &s->goroutines)
        vec_deinit(&g->tasks);
    vec_deinit(&s->goroutines);
    table_deinit(&s->by_id);
    vec_deinit(&s->positions);
    vec_deinit(&s->queue);
    ledger_deinit(&s->ledger);
}
