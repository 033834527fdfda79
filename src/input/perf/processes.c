#include "input/perf/processes.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define KERNEL_HALF (UINT64_C(1) << 63)

enum { KSYMBOL_IS_GONE = 1 };

static void leave_space(struct processes *all, struct process *process)
{
    struct address_space *space = process->space;
    if (space && !--space->users) {
        all->inherited_regions -= space->inherited;
        vec_deinit(&space->regions);
        free(space);
    }
    *process = (struct process){0};
}

void processes_deinit(struct processes *all)
{
    leave_space(all, &all->kernel);
    vec_for_each (process, &all->processes)
        leave_space(all, process);
    key_set_deinit(&all->pids);
    key_set_deinit(&all->tids);
    vec_deinit(&all->processes);
    vec_deinit(&all->threads);
    table_deinit(&all->object_table);
    vec_deinit(&all->object_keys);
    vec_deinit(&all->objects);
}

struct thread *processes_thread(struct processes *all, int32_t tid)
{
    const uint32_t index = key_set_add(&all->tids, (uint32_t)tid);
    if (unlikely(index == all->threads.len))
        vec_push(&all->threads, (struct thread){0});
    return &all->threads.items[index];
}

static struct process *process_of(struct processes *all, int32_t pid)
{
    const uint32_t index = key_set_add(&all->pids, (uint32_t)pid);
    if (index == all->processes.len)
        vec_push(&all->processes, (struct process){0});
    return &all->processes.items[index];
}

const struct address_space *processes_space(const struct processes *all, int32_t pid)
{
    const uint32_t index = key_set_find(&all->pids, (uint32_t)pid);
    return index == NO_INDEX ? NULL : all->processes.items[index].space;
}

