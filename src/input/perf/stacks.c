#include "input/perf/stacks.h"

#include "input/format.h"
#include "input/legacy/memory_map.h"
#include "util/out.h"

enum { CACHE_SIZE = 8192, SAMPLES_AT_ONCE = 2048, RECORDS_AHEAD = 16, CACHE_LINE = 64 };

/* The times that perf makes up for off-CPU samples are far above any real one. */
#define LATEST_TIME ((uint64_t)INT64_MAX / 2)

struct known_location {
    uint64_t address;
    uint32_t version; /* of the address space */
    uint32_t location;
};

struct sample_record {
    const struct timed_record *source;
    const struct address_space *space;
    uint64_t ip, period;
    int32_t pid, tid;
    unsigned mode;
    uint32_t dump;          /* its index among those to unwind, or NO_INDEX */
    uint64_t linked_caller; /* see unwinder_linked_caller() */
    struct str counters, chain;
};

void stacks_init(struct stacks *s, struct perf_recording *recording,
                 const struct unwind_source *rules)
{
    *s = (struct stacks){recording,
                         {recording},
                         .unknown = NO_INDEX,
                         .cache = mem_zeroed(CACHE_SIZE, sizeof *s->cache)};
    unwinder_init(&s->unwinder, rules, &s->processes);
    perf_samples_init(&s->samples, recording->builder);
}

void stacks_deinit(struct stacks *s)
{
    unwinder_deinit(&s->unwinder);
    processes_deinit(&s->processes);
    perf_samples_deinit(&s->samples);
    free(s->cache);
    key_set_deinit(&s->counters);
    vec_deinit(&s->counts);
    vec_deinit(&s->records);
    vec_deinit(&s->dumps);
    vec_deinit(&s->unwound);
    vec_deinit(&s->stack);
}

static size_t counter_size(const struct perf_event *event)
{
    const uint64_t own = event->read_fields & READ_GROUP ? 0 : READ_ENABLED | READ_RUNNING;
    return sizeof(uint64_t) + size_of_words(event->read_fields, own | READ_ID | READ_LOST);
}

static struct str take_counters(struct cursor *c, const struct perf_event *event)
{
    if (!(event->read_fields & READ_GROUP))
        return take_bytes(c, counter_size(event));
    const uint64_t count = take_u64(c);
    take_bytes(c, size_of_words(event->read_fields, READ_ENABLED | READ_RUNNING));
    return take_items(c, count, counter_size(event));
}

static void skip_branches(struct cursor *c, const struct perf_event *event)
{
    const uint64_t count = take_u64(c);
    take_bytes(c, size_of_words(event->branch_fields, BRANCH_HW_INDEX));
    take_items(c, count,
               3 * sizeof(uint64_t) + size_of_words(event->branch_fields, BRANCH_COUNTERS));
}

/* The first address of the user's part of a call chain, or 0. */
static uint64_t user_leaf(struct str chain)
{
    for (struct cursor c = {chain}; c.rest.len;)
        if (take_u64(&c) == CONTEXT_USER)
            return take_u64(&c);
    return 0;
}

static void take_user_state(struct stacks *s, struct cursor *c, const struct perf_event *event,
                            struct sample_record *sample)
{
    if (event->fields & SAMPLE_RAW)
        take_bytes(c, take_u32(c));
    if (event->fields & SAMPLE_BRANCH_STACK)
        skip_branches(c, event);
    const uint64_t abi = take_u64(c);
    struct stack_dump dump = {sample->space, recording_machine(s->recording, event),
                              event->registers, .is_64_bit = abi == REGISTERS_64_BIT};
    if (!abi || dump.machine == MACHINE_OTHER) /* a kernel thread has no user's registers */
        return;
    dump.registers = take_bytes(c, size_of_words(event->registers, UINT64_MAX));
    if (!(event->fields & SAMPLE_STACK_USER)) {
        sample->linked_caller =
            unwinder_linked_caller(&s->unwinder, &dump, user_leaf(sample->chain));
        return;
    }
    const struct str room = take_bytes(c, take_u64(c));
    dump.stack = str_take(room, room.len ? take_u64(c) : 0);
    dump.is_full = room.len && dump.stack.len == room.len;
    /* An event that also has the user's call chain needs no unwinding. */
    if (!user_leaf(sample->chain)) {
        sample->dump = (uint32_t)s->dumps.len;
        vec_push(&s->dumps, dump);
    }
}

