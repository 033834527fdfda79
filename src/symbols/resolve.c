#include "symbols/resolve.h"

#include "profile/jit_names.h"
#include "symbols/binary.h"
#include "symbols/call_sites.h"
#include "symbols/lists/lists.h"
#include "symbols/search.h"
#include "util/os/parallel.h"
#include "util/path.h"
#include "util/task.h"

/* Each one that is being read may take gigabytes. */
enum { BINARIES_AT_ONCE = 4 };

struct resolver {
    struct profile *profile;
    const struct symbol_mode *mode;
    VEC(struct wanted_binary) binaries;
    struct key_set binary_keys;
    struct table functions; /* over the profile's, once there is one to add */
};

/* One profile's need of one binary. */
struct use {
    struct resolver *resolver;
    struct wanted_binary *wanted;
};

/* What one binary says for all of its uses. Finding that out changes no profile. */
struct lookup {
    VEC(struct use) uses;
    VEC(uint64_t) addresses; /* for each location of each use that the binary suits */
    struct frame_table table;
    char *build_id;
    string_list warnings;
};

/* Memory that no file backs. The kernel's code has such names too, but its symbols can be found. */
static bool is_fileless(const struct profile *p, const struct mapping *m)
{
    const struct str path = profile_string(p, m->file);
    if (str_starts_with(path, STR("[kernel")) || is_kernel_mapping(p, m) ||
        (str_is(path, VDSO_NAME) && m->build_id))
        return false;
    return str_starts_with(path, STR("[")) || str_starts_with(path, STR("//anon")) ||
           str_starts_with(path_base(path), STR("linux-vdso")) ||
           str_starts_with(path, STR("/dev/dri/")) || str_starts_with(path, STR("/memfd:"));
}

static bool is_wanted(const struct resolver *r, const struct location *location)
{
    const struct profile *p = r->profile;
    if (!location->address || location->mapping == NO_INDEX)
        return false;
    if (r->mode->force || location_lacks_name(p, location))
        return true;
    /* Bare names gain lines, if a build ID vouches for the binary. */
    const struct mapping *m = &p->mappings.items[location->mapping];
    return !m->has_functions && !m->has_filenames && !m->has_line_numbers && m->build_id &&
           !p->lines.items[location->lines.first].number;
}

static void collect_wanted(struct resolver *r)
{
    const struct profile *p = r->profile;
    vec_for_each (location, &p->locations) {
        if (likely(!is_wanted(r, location)))
            continue;
        const struct mapping *m = &p->mappings.items[location->mapping];
        if (is_fileless(p, m))
            continue;
        const uint32_t index = key_set_add(&r->binary_keys, key_of_pair(m->file, m->build_id));
        if (index >= r->binaries.len)
            vec_push(&r->binaries, (struct wanted_binary){.mapping = location->mapping});
        vec_push(&r->binaries.items[index].locations, (uint32_t)(location - p->locations.items));
    }
}

/* Whether `frames` say at least as much as the location does. */
static bool is_no_worse(const struct profile *p, const struct location *location,
                        const struct frame *frames, size_t count)
{
    if (count < location->lines.count)
        return false;
    if (!location->lines.count)
        return true;
    const struct line *known = &p->lines.items[location->lines.first];
    const struct function *function = line_function(p, known);
    return !function->name ||
           ((frames->line || !known->number) && (frames->file || !function->file) &&
            (frames->start_line || !function->start_line));
}

static uint32_t add_function(struct resolver *r, const struct frame_table *table,
                             const struct frame *frame)
{
    struct profile *p = r->profile;
    if (!r->functions.count)
        vec_for_each (known, &p->functions)
            table_add(&r->functions, hash_bytes(known, sizeof *known),
                      (size_t)(known - p->functions.items));
    const string_id name = pool_intern(&p->strings, pool_get(&table->strings, frame->function));
    const struct function function = {
        name, frame->readable ? 0 : name,
        pool_intern(&p->strings, pool_get(&table->strings, frame->file)), frame->start_line};
    return table_intern(&r->functions, &p->functions, &function);
}