/* The index of the first region that ends above the address. */
static size_t first_above(const struct address_space *space, uint64_t address)
{
    size_t low = 0;
    for (size_t high = space->regions.len; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (space->regions.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct region *space_find(const struct address_space *space, uint64_t address)
{
    const size_t at = space ? first_above(space, address) : 0;
    return space && at < space->regions.len && space->regions.items[at].start <= address
               ? &space->regions.items[at]
               : NULL;
}

/* Unmapping is not recorded. A new region replaces whatever part of older ones it covers. */
static void overlay(struct address_space *space, struct region region)
{
    const size_t first = first_above(space, region.start), end = first_above(space, region.end);
    const size_t count = space->regions.len;
    struct region pieces[2];
    size_t added = 0;
    if (first < count && space->regions.items[first].start < region.start) {
        pieces[added] = space->regions.items[first];
        pieces[added++].end = region.start;
    }
    pieces[added++] = region;
    if (end < count)
        space->regions.items[end].start = MAX(space->regions.items[end].start, region.end);
    vec_reserve(&space->regions, added);
    struct region *regions = space->regions.items;
    memmove(regions + first + added, regions + end, (count - end) * sizeof *regions);
    memcpy(regions + first, pieces, added * sizeof *regions);
    space->regions.len = first + added + count - end;
}

/* Samples in the middle of an exec still have the old program's stack, so it goes only now. */
static struct address_space *space_to_change(struct processes *all, struct process *process,
                                             uint32_t object)
{
    const struct address_space *old = process->has_executed ? NULL : process->space;
    if (old && old->users == 1)
        return process->space;
    struct address_space *space = mem_alloc(1, sizeof *space);
    *space = (struct address_space){.users = 1, .program = old ? old->program : object};
    if (old)
        vec_append(&space->regions, old->regions.items, old->regions.len);
    all->inherited_regions += space->inherited = space->regions.len;
    leave_space(all, process);
    return process->space = space;
}

/* Processes that have a file's code at different addresses share one mapping of it. */
static uint32_t object_of(struct processes *all, struct object_key key, uint64_t start)
{
    /* The vDSO's public names are the C library's too, and would share its rows. */
    const struct str path = profile_string(&all->recording->builder->profile, key.file);
    const bool is_vdso = str_is(path, "[vdso]");
    const uint32_t index = table_intern(&all->object_table, &all->object_keys, &key);
    if (index == all->objects.len)
        vec_push(&all->objects, (struct object){{.start = start,
                                                 .limit = start + key.size,
                                                 .offset = key.offset,
                                                 .file = key.file,
                                                 .build_id = key.build_id,
                                                 .inode = key.inode,
                                                 .has_functions = key.function != 0,
                                                 .prefers_public_names = !is_vdso},
                                                key.function,
                                                NO_INDEX,
                                                key.is_kernel});
    return index;
}

/* `origin` is the address in the process at which the object starts. */
static void map_object(struct processes *all, struct process *process, struct object_key key,
                       uint64_t origin, uint64_t start, uint64_t size)
{
    size = MIN(size, UINT64_MAX - start);
    key.size = MIN(key.size, UINT64_MAX - origin);
    if (!size)
        return;
    const uint32_t object = object_of(all, key, origin);
    const uint64_t shift = all->objects.items[object].mapping.start - origin;
    struct address_space *space = space_to_change(all, process, object);
    /* A JIT makes the same pages executable again and again. */
    const struct region *known = space_find(space, start);
    if (known && known->object == object && known->shift == shift && known->end - start >= size)
        return;
    overlay(space, (struct region){start, start + size, shift, object});
    space->version = ++all->last_version;
}

struct mapping processes_mapping(const struct processes *all, const struct object *object)
{
    struct mapping mapping = object->mapping;
    if (!mapping.build_id)
        mapping.build_id = object->is_kernel ? all->recording->kernel_build_id
                                             : recording_build_id(all->recording, mapping.file);
    return mapping;
}

/* Code in memory that no file backs was generated, and its process may have listed it in a map. */
static bool is_anonymous(struct str path)
{
    static const char *const prefixes[] = {"//anon", "[anon", "/dev/zero", "/anon_hugepage",
                                           "[stack", "[heap", "/SYSV",     "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts_with(path, str_of(prefixes[i])))
            return true;
    return false;
}

static void map_kernel(struct processes *all, struct object_key key, uint64_t start)
{
    /* For a user who may not see the kernel's addresses, perf records zeros. */
    if (!start && key.is_kernel) {
        key.size = UINT64_MAX;
        map_object(all, &all->kernel, key, 0, KERNEL_HALF, KERNEL_HALF);
    } else if (start) {
        map_object(all, &all->kernel, key, start, start, key.size);
    }
}

static void change_mappings(struct processes *all, struct record record, struct cursor *c)
{
    struct builder *builder = all->recording->builder;
    const int32_t pid = (int32_t)take_u32(c);
    take_u32(c); /* tid */
    const uint64_t start = take_u64(c), size = take_u64(c);
    struct object_key key = {.offset = take_u64(c), .size = size};
    if (record.type == RECORD_MMAP2) {
        const uint8_t id_size = (uint8_t)take_u32(c);
        const struct str id =
            take_bytes(c, BUILD_ID_SIZE); /* or the rest of the device, the inode... */
        if (record.flags & MMAP_HAS_BUILD_ID)
            key.build_id = build_id_string(builder, str_take(id, id_size));
        else if (id.len)
            key.inode = load_le64(id.ptr + sizeof(uint32_t));
        take_u64(c); /* protection and flags */
    }
    const struct str path = until_nul(c->rest);
    const unsigned mode = record.flags & MODE_MASK;
    if (c->overrun || record.flags & MMAP_IS_DATA || (mode != MODE_KERNEL && mode != MODE_USER))
        return;
    if (mode == MODE_KERNEL) {
        key.is_kernel = str_starts_with(path, STR(KERNEL_NAME));
        key.file = builder_string(builder, key.is_kernel ? STR(KERNEL_NAME) : path);
        key.offset = 0; /* it is the address again, which changes from boot to boot */
        map_kernel(all, key, start);
    } else if (is_anonymous(path)) {
        AUTO_FREE char *map = mem_printf("/tmp/perf-%d.map", pid);
        key = (struct object_key){.size = UINT64_MAX, .file = builder_string(builder, str_of(map))};
        map_object(all, process_of(all, pid), key, 0, start, size);
    } else {
        key.file = builder_string(builder, path);
        map_object(all, process_of(all, pid), key, start, start, size);
    }
}

static void add_kernel_symbol(struct processes *all, struct cursor *c)
{
    struct builder *builder = all->recording->builder;
    const uint64_t start = take_u64(c);
    const uint32_t size = take_u32(c), flags = take_u32(c) >> 16;
    const struct object_key key = {.size = size,
                                   .file = builder_string(builder, STR("[bpf]")),
                                   .function = builder_string(builder, until_nul(c->rest))};
    if (!(flags & KSYMBOL_IS_GONE))
        map_kernel(all, key, start);
}

static void fork_thread(struct processes *all, struct record record, struct cursor *c)
{
    const int32_t pid = (int32_t)take_u32(c), parent_pid = (int32_t)take_u32(c);
    const int32_t tid = (int32_t)take_u32(c), parent_tid = (int32_t)take_u32(c);
    const string_id command = processes_thread(all, parent_tid)->command;
    *processes_thread(all, tid) = (struct thread){command};
    if (pid == parent_pid || pid != tid)
        return;
    struct address_space *space =
        record.flags & FORK_IS_MADE_UP ? NULL : process_of(all, parent_pid)->space;
    if (space)
        space->users++;
    struct process *child = process_of(all, pid);
    leave_space(all, child);
    child->space = space;
}

static void rename_thread(struct processes *all, struct record record, struct cursor *c)
{
    const int32_t pid = (int32_t)take_u32(c), tid = (int32_t)take_u32(c);
    *processes_thread(all, tid) =
        (struct thread){builder_string(all->recording->builder, until_nul(c->rest))};
    if (record.flags & COMM_IS_EXEC)
        process_of(all, pid)->has_executed = true;
}

bool processes_change(struct processes *all, struct record record)
{
    struct cursor c = {record.body};
    if (record.type == RECORD_FORK)
        fork_thread(all, record, &c);
    else if (record.type == RECORD_COMM)
        rename_thread(all, record, &c);
    else if (record.type == RECORD_KSYMBOL)
        add_kernel_symbol(all, &c);
    else
        change_mappings(all, record, &c);
    return !c.overrun;
}
