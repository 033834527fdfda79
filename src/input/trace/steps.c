#include "input/trace/steps.h"

enum { MAX_THREADS = 1 << 20 };

#define MAX_TIME (INT64_C(1) << 55) /* over a year */

#define NO_STACK "an event names a stack that the generation does not have"
#define NO_STRING "an event names a string that the generation does not have"

/* How many numbers, the time among them, follow the type of an event that makes no step. */
static const uint8_t ignored_numbers[256] = {
    [EV_PROCS_CHANGE] = 3,  [EV_PROC_START] = 3,     [EV_PROC_STOP] = 1,    [EV_PROC_STEAL] = 4,
    [EV_PROC_STATUS] = 3,   [EV_STW_BEGIN] = 3,      [EV_STW_END] = 1,      [EV_GC_ACTIVE] = 2,
    [EV_GC_BEGIN] = 3,      [EV_GC_END] = 2,         [EV_SWEEP_ACTIVE] = 2, [EV_SWEEP_BEGIN] = 2,
    [EV_SWEEP_END] = 3,     [EV_HEAP_ALLOC] = 2,     [EV_HEAP_GOAL] = 2,    [EV_GO_LABEL] = 2,
    [EV_LOG] = 5,           [EV_SPAN] = 4,           [EV_SPAN_ALLOC] = 4,   [EV_SPAN_FREE] = 2,
    [EV_OBJECT] = 3,        [EV_OBJECT_ALLOC] = 3,   [EV_OBJECT_FREE] = 2,  [EV_GO_STACK] = 3,
    [EV_GO_STACK_FREE] = 2, [EV_GO_STACK_ALLOC] = 3,
};

/* The state of decoding one thread. All its functions are inlined, to keep it in registers. */
struct decoder {
    const uint8_t *pos;
    const char *fault;
    uint64_t now;            /* the event's time, shifted as in a step */
    struct step_list *own;   /* for the goroutine that is on the thread, or NULL */
    struct step_list *lists; /* one for each shard */
    struct slabs *slabs;
    struct thread *thread;
    struct tables *tables;
};