static bool decode(struct stacks *s, const struct timed_record *source, struct error *err)
{
    const struct perf_event *event = &s->recording->events.items[source->event];
    const struct record record = record_at(source->bytes);
    const uint64_t fields = event->fields;
    struct cursor c = {record.body};
    struct sample_record *sample = vec_extend(&s->records, 1);
    *sample = (struct sample_record){source, .pid = -1, .tid = -1, .dump = NO_INDEX,
                                     .mode = record.flags & MODE_MASK};
    take_bytes(&c, event->bytes_before_ip);
    if (fields & SAMPLE_IP)
        sample->ip = take_u64(&c);
    if (fields & SAMPLE_TID) {
        sample->pid = (int32_t)take_u32(&c);
        sample->tid = (int32_t)take_u32(&c);
    }
    sample->space = processes_space(&s->processes, sample->pid);
    take_bytes(&c, event->bytes_before_period);
    sample->period = fields & SAMPLE_PERIOD               ? take_u64(&c)
                     : event->flags & EVENT_HAS_FREQUENCY ? 1
                                                          : event->period;
    if (fields & SAMPLE_READ)
        sample->counters = take_counters(&c, event);
    if (fields & SAMPLE_CALLCHAIN)
        sample->chain = take_items(&c, take_u64(&c), sizeof(uint64_t));
    if (fields & SAMPLE_REGS_USER)
        take_user_state(s, &c, event, sample);
    return !c.overrun || order_reject(source, "the sample is too short for its fields", err);
}

static uint32_t mapping_of(struct stacks *s, struct object *object)
{
    struct profile *profile = &s->recording->builder->profile;
    if (object->index == NO_INDEX) {
        object->index = (uint32_t)profile->mappings.len;
        vec_push(&profile->mappings, processes_mapping(&s->processes, object));
    }
    return object->index;
}

static uint32_t named_location(struct builder *builder, struct location location, struct str name)
{
    const struct line line = {printed_function(builder, name, STR(""))};
    return builder_location(builder, location, &line, 1);
}

/* Code without frame pointers leaves all sorts of numbers in a chain. They share one location. */
static uint32_t new_location(struct stacks *s, const struct address_space *space, uint64_t address)
{
    struct builder *builder = s->recording->builder;
    const struct region *region = space_find(space, address);
    if (!region && s->unknown == NO_INDEX)
        s->unknown =
            named_location(builder, (struct location){.mapping = NO_INDEX}, STR("[unknown]"));
    if (!region)
        return s->unknown;
    struct object *object = &s->processes.objects.items[region->object];
    const struct location location = {.address = address + region->shift,
                                      .mapping = mapping_of(s, object)};
    return object->function ? named_location(builder, location,
                                             profile_string(&builder->profile, object->function))
                            : builder_location(builder, location, NULL, 0);
}

static ALWAYS_INLINE uint32_t locate(struct stacks *s, const struct address_space *space,
                                     uint64_t address)
{
    if (unlikely(!space))
        return new_location(s, space, address);
    struct known_location *known = &s->cache[space_cache_slot(space, address, CACHE_SIZE)];
    if (unlikely(known->address != address || known->version != space->version))
        *known = (struct known_location){address, space->version, new_location(s, space, address)};
    return known->location;
}

/* A guest's addresses, and a hypervisor's, are in no space that is known. */
static const struct address_space *space_of_mode(const struct stacks *s,
                                                 const struct sample_record *sample, unsigned mode)
{
    return mode == MODE_USER     ? sample->space
           : mode == MODE_KERNEL ? s->processes.kernel.space
                                 : NULL;
}

/*
 * Writes the locations of the call chain, and returns their end. The first address of each context
 * is an instruction. The others are return addresses, and the byte before one is in its call.
 */
