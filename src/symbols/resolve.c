#include "symbols/resolve.h"

#include "profile/jit_names.h"
#include "symbols/binary.h"
#include "symbols/call_sites.h"
#include "symbols/lists/lists.h"
#include "symbols/search.h"
#include "util/path.h"
#include "util/task.h"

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

typedef VEC(struct use) use_vec;
typedef VEC(uint64_t) address_vec;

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

/*
 * Appends the binary's own address for each of the locations, and records its build ID. Without a
 * binary, addresses count from the start of their mapping.
 */
static void add_addresses(const struct use *use, const struct binary *binary,
                          address_vec *addresses)
{
    struct profile *p = use->resolver->profile;
    const string_id build_id =
        binary ? pool_intern(&p->strings, str_of(binary->file->build_id)) : 0;
    uint32_t mapping = NO_INDEX;
    uint64_t bias = 0;
    vec_for_each (index, &use->wanted->locations) {
        const struct location *location = &p->locations.items[*index];
        if (location->mapping != mapping) {
            mapping = location->mapping;
            struct mapping *m = &p->mappings.items[mapping];
            bias = binary ? binary_bias(binary, m) : m->start;
            m->build_id = m->build_id ? m->build_id : build_id;
        }
        vec_push(addresses, location->address - bias);
    }
}

static void note_problem(const struct use *use, const struct error *err)
{
    use->wanted->problem = mem_strdup(err->message);
    /* These would otherwise pass in silence, as every address may well have a name. */
    if (use->wanted->opened || use->resolver->mode->force)
        warning("%s", err->message);
}

static void apply_frames(const use_vec *uses, const struct frame_table *table,
                         const uint64_t *address)
{
    vec_for_each (use, uses)
        if (use->wanted->opened)
            vec_for_each (index, &use->wanted->locations)
                set_lines(use->resolver, &use->resolver->profile->locations.items[*index], table,
                          frame_table_find(table, *address++));
}

/* Names generated code, or a kernel that has no image here. False for any other mapping. */
static bool resolve_from_list(const use_vec *uses)
{
    const struct profile *p = uses->items->resolver->profile;
    const struct mapping *mapping = &p->mappings.items[uses->items->wanted->mapping];
    const struct str path = profile_string(p, mapping->file);
    if (!is_jit_map(path) && !is_kernel_mapping(p, mapping))
        return false;
    AUTO_VEC address_vec addresses = {0};
    vec_for_each (use, uses)
        add_addresses(use, NULL, &addresses);
    if (!addresses.len)
        return true;
    AUTO_FRAME_TABLE struct frame_table table;
    frame_table_init(&table, addresses.items, addresses.len);
    struct error err;
    const bool found = is_jit_map(path) ? jit_map_find_frames(path.ptr, &table, &err)
                                        : kernel_find_frames(p, mapping, &table, &err);
    vec_for_each (use, uses)
        if (!(use->wanted->opened = found))
            note_problem(use, &err);
    apply_frames(uses, &table, addresses.items);
    return true;
}

/* Reads one binary for all of its uses. */
static void resolve_binary(const use_vec *uses, const struct symbol_mode *mode)
{
    const struct profile *first = uses->items->resolver->profile;
    struct error err;
    AUTO_BINARY struct binary binary;
    const bool opened = binary_init(
        &binary, first, &first->mappings.items[uses->items->wanted->mapping], NEED_NAMES, &err);
    if (!opened && resolve_from_list(uses))
        return;
    AUTO_VEC address_vec addresses = {0};
    vec_for_each (use, uses) {
        use->wanted->opened =
            opened && (mode->force || call_sites_check(&binary, use->resolver->profile,
                                                       use->wanted->mapping, &err));
        if (use->wanted->opened)
            add_addresses(use, &binary, &addresses);
        else
            note_problem(use, &err);
    }
    if (!addresses.len)
        return;
    AUTO_FRAME_TABLE struct frame_table table;
    frame_table_init(&table, addresses.items, addresses.len);
    table.style = mode->demangling;
    const bool whole = binary_find_frames(&binary, &table, mode->fast, &err);
    apply_frames(uses, &table, addresses.items);
    vec_for_each (use, uses)
        if (use->wanted->opened && !whole)
            note_problem(use, &err);
}

static void resolve_binaries(struct resolver *resolvers, size_t count,
                             const struct symbol_mode *mode)
{
    struct pool names;
    pool_init(&names);
    CLEANUP(key_set_deinit) struct key_set keys = {0};
    AUTO_VEC VEC(use_vec) binaries = {0};
    for (struct resolver *r = resolvers; r < resolvers + count; r++) {
        vec_for_each (wanted, &r->binaries) {
            const struct mapping *m = &r->profile->mappings.items[wanted->mapping];
            const string_id file = pool_intern(&names, profile_string(r->profile, m->file));
            const string_id id = pool_intern(&names, profile_string(r->profile, m->build_id));
            const uint32_t index = key_set_add(&keys, key_of_pair(file, id));
            if (index >= binaries.len)
                vec_push(&binaries, (use_vec){0});
            vec_push(&binaries.items[index], (struct use){r, wanted});
        }
    }
    vec_for_each (uses, &binaries) {
        resolve_binary(uses, mode);
        vec_deinit(uses);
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
        resolve_binaries(resolvers, count, mode);
    bool warned = false;
    for (struct resolver *r = resolvers; r < resolvers + count; r++) {
        if (!quiet && !warned && r->binaries.len)
            warned = report_unnamed(r->profile, r->binaries.items, r->binaries.len);
        resolver_deinit(r);
    }
    return warned;
}
