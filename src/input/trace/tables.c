#include "input/trace/tables.h"

/* The runtime keeps 128 frames, less those that it skips. One near that may have lost its root. */
enum { SUSPECT_DEPTH = 120 };
enum { MAX_DEPTH = 2048, FIELDS_PER_FRAME = 4 };

void tables_init(struct tables *t, struct builder *builder)
{
    *t = (struct tables){.builder = builder};
    pool_init(&t->lasting);
}

void tables_deinit(struct tables *t)
{
    vec_deinit(&t->strings);
    vec_deinit(&t->stacks);
    pool_deinit(&t->lasting);
    key_set_deinit(&t->addresses);
    vec_deinit(&t->locations);
    vec_deinit(&t->frames);
}

/* The entry of table `v` with this id. The table grows by zeros to hold it. */
#define entry_for(v, id)                                                                           \
    ({                                                                                             \
        const size_t missing_ = (id) < (v)->len ? 0 : (id) + 1 - (v)->len;                         \
        memset(vec_extend(v, missing_), 0, missing_ * sizeof *(v)->items);                         \
        &(v)->items[id];                                                                           \
    })

static void index_entry(struct tables *t, struct cursor *c, enum event_type type, size_t id)
{
    if (type == EV_STRING) {
        const struct cursor text = wire_bytes(c);
        entry_for(&t->strings, id)->text = (struct str){(const char *)text.pos, cursor_left(&text)};
        return;
    }
    entry_for(&t->stacks, id)->record = c->pos;
    const uint64_t depth = wire_varint(c);
    if (depth > MAX_DEPTH)
        return cursor_fail(c, "a stack is deeper than any that Go records");
    uint64_t fields = depth * FIELDS_PER_FRAME;
    while (fields && c->pos < c->end)
        fields -= *c->pos++ < 0x80;
    if (fields)
        cursor_fail(c, "a stack runs past the end of its batch");
}

static bool index_batches(struct tables *t, const struct generation *g, const batch_vec *batches,
                          enum event_type type, struct error *err)
{
    vec_for_each (batch, batches) {
        const char *fault = NULL;
        struct cursor c = batch_cursor(g, batch, &fault);
        for (c.pos++; cursor_left(&c);) {
            const uint64_t offset = generation_offset_of(g, c.pos);
            const uint8_t found = *c.pos++;
            const uint64_t id = wire_varint(&c);
            /* The runtime counts ids from 1, so the generation's size bounds them. */
            if (found != type || !id || id > MIN(g->size, UINT32_MAX))
                cursor_fail(&c, "an entry of a table is invalid");
            else
                index_entry(t, &c, type, id);
            if (fault)
                return damaged(err, offset, "%s", fault);
        }
    }
    return true;
}

bool tables_index(struct tables *t, const struct generation *g, struct error *err)
{
    static const uint8_t no_frames = 0;
    t->strings.len = t->stacks.len = 0;
    entry_for(&t->strings, 0)->text = STR("");
    entry_for(&t->stacks, 0)->record = &no_frames;
    return index_batches(t, g, &g->strings, EV_STRING, err) &&
           index_batches(t, g, &g->stacks, EV_STACK, err);
}

/* `go tool trace` sorts waits into its profiles by these words. */
static enum trace_column column_of_reason(struct str reason)
{
    if (str_find(reason, STR("chan")) || str_find(reason, STR("sync")) ||
        str_find(reason, STR("select")))
        return SYNC;
    return str_is(reason, "network") ? NET : WALL;
}

static struct str name_at(const struct tables *t, uint32_t location)
{
    const struct profile *p = &t->builder->profile;
    const struct line *line = &p->lines.items[p->locations.items[location].lines.first];
    return profile_string(p, line_function(p, line)->name);
}

static uint32_t lasting_stack(struct tables *t, size_t skipped)
{
    const size_t size = (t->frames.len - skipped) * sizeof *t->frames.items;
    return pool_intern(&t->lasting, (struct str){(const char *)(t->frames.items + skipped), size});
}

/*
 * For a goroutine that has waited since before the trace, the runtime gives no reason, but a stack
 * with the frames that it leaves out of other waits. Those tell the reason. Without them, the wait
 * shares its row with the others at the same place.
 */
