/*
 * Working out an address's rule takes microseconds, and applying it a few nanoseconds. So each rule
 * is worked out once, under a lock, and each worker has a cache in front of that.
 */
#include "input/perf/unwind.h"

#include "profile/quantity.h"
#include "util/out.h"
#include "util/task.h"

enum {
    CACHE_SIZE = 4096,
    DUMPS_PER_TURN = 32,
    MAX_DEPTH = LARGEST_RECORD / sizeof(uint64_t),
    LARGEST_STACK = 8 << 20, /* an address further above the copy than this is no stack's */
    LARGEST_DUMP = 65528,
    LOSS_WORTH_TELLING = 100, /* one stack in this many; start-up code always loses a few */
};

enum { NOT_TRACKED = UNWIND_REGISTERS + 1, PROGRAM_COUNTER, SLOT_COUNT, ARM64_LINK = 30 };

struct machine_registers {
    uint8_t stack_pointer, frame_pointer;
    uint64_t address_mask;    /* arm64 may sign a return address in its upper bits */
    uint8_t count, slots[33]; /* for each of perf's numbers, DWARF's */
};

static const struct machine_registers machines[] = {
    [MACHINE_X86_64] = {7, 6, UINT64_MAX, 24, {0,           3,           2,
                                               1,           4,           5,
                                               6,           7,           PROGRAM_COUNTER,
                                               NOT_TRACKED, NOT_TRACKED, NOT_TRACKED,
                                               NOT_TRACKED, NOT_TRACKED, NOT_TRACKED,
                                               NOT_TRACKED, 8,           9,
                                               10,          11,          12,
                                               13,          14,          15}},
    [MACHINE_ARM64] = {31,
                       29,
                       (UINT64_C(1) << 48) - 1,
                       33,
                       {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                        11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                        22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PROGRAM_COUNTER}},
};

struct unwind_object {
    struct unwind_table *table;
    char *problem; /* why there is no table */
    uint64_t lost; /* stacks */
};

struct code {
    uint64_t address;
    uint32_t version; /* of the address space */
    uint32_t object;  /* or NO_INDEX */
    const struct unwind_rule *rule;
};

struct unwind_worker {
    VEC(uint64_t) addresses;
    struct code cache[CACHE_SIZE];
};

struct frame_state {
    uint64_t registers[SLOT_COUNT];
    const struct machine_registers *machine;
    struct str stack;
    uint64_t stack_start;
    uint64_t missed; /* the last address that was not in the copy */
};