/* It checks no bounds: an event is shorter than the stream's padding, and is checked as a whole. */
static ALWAYS_INLINE uint64_t number(struct decoder *d)
{
    uint64_t value = *d->pos++;
    if (value < 0x80)
        return value;
    value &= 0x7f;
#pragma GCC unroll 3
    for (int shift = 7; shift < 7 * MAX_VARINT_SIZE; shift += 7) {
        const uint64_t byte = *d->pos++;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    d->fault = "a varint is longer than 10 bytes";
    return 0;
}

static ALWAYS_INLINE uint32_t stack_id(struct decoder *d)
{
    const uint64_t id = number(d);
    if (unlikely(!tables_use_stack(d->tables, id)))
        d->fault = NO_STACK;
    return (uint32_t)id;
}

static ALWAYS_INLINE uint32_t string_number(struct decoder *d)
{
    const uint64_t id = number(d);
    if (unlikely(!tables_use_string(d->tables, id)))
        d->fault = NO_STRING;
    return (uint32_t)id;
}

static ALWAYS_INLINE void own_step(struct decoder *d, enum step_kind kind, uint32_t stack,
                                   uint32_t text)
{
    if (likely(d->own))
        *step_list_extend(d->own, 1, d->slabs) =
            (struct step){d->now | kind, .stack = stack, .text = text};
    else
        d->fault = "a goroutine's event is on a thread that has no goroutine";
}

/* A step after which the thread has no goroutine. */
static ALWAYS_INLINE void last_step(struct decoder *d, enum step_kind kind, uint32_t stack,
                                    uint32_t text)
{
    own_step(d, kind, stack, text);
    d->own = NULL;
}

/* Returns the list that it went to. Only some kinds have a stack. */
static ALWAYS_INLINE struct step_list *named_step(struct decoder *d, enum step_kind kind,
                                                  uint64_t goroutine, uint64_t turn, uint32_t stack)
{
    struct step_list *list = &d->lists[goroutine % SHARDS];
    struct step *step = step_list_extend(list, step_size(kind), d->slabs);
    step[0] = (struct step){d->now | kind, {goroutine << 16 | (uint16_t)turn}};
    if (step_size(kind) > 1)
        step[1] = (struct step){.stack = stack};
    return list;
}

static ALWAYS_INLINE struct step_list *waking_step(struct decoder *d, enum step_kind kind)
{
    const uint64_t goroutine = number(d);
    return named_step(d, kind, goroutine, number(d), 0);
}

static ALWAYS_INLINE void decode_status(struct decoder *d, uint8_t type, uint64_t this_thread)
{
    const uint64_t goroutine = number(d), thread = number(d), status = number(d);
    const uint32_t stack = type == EV_GO_STATUS_STACK ? stack_id(d) : 0;
    if (status < GO_RUNNABLE || status > GO_WAITING)
        d->fault = "a goroutine's status is unknown";
    else if (status == GO_RUNNING || (status == GO_SYSCALL && thread == this_thread))
        d->own = named_step(d, STEP_OWN_STATUS, goroutine, status, stack);
    else
        named_step(d, STEP_STATUS, goroutine, status, stack);
}

static ALWAYS_INLINE void decode_annotation(struct decoder *d, uint8_t type)
{
    struct task_event task = {(int64_t)(d->now >> 8), (uint32_t)number(d)};
    if (type == EV_TASK_BEGIN) {
        task.parent = (uint32_t)number(d);
        task.name = string_number(d);
        vec_push(&d->thread->task_events, task);
        own_step(d, STEP_TASK, task.id, 0);
    } else if (type == EV_TASK_END) {
        task.ends = true;
        vec_push(&d->thread->task_events, task);
    } else {
        own_step(d, type == EV_REGION_BEGIN ? STEP_REGION : STEP_REGION_END, task.id,
                 string_number(d));
    }
    number(d); /* the stack */
}

/* Decodes what follows an event's time. */
static ALWAYS_INLINE void decode_event(struct decoder *d, uint8_t type, const struct batch *batch)
{
    uint64_t first;
    switch (type) {
    case EV_GO_START:
        d->own = waking_step(d, STEP_START);
        return;
    case EV_GO_UNBLOCK:
        waking_step(d, STEP_UNBLOCK);
        number(d); /* the stack of whoever woke it */
        return;
    case EV_GO_BLOCK:
        first = string_number(d);
        return last_step(d, STEP_BLOCK, stack_id(d), (uint32_t)first);
    case EV_GO_STOP:
        number(d); /* the reason */
        return last_step(d, STEP_YIELD, stack_id(d), 0);
    case EV_SYSCALL_BEGIN:
        number(d); /* the processor's turn */
        return own_step(d, STEP_SYSCALL, stack_id(d), 0);
    case EV_SYSCALL_END:
        return own_step(d, STEP_SYSCALL_END, 0, 0);
    case EV_SYSCALL_END_BLOCKED:
        return last_step(d, STEP_SYSCALL_END_BLOCKED, 0, 0);
    case EV_GO_CREATE:
    case EV_GO_CREATE_BLOCKED:
        first = number(d);
        named_step(d, STEP_CREATE, first, type == EV_GO_CREATE ? GO_RUNNABLE : GO_WAITING,
                   stack_id(d));
        number(d); /* the creator's stack */
        return;
    case EV_GO_CREATE_SYSCALL:
        d->own = named_step(d, STEP_CREATE, number(d), GO_SYSCALL, 0);
        return;
    case EV_GO_DESTROY:
    case EV_GO_DESTROY_SYSCALL:
        return last_step(d, STEP_EXIT, 0, 0);
    case EV_GO_SWITCH:
    case EV_GO_SWITCH_DESTROY:
        last_step(d, type == EV_GO_SWITCH ? STEP_SWITCH_AWAY : STEP_EXIT, 0, 0);
        d->own = waking_step(d, STEP_SWITCH_TO);
        return;
    case EV_GO_STATUS:
    case EV_GO_STATUS_STACK:
        return decode_status(d, type, batch->thread);
    case EV_ASSIST_ACTIVE:
        named_step(d, STEP_ASSISTING, number(d), 0, 0);
        return;
    case EV_ASSIST_BEGIN:
        return own_step(d, STEP_ASSIST, stack_id(d), 0);
    case EV_ASSIST_END:
        return own_step(d, STEP_ASSIST_END, 0, 0);
    case EV_TASK_BEGIN ... EV_REGION_END:
        return decode_annotation(d, type);
    default:
        if (!ignored_numbers[type])
            d->fault = "an event has an unknown type";
        for (int i = 1; i < ignored_numbers[type]; i++)
            number(d);
    }
}

struct job {
    struct steps *steps;
    const struct generation *generation;
    struct tables *tables;
    int64_t short_nanos[0x80]; /* for each number of ticks that fits in a byte, as most do */
};

static void decode_batches(const struct job *job, struct decoder d)
{
    const struct generation g = *job->generation;
    const int64_t begin = job->steps->begin;
    span_for_each (batch, &g.events, d.thread->batches) {
        const struct cursor whole = batch_cursor(&g, batch, NULL);
        int64_t time = generation_nanos(&g, batch->ticks) - job->steps->origin;
        for (d.pos = whole.pos; d.pos < whole.end;) {
            const uint8_t *const event = d.pos++, type = *event;
            time += *d.pos < 0x80 ? job->short_nanos[*d.pos++] : generation_nanos(&g, number(&d));
            d.now = (uint64_t)MAX(time, begin) << 8;
            decode_event(&d, type, batch);
            if (unlikely(d.fault || d.pos > whole.end || time > MAX_TIME)) {
                d.thread->fault = d.pos > whole.end ? "an event runs past the end of its batch"
                                  : d.fault         ? d.fault
                                                    : "an event's time is out of range";
                d.thread->fault_offset = generation_offset_of(&g, event);
                return;
            }
        }
        d.thread->last_time = MAX(d.thread->last_time, time);
    }
}

/* CPU samples come in batches of their own, in about the order of their times. */
static void decode_cpu_samples(const struct job *job, struct decoder d)
{
    struct steps *s = job->steps;
    vec_for_each (batch, &job->generation->cpu_samples) {
        const struct cursor whole = batch_cursor(job->generation, batch, NULL);
        for (d.pos = whole.pos + 1; d.pos < whole.end;) {
            const uint8_t *const event = d.pos++;
            const int64_t time = generation_nanos(job->generation, number(&d)) - s->origin;
            d.now = (uint64_t)MIN(MAX(time, s->begin), s->end) << 8;
            number(&d); /* the thread */
            number(&d); /* the processor */
            const uint64_t goroutine = number(&d);
            named_step(&d, STEP_CPU_SAMPLE, goroutine, 0, stack_id(&d));
            if (*event != EV_CPU_SAMPLE || d.fault || d.pos > whole.end) {
                d.thread->fault = d.fault ? d.fault : "a CPU sample is invalid";
                d.thread->fault_offset = generation_offset_of(job->generation, event);
                return;
            }
            s->has_cpu_samples = true;
        }
    }
}

static void decode_thread(const struct job *job, struct thread *thread, struct slabs *slabs,
                          void (*decode)(const struct job *job, struct decoder d))
{
    struct step_list lists[SHARDS] = {0};
    decode(job, (struct decoder){
                    .lists = lists, .slabs = slabs, .thread = thread, .tables = job->tables});
    for (size_t shard = 0; shard < SHARDS; shard++)
        thread->steps[shard] = step_list_finish(&lists[shard]);
}

static void decode_threads(void *context, unsigned worker, size_t begin, size_t end)
{
    const struct job *job = context;
    for (size_t i = begin; i < end; i++)
        decode_thread(job, &job->steps->threads.items[i], &job->steps->slabs[worker],
                      decode_batches);
}

static int compare_batches(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct batch *a = left, *b = right;
    return a->thread != b->thread ? COMPARE(a->thread, b->thread) : COMPARE(a->offset, b->offset);
}

/* The largest first, so that the cores finish together. */
static int compare_threads(const void *left, const void *right, void *unused)
{
    (void)unused;
    const struct thread *a = left, *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size)
                              : COMPARE(a->batches.first, b->batches.first);
}