static void set_lines(struct resolver *r, struct location *location,
                      const struct frame_table *table, struct span stack)
{
    struct profile *p = r->profile;
    if (!stack.count || !is_no_worse(p, location, table->frames.items + stack.first, stack.count))
        return;
    struct mapping *mapping = &p->mappings.items[location->mapping];
    location->lines = (struct span){(uint32_t)p->lines.len, stack.count};
    location->folded = false;
    span_for_each (frame, &table->frames, stack) {
        vec_push(&p->lines,
                 (struct line){add_function(r, table, frame), frame->column, frame->line});
        mapping->has_functions = true;
        mapping->has_filenames |= frame->file != 0;
        mapping->has_line_numbers |= frame->line != 0;
        mapping->has_inline_frames |= frame->line != 0;
    }
}

/* Appends the binary's own addresses. Without a binary, they count from the mapping's start. */
static void add_addresses(struct lookup *lookup, const struct use *use, const struct binary *binary)
{
    const struct profile *p = use->resolver->profile;
    uint32_t mapping = NO_INDEX;
    uint64_t bias = 0;
    vec_for_each (index, &use->wanted->locations) {
        const struct location *location = &p->locations.items[*index];
        if (location->mapping != mapping) {
            mapping = location->mapping;
            const struct mapping *m = &p->mappings.items[mapping];
            bias = binary ? binary_bias(binary, m) : m->start;
        }
        vec_push(&lookup->addresses, location->address - bias);
    }
}

static void note_problem(const struct use *use, const struct error *err)
{
    use->wanted->problem = mem_strdup(err->message);
    /* These would otherwise pass in silence, as every address may well have a name. */
    if (use->wanted->opened || use->resolver->mode->force)
        warning("%s", err->message);
}

/* Generated code, and a kernel that has no image here, have lists of their symbols. */
static void look_up_in_list(struct lookup *lookup, const struct profile *p,
                            const struct mapping *mapping)
{
    vec_for_each (use, &lookup->uses)
        add_addresses(lookup, use, NULL);
    frame_table_init(&lookup->table, lookup->addresses.items, lookup->addresses.len);
    struct error err;
    const bool found =
        is_kernel_mapping(p, mapping)
            ? kernel_find_frames(p, mapping, &lookup->table, &err)
            : jit_map_find_frames(profile_string(p, mapping->file).ptr, &lookup->table, &err);
    vec_for_each (use, &lookup->uses)
        if (!(use->wanted->opened = found))
            note_problem(use, &err);
}

static void look_up(struct lookup *lookup)
{
    const struct use *first = lookup->uses.items;
    const struct profile *p = first->resolver->profile;
    const struct symbol_mode *mode = first->resolver->mode;
    const struct mapping *mapping = &p->mappings.items[first->wanted->mapping];
    struct error err;
    AUTO_BINARY struct binary binary;
    const bool opened = binary_init(&binary, p, mapping, NEED_NAMES, &err);
    if (!opened &&
        (is_kernel_mapping(p, mapping) || is_jit_map(profile_string(p, mapping->file)))) {
        look_up_in_list(lookup, p, mapping);
        return;
    }
    vec_for_each (use, &lookup->uses) {
        use->wanted->opened =
            opened && (mode->force || call_sites_check(&binary, use->resolver->profile,
                                                       use->wanted->mapping, &err));
        if (use->wanted->opened)
            add_addresses(lookup, use, &binary);
        else
            note_problem(use, &err);
    }
    if (!lookup->addresses.len)
        return;
    lookup->build_id = str_dup(str_of(binary.file->build_id));
    frame_table_init(&lookup->table, lookup->addresses.items, lookup->addresses.len);
    lookup->table.style = mode->demangling;
    if (!binary_find_frames(&binary, &lookup->table, mode->fast, &err))
        vec_for_each (use, &lookup->uses)
            if (use->wanted->opened)
                note_problem(use, &err);
    if (is_jit_binary(profile_string(p, mapping->file)))
        jit_rename_frames(&lookup->table);
}