void unwinder_init(struct unwinder *u, const struct unwind_source *source,
                   const struct processes *processes)
{
    *u = (struct unwinder){source, processes, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void unwinder_deinit(struct unwinder *u)
{
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        if (u->workers[i])
            vec_deinit(&u->workers[i]->addresses);
        free(u->workers[i]);
    }
    vec_for_each (object, &u->objects) {
        if (object->table)
            u->source->close(object->table);
        free(object->problem);
    }
    vec_for_each (rule, &u->rules)
        free(*rule);
    vec_deinit(&u->objects);
    key_set_deinit(&u->places);
    vec_deinit(&u->rules);
}

static struct unwind_object *open_object(struct unwinder *u, uint32_t index)
{
    while (u->objects.len <= index)
        vec_push(&u->objects, (struct unwind_object){0});
    struct unwind_object *object = &u->objects.items[index];
    if (object->table || object->problem)
        return object;
    const struct mapping mapping =
        processes_mapping(u->processes, &u->processes->objects.items[index]);
    const struct profile *profile = &u->processes->recording->builder->profile;
    struct error err = {"its binary was not looked for"};
    if (u->source)
        object->table = u->source->open(u->source->context, profile, &mapping, &err);
    if (!object->table)
        object->problem = mem_strdup(err.message);
    return object;
}

static const struct unwind_rule *find_rule(struct unwinder *u, uint32_t index, uint64_t address)
{
    const uint64_t offset = address - u->processes->objects.items[index].mapping.start;
    const struct unwind_rule *rule = NULL;
    pthread_mutex_lock(&u->lock);
    struct unwind_table *table = open_object(u, index)->table;
    if (table && offset <= UINT32_MAX) {
        const uint32_t at = key_set_add(&u->places, key_of_pair(index, (uint32_t)offset));
        if (at == u->rules.len)
            vec_push(&u->rules, u->source->find(table, address));
        rule = u->rules.items[at];
    }
    pthread_mutex_unlock(&u->lock);
    return rule;
}

static struct unwind_worker *worker_at(struct unwinder *u, unsigned index)
{
    if (!u->workers[index])
        u->workers[index] = mem_zeroed(1, sizeof *u->workers[index]);
    return u->workers[index];
}

static ALWAYS_INLINE const struct code *code_at(struct unwinder *u, struct unwind_worker *worker,
                                                const struct address_space *space, uint64_t address)
{
    struct code *code = &worker->cache[space_cache_slot(space, address, CACHE_SIZE)];
    if (likely(code->address == address && code->version == space->version))
        return code;
    const struct region *region = space_find(space, address);
    *code = (struct code){address, space->version, region ? region->object : NO_INDEX,
                          region ? find_rule(u, region->object, address + region->shift) : NULL};
    return code;
}

static void read_registers(struct frame_state *state, const struct stack_dump *dump)
{
    const struct machine_registers *machine = &machines[dump->machine];
    *state = (struct frame_state){.machine = machine, .stack = dump->stack};
    struct cursor c = {dump->registers};
    for (unsigned i = 0; i < machine->count; i++)
        if (dump->register_mask >> i & 1)
            state->registers[machine->slots[i]] = take_u64(&c);
    state->stack_start = state->registers[machine->stack_pointer];
}

static ALWAYS_INLINE bool evaluate(struct frame_state *state, struct unwind_value value,
                                   uint64_t *result)
{
    uint64_t word = state->registers[value.base] + (uint64_t)value.offset;
    if (value.is_loaded) {
        const uint64_t at = word - state->stack_start;
        if (unlikely(at >= state->stack.len || state->stack.len - at < sizeof word)) {
            state->missed = word;
            return false;
        }
        word = load_le64(state->stack.ptr + at);
    }
    *result = word + (uint64_t)value.addend;
    return true;
}

/* Turns the registers into the caller's. False if the return address is not in the copy. */
static ALWAYS_INLINE bool step(struct frame_state *state, const struct unwind_rule *rule,
                               const struct unwind_value *saved)
{
    uint64_t *const registers = state->registers, values[UNWIND_REGISTERS];
    if (!evaluate(state, rule->cfa, &registers[UNWIND_CFA]) ||
        !evaluate(state, rule->return_address, &registers[PROGRAM_COUNTER]))
        return false;
    /* In an epilogue, a slot below the copy has been popped, and the register has its value. */
    for (size_t i = 0; i < rule->count; i++)
        if (!evaluate(state, saved[i], &values[i]))
            values[i] = registers[saved[i].target];
    registers[state->machine->stack_pointer] = registers[UNWIND_CFA];
    for (size_t i = 0; i < rule->count; i++)
        registers[saved[i].target] = values[i];
    registers[PROGRAM_COUNTER] &= state->machine->address_mask;
    return true;
}

/* Generated code has no rules, but JITs keep frame pointers. Both machines lay them out alike. */
static bool step_by_frame_pointer(struct frame_state *state)
{
    const uint8_t pointer = state->machine->frame_pointer;
    const struct unwind_rule rule = {
        .cfa = {16, .base = pointer}, .return_address = {-8, .base = UNWIND_CFA, true}, .count = 1};
    return step(state, &rule, &(struct unwind_value){-16, .base = UNWIND_CFA, true, pointer});
}

static bool lies_just_above_copy(const struct frame_state *state)
{
    return state->missed - state->stack_start < LARGEST_STACK;
}

static void walk(struct unwinder *u, struct unwind_worker *worker, const struct stack_dump *dump,
                 struct unwound *result)
{
    struct frame_state state;
    read_registers(&state, dump);
    const uint64_t *const registers = state.registers;
    uint64_t address = registers[PROGRAM_COUNTER];
    vec_push(&worker->addresses, address);
    if (!dump->is_64_bit || !dump->space)
        return;
    const struct code *code = code_at(u, worker, dump->space, address);
    for (size_t depth = 1; depth < MAX_DEPTH; depth++) {
        const struct unwind_rule *rule = code->rule;
        const uint64_t below = registers[state.machine->stack_pointer];
        if (!rule && result->lost_in == NO_INDEX)
            result->lost_in = code->object;
        if (rule ? rule->is_outermost : !registers[state.machine->frame_pointer] && depth > 1) {
            result->end = STACK_WHOLE;
            return;
        }
        if (!(likely(rule) ? step(&state, rule, rule->saved) : step_by_frame_pointer(&state))) {
            result->end = dump->is_full && lies_just_above_copy(&state) ? STACK_CUT : STACK_LOST;
            return;
        }
        if (!registers[PROGRAM_COUNTER]) {
            result->end = STACK_WHOLE;
            return;
        }
        const bool is_signal = rule && rule->is_signal;
        const uint64_t callee = address, above = registers[state.machine->stack_pointer];
        address = registers[PROGRAM_COUNTER] - !is_signal;
        code = code_at(u, worker, dump->space, address);
        if (code->object == NO_INDEX || (above < below && !is_signal) ||
            (above == below && address == callee))
            return;
        vec_push(&worker->addresses, address);
    }
}

struct job {
    struct unwinder *unwinder;
    const struct stack_dump *dumps;
    struct unwound *results;
};

/* Nothing has read a dump before, and each step depends on the last one's load. */
static void prefetch_dump(const struct stack_dump *dump)
{
    enum { LINE = 64, LIKELY_READ = 12 * LINE };
    for (size_t at = 0; at < dump->registers.len; at += LINE)
        __builtin_prefetch(dump->registers.ptr + at);
    for (size_t at = 0; at < MIN(dump->stack.len, LIKELY_READ); at += LINE)
        __builtin_prefetch(dump->stack.ptr + at);
}

static void unwind_some(void *context, unsigned index, size_t begin, size_t end)
{
    const struct job *job = context;
    struct unwind_worker *worker = worker_at(job->unwinder, index);
    for (size_t i = begin; i < end; i++) {
        if (i + 1 < end)
            prefetch_dump(&job->dumps[i + 1]);
        struct unwound result = {index, {(uint32_t)worker->addresses.len}, STACK_LOST, NO_INDEX};
        walk(job->unwinder, worker, &job->dumps[i], &result);
        result.addresses.count = (uint32_t)worker->addresses.len - result.addresses.first;
        job->results[i] = result;
    }
}

void unwinder_run(struct unwinder *u, const struct stack_dump *dumps, size_t count,
                  struct unwound *results)
{
    for (size_t i = 0; i < MAX_WORKERS && count; i++)
        if (u->workers[i])
            u->workers[i]->addresses.len = 0;
    parallel_for(count, DUMPS_PER_TURN, parallel_workers_for(count, 2 * DUMPS_PER_TURN),
                 unwind_some, &(struct job){u, dumps, results});
    u->stacks += count;
    for (size_t i = 0; i < count; i++) {
        if (results[i].end == STACK_CUT) {
            u->cut++;
            u->dump_size = MAX(u->dump_size, dumps[i].stack.len);
        }
        u->lost += results[i].end == STACK_LOST;
        if (results[i].end == STACK_LOST && results[i].lost_in != NO_INDEX)
            u->objects.items[results[i].lost_in].lost++;
    }
}

const uint64_t *unwound_addresses(const struct unwinder *u, const struct unwound *result)
{
    return u->workers[result->worker]->addresses.items + result->addresses.first;
}

uint64_t unwinder_linked_caller(struct unwinder *u, const struct stack_dump *dump, uint64_t leaf)
{
    if (dump->machine != MACHINE_ARM64 || !dump->space || !dump->is_64_bit)
        return 0;
    const struct unwind_rule *rule = code_at(u, worker_at(u, 0), dump->space, leaf)->rule;
    if (!rule || rule->is_outermost || rule->return_address.base != ARM64_LINK)
        return 0;
    struct frame_state state;
    read_registers(&state, dump);
    return state.registers[ARM64_LINK] & state.machine->address_mask;
}

static void report_lost(const struct unwinder *u)
{
    const struct unwind_object *worst = NULL;
    vec_for_each (object, &u->objects)
        if (object->lost > (worst ? worst->lost : u->lost / 4))
            worst = object;
    const struct quantity share = format_percent((int64_t)u->lost, (int64_t)u->stacks);
    AUTO_OUT struct out line = {0};
    out_printf(&line, "%s of the stacks could not be unwound to their root",
               str_trim(quantity_str(&share)).ptr);
    if (worst && worst->problem) {
        out_printf(&line, ": %s", worst->problem);
    } else if (worst) {
        const string_id file = u->processes->objects.items[worst - u->objects.items].mapping.file;
        out_printf(&line, ": %.*s has code without call frame information",
                   STR_ARG(profile_string(&u->processes->recording->builder->profile, file)));
    }
    warning("%s", out_contents(&line).ptr);
}

void unwinder_report(const struct unwinder *u)
{
    if (u->cut) {
        const struct quantity share = format_percent((int64_t)u->cut, (int64_t)u->stacks);
        warning("%s of the stacks lack their outer frames, as perf copied only %zu bytes of each; "
                "record with --call-graph %s",
                str_trim(quantity_str(&share)).ptr, u->dump_size,
                u->dump_size < LARGEST_DUMP - 1024 ? "dwarf,65528" : "fp");
    }
    if (u->lost > u->stacks / LOSS_WORTH_TELLING)
        report_lost(u);
}