static bool group_by_thread(struct steps *s, batch_vec *batches, struct error *err)
{
    vec_sort(batches, compare_batches, NULL);
    for (uint32_t i = 0; i < batches->len; i++) {
        if (!i || batches->items[i].thread != batches->items[i - 1].thread)
            vec_push(&s->threads, (struct thread){{i, 0}});
        if (s->threads.len > MAX_THREADS)
            return fail(err, "the trace has more than the limit of %d threads", MAX_THREADS);
        vec_last(&s->threads).batches.count++;
        vec_last(&s->threads).size += batches->items[i].size;
    }
    vec_sort(&s->threads, compare_threads, NULL);
    return true;
}

static void clear(struct steps *s)
{
    vec_for_each (thread, &s->threads)
        vec_deinit(&thread->task_events);
    s->threads.len = 0;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        slabs_clear(&s->slabs[i]);
}

bool steps_decode(struct steps *s, struct generation *g, struct tables *tables, unsigned workers,
                  struct error *err)
{
    if (!s->threads.len)
        s->origin = generation_nanos(g, g->first_ticks);
    s->begin = s->end;
    clear(s);
    if (!group_by_thread(s, &g->events, err))
        return false;
    struct job job = {s, g, tables};
    for (size_t ticks = 0; ticks < COUNT_OF(job.short_nanos); ticks++)
        job.short_nanos[ticks] = generation_nanos(g, ticks);
    parallel_for(s->threads.len, 1, workers, decode_threads, &job);
    vec_for_each (thread, &s->threads)
        s->end = MAX(s->end, thread->last_time);
    vec_push(&s->threads, (struct thread){0});
    decode_thread(&job, &vec_last(&s->threads), &s->slabs[0], decode_cpu_samples);
    vec_for_each (thread, &s->threads)
        if (thread->fault)
            return damaged(err, thread->fault_offset, "%s", thread->fault);
    return true;
}

void steps_deinit(struct steps *s)
{
    clear(s);
    vec_deinit(&s->threads);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        slabs_deinit(&s->slabs[i]);
}