static const struct parking_frame {
    const char *function, *reason;
    bool stays;
} parking_frames[] = {
    {"runtime.gopark"},
    {"runtime.goparkunlock"},
    {"runtime.block", "forever", true},
    {"runtime.chanrecv", "chan receive"},
    {"runtime.chansend", "chan send"},
    {"runtime.selectgo", "select", true},
    {"time.Sleep", "sleep", true},
    {"runtime.netpollblock", "network"},
    {"internal/poll.runtime_pollWait"},
    {"internal/poll.(*pollDesc).wait"},
    {"internal/poll.(*pollDesc).waitRead"},
    {"internal/poll.(*pollDesc).waitWrite"},
    {"sync.runtime_notifyListWait", "sync.(*Cond).Wait"},
    {"runtime.semacquire1", "sync"},
    {"sync.runtime_Semacquire"},
    {"sync.runtime_SemacquireMutex"},
    {"sync.runtime_SemacquireRWMutex"},
    {"sync.runtime_SemacquireRWMutexR"},
    {"sync.runtime_SemacquireWaitGroup"},
    {"sync.(*Mutex).lockSlow"},
    {"internal/sync.runtime_SemacquireMutex"},
    {"internal/sync.(*Mutex).lockSlow"},
    {"internal/sync.(*Mutex).Lock"},
    {"runtime.coroswitch", "coroutine", true},
};

static const struct parking_frame *find_parking_frame(struct str function)
{
    for (size_t i = 0; i < COUNT_OF(parking_frames); i++)
        if (str_is(function, parking_frames[i].function))
            return &parking_frames[i];
    return NULL;
}

static void describe_parking(struct tables *t, struct trace_stack *stack)
{
    size_t skipped = 0;
    for (; skipped + 1 < t->frames.len; skipped++) {
        const struct parking_frame *frame =
            find_parking_frame(name_at(t, t->frames.items[skipped]));
        if (frame && frame->reason)
            stack->parked_reason = builder_string(t->builder, str_of(frame->reason));
        if (!frame || frame->stays)
            break;
    }
    stack->parked_id = skipped ? lasting_stack(t, skipped) : stack->id;
}

/* The location of the frame at the cursor, or NO_INDEX if it names a string that is not there. */
static uint32_t read_frame(struct tables *t, struct cursor *c)
{
    const uint64_t address = wire_varint(c), name = wire_varint(c), file = wire_varint(c),
                   number = wire_varint(c);
    const uint32_t known = key_set_find(&t->addresses, address);
    if (known != NO_INDEX)
        return t->locations.items[known];
    if (!tables_use_string(t, name) || !tables_use_string(t, file))
        return NO_INDEX;
    const struct function function = {
        .name = builder_string(t->builder, t->strings.items[name].text),
        .file = builder_string(t->builder, t->strings.items[file].text)};
    const struct line line = {builder_function(t->builder, function),
                              .number = (int64_t)(number & INT64_MAX)};
    key_set_add(&t->addresses, address);
    vec_push(&t->locations,
             builder_location(t->builder, (struct location){.address = address}, &line, 1));
    return vec_last(&t->locations);
}

static bool resolve_stack(struct tables *t, const struct generation *g, struct trace_stack *stack,
                          struct error *err)
{
    const char *fault = NULL;
    struct cursor c = {stack->record, g->bytes + g->size, &fault};
    t->frames.len = 0;
    for (uint64_t left = wire_varint(&c); left && !fault; left--) {
        vec_push(&t->frames, read_frame(t, &c));
        if (vec_last(&t->frames) == NO_INDEX)
            cursor_fail(&c, "a stack names a string that the generation does not have");
    }
    if (fault)
        return damaged(err, generation_offset_of(g, stack->record), "%s", fault);
    /* Only CPU samples have this frame, which Go's CPU profiles leave out too. */
    t->frames.len -= t->frames.len && str_is(name_at(t, vec_last(&t->frames)), "runtime.goexit");
    if (!t->frames.len)
        return true;
    /* A GC assist's stack ends in the call that records it, which is not where its time goes. */
    const struct str leaf = name_at(t, t->frames.items[0]);
    stack->id = lasting_stack(t, str_is(leaf, "runtime.traceLocker.GCMarkAssistStart"));
    if (t->frames.len < SUSPECT_DEPTH)
        stack->root = builder_string(t->builder, name_at(t, vec_last(&t->frames)));
    describe_parking(t, stack);
    return true;
}

bool tables_resolve(struct tables *t, const struct generation *g, struct error *err)
{
    vec_for_each (string, &t->strings) {
        if (string->used) {
            string->id = builder_string(t->builder, string->text);
            string->column = column_of_reason(string->text);
        }
    }
    for (size_t id = 1; id < t->stacks.len; id++)
        if (t->stacks.items[id].used && !resolve_stack(t, g, &t->stacks.items[id], err))
            return false;
    return true;
}

void tables_append_stack(const struct tables *t, uint32_t id, index_vec *locations)
{
    const struct str bytes = pool_get(&t->lasting, id);
    vec_append(locations, bytes.ptr, bytes.len / sizeof *locations->items);
}