static uint32_t *add_chain(struct stacks *s, const struct sample_record *sample, uint32_t *frame)
{
    const uint32_t *const start = frame;
    unsigned mode = sample->mode;
    const struct address_space *space = space_of_mode(s, sample, mode);
    size_t depth = 0;
    for (size_t at = 0; at < sample->chain.len; at += sizeof(uint64_t)) {
        uint64_t address = load_le64(sample->chain.ptr + at);
        if (unlikely(address >= LOWEST_CONTEXT)) {
            mode = address == CONTEXT_KERNEL ? MODE_KERNEL
                   : address == CONTEXT_USER ? MODE_USER
                                             : 0;
            space = space_of_mode(s, sample, mode);
            depth = 0;
            continue;
        }
        /* A precise event knows its instruction better than the chain does. */
        if (unlikely(frame == start) && sample->ip && mode == sample->mode)
            address = sample->ip;
        else if (unlikely(frame == start) && sample->ip)
            *frame++ = locate(s, space_of_mode(s, sample, sample->mode), sample->ip);
        if (unlikely(sample->linked_caller) && depth == 1 && mode == MODE_USER &&
            address != sample->linked_caller)
            *frame++ = locate(s, space, sample->linked_caller - 1);
        *frame++ = locate(s, space, address - (depth++ > 0));
    }
    return frame;
}

static void build_stack(struct stacks *s, const struct sample_record *sample)
{
    const struct unwound *user = sample->dump == NO_INDEX ? NULL : &s->unwound.items[sample->dump];
    const size_t count = user ? user->addresses.count : 0;
    s->stack.len = 0;
    vec_reserve(&s->stack, 2 * (sample->chain.len / sizeof(uint64_t)) + count + 1);
    uint32_t *frame = add_chain(s, sample, s->stack.items);
    size_t next = 0;
    if (frame == s->stack.items && sample->ip) {
        *frame++ = locate(s, space_of_mode(s, sample, sample->mode), sample->ip);
        next = sample->mode == MODE_USER;
    }
    for (const uint64_t *addresses = user ? unwound_addresses(&s->unwinder, user) : NULL;
         next < count; next++)
        *frame++ = locate(s, sample->space, addresses[next]);
    s->stack.len = (size_t)(frame - s->stack.items);
}

/* A thread whose name was not recorded is called as perf calls it. */
static uint32_t labels_of(struct stacks *s, const struct sample_record *sample)
{
    struct thread *thread = processes_thread(&s->processes, sample->tid);
    if (likely(thread->labels && thread->pid == sample->pid))
        return thread->labels;
    AUTO_FREE char *pid = mem_printf("%d", sample->pid), *tid = mem_printf(":%d", sample->tid);
    const struct str command =
        thread->command ? profile_string(&s->recording->builder->profile, thread->command)
        : sample->tid   ? str_of(tid)
                        : STR("swapper");
    thread->pid = sample->pid;
    return thread->labels = perf_samples_labels(&s->samples, command, str_of(pid), str_of(tid + 1));
}

static bool add_value(struct stacks *s, const struct sample_record *sample, uint32_t index,
                      uint64_t period, struct error *err)
{
    struct perf_event *event = &s->recording->events.items[index];
    const bool has_period =
        event->fields & (SAMPLE_PERIOD | SAMPLE_READ) || !(event->flags & EVENT_HAS_FREQUENCY);
    if (unlikely(!event->column) &&
        !perf_samples_column(&s->samples, recording_event_name(s->recording, event), has_period,
                             &event->column, err))
        return false;
    if (unlikely(period > INT64_MAX))
        return order_reject(sample->source, "the sample's period is negative", err);
    const uint64_t time = sample->source->time;
    const bool has_time = event->fields & SAMPLE_TIME && time <= LATEST_TIME;
    perf_samples_add(&s->samples, s->stack.items, s->stack.len,
                     (struct perf_sample){labels_of(s, sample), event->column, (int64_t)period,
                                          has_time ? (int64_t)time : -1});
    return true;
}