/* The warnings are held back, so that their order does not depend on the threads. */
static void look_up_some(void *lookups, unsigned worker, size_t begin, size_t end)
{
    (void)worker;
    for (size_t i = begin; i < end; i++) {
        struct lookup *lookup = (struct lookup *)lookups + i;
        struct task task = {0};
        task_enter(&task);
        look_up(lookup);
        task_leave(&task);
        lookup->warnings = task.warnings;
    }
}

static void apply(const struct lookup *lookup)
{
    size_t next = 0;
    vec_for_each (use, &lookup->uses) {
        if (!use->wanted->opened)
            continue;
        struct profile *p = use->resolver->profile;
        const string_id build_id = pool_intern(&p->strings, str_of(lookup->build_id));
        vec_for_each (index, &use->wanted->locations) {
            struct location *location = &p->locations.items[*index];
            struct mapping *m = &p->mappings.items[location->mapping];
            m->build_id = m->build_id ? m->build_id : build_id;
            set_lines(use->resolver, location, &lookup->table,
                      frame_table_find(&lookup->table, lookup->addresses.items[next++]));
        }
    }
    warnings_repeat(&lookup->warnings, NULL);
}

static void lookup_deinit(struct lookup *lookup)
{
    vec_deinit(&lookup->uses);
    vec_deinit(&lookup->addresses);
    frame_table_deinit(&lookup->table);
    free(lookup->build_id);
    string_list_deinit(&lookup->warnings);
}

static void resolve_binaries(struct resolver *resolvers, size_t count)
{
    struct pool names;
    pool_init(&names);
    CLEANUP(key_set_deinit) struct key_set keys = {0};
    AUTO_VEC VEC(struct lookup) lookups = {0};
    for (struct resolver *r = resolvers; r < resolvers + count; r++) {
        vec_for_each (wanted, &r->binaries) {
            const struct mapping *m = &r->profile->mappings.items[wanted->mapping];
            const string_id file = pool_intern(&names, profile_string(r->profile, m->file));
            const string_id id = pool_intern(&names, profile_string(r->profile, m->build_id));
            const uint32_t index = key_set_add(&keys, key_of_pair(file, id));
            if (index >= lookups.len)
                vec_push(&lookups, (struct lookup){0});
            vec_push(&lookups.items[index].uses, (struct use){r, wanted});
        }
    }
    const unsigned cores = parallel_workers_for(lookups.len, 1);
    parallel_jobs(lookups.len, MIN(cores, BINARIES_AT_ONCE), look_up_some, lookups.items);
    vec_for_each (lookup, &lookups) {
        apply(lookup);
        lookup_deinit(lookup);
    }
    pool_deinit(&names);
}

static void resolver_deinit(struct resolver *r)
{
    vec_for_each (wanted, &r->binaries) {
        vec_deinit(&wanted->locations);
        free(wanted->problem);
    }
    vec_deinit(&r->binaries);
    key_set_deinit(&r->binary_keys);
    table_deinit(&r->functions);
}

bool resolve_needs_binaries(struct profile *profile, const struct symbol_mode *mode)
{
    CLEANUP(resolver_deinit) struct resolver resolver = {profile, mode};
    collect_wanted(&resolver);
    return resolver.binaries.len;
}

bool resolve_addresses(struct profile *profiles, size_t count, const struct symbol_mode *mode,
                       bool quiet)
{
    AUTO_FREE struct resolver *resolvers = mem_alloc(count, sizeof *resolvers);
    for (size_t i = 0; i < count; i++) {
        resolvers[i] = (struct resolver){&profiles[i], mode};
        collect_wanted(&resolvers[i]);
    }
    if (mode->local)
        resolve_binaries(resolvers, count);
    bool warned = false;
    for (struct resolver *r = resolvers; r < resolvers + count; r++) {
        if (!quiet && !warned && r->binaries.len)
            warned = report_unnamed(r->profile, r->binaries.items, r->binaries.len);
        resolver_deinit(r);
    }
    return warned;
}