/* With `-e {a,b}:S`, a sample has the count so far of each event. Each gets what it has gained. */
static bool add_counters(struct stacks *s, const struct sample_record *sample,
                         const struct perf_event *leader, struct error *err)
{
    const size_t size = counter_size(leader);
    const size_t id_at = size - size_of_words(leader->read_fields, READ_ID | READ_LOST);
    for (size_t at = 0; at < sample->counters.len; at += size) {
        const uint64_t count = load_le64(sample->counters.ptr + at);
        const uint32_t id =
            key_set_find(&s->recording->ids, load_le64(sample->counters.ptr + at + id_at));
        if (id == NO_INDEX)
            return order_reject(sample->source, "it counts an event that is not in the header",
                                err);
        const uint32_t thread = leader->flags & EVENT_INHERITS ? (uint32_t)sample->tid : 0;
        const uint32_t counter = key_set_add(&s->counters, key_of_pair(id, thread));
        if (counter == s->counts.len)
            vec_push(&s->counts, 0);
        /* A count starts again when a thread's id is given to another. */
        const uint64_t before = s->counts.items[counter];
        const uint64_t gain = count >= before ? count - before : count;
        s->counts.items[counter] = count;
        if (gain && !add_value(s, sample, s->recording->id_events.items[id], gain, err))
            return false;
    }
    return true;
}

static bool add_decoded(struct stacks *s, struct error *err)
{
    s->unwound.len = 0;
    unwinder_run(&s->unwinder, s->dumps.items, s->dumps.len, vec_extend(&s->unwound, s->dumps.len));
    vec_for_each (sample, &s->records) {
        const uint32_t index = sample->source->event;
        const struct perf_event *event = &s->recording->events.items[index];
        build_stack(s, sample);
        if (sample->space)
            s->processes.objects.items[sample->space->program].samples++;
        if (!(sample->counters.len && event->read_fields & READ_ID
                  ? add_counters(s, sample, event, err)
                  : add_value(s, sample, index, sample->period, err)))
            return false;
    }
    s->records.len = s->dumps.len = 0;
    return true;
}

/* Another core has listed the records, and has read only the start of each. */
static void prefetch_record(const struct timed_record *record)
{
    __builtin_prefetch((const char *)record + RECORDS_AHEAD * sizeof *record);
    for (size_t line = 0; line < 3; line++)
        __builtin_prefetch(record->bytes + line * CACHE_LINE);
}

bool stacks_add_batch(struct stacks *s, const timed_record_vec *batch, struct error *err)
{
    vec_for_each (record, batch) {
        if (record + RECORDS_AHEAD < batch->items + batch->len)
            prefetch_record(record + RECORDS_AHEAD);
        const bool is_change = record->event == NO_INDEX;
        if ((is_change || s->records.len == SAMPLES_AT_ONCE) && !add_decoded(s, err))
            return false;
        if (is_change && !processes_change(&s->processes, record_at(record->bytes)))
            return order_reject(record, "it is too short for its fields", err);
        if (is_change && s->processes.inherited_regions > MAX_INHERITED_REGIONS)
            return fail(err, "its processes inherit more than the limit of %d mappings",
                        MAX_INHERITED_REGIONS);
        if (!is_change && !decode(s, record, err))
            return false;
    }
    return add_decoded(s, err);
}

/* The main program is the one that was sampled most, not the shell or the build tool that ran it.
 */
static void choose_main(struct stacks *s)
{
    struct object *busiest = NULL;
    vec_for_each (object, &s->processes.objects)
        if (object->samples > (busiest ? busiest->samples : 0))
            busiest = object;
    mappings_make_main(&s->recording->builder->profile, busiest ? mapping_of(s, busiest) : 0);
}

void stacks_finish(struct stacks *s)
{
    const struct perf_recording *r = s->recording;
    choose_main(s);
    perf_samples_finish(&s->samples);
    if (r->wall_nanos && s->samples.has_times)
        r->builder->profile.time_nanos =
            (int64_t)(r->wall_nanos - r->clock_nanos + (uint64_t)s->samples.first_nanos);
    unwinder_report(&s->unwinder);
}
