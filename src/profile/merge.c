#include "profile/import.h"

enum { PAGE_SIZE_OF_MAPPINGS = 4096, LOCATIONS_PER_BATCH = 64 };

void merger_init(struct merger *merger)
{
    *merger = (struct merger){0};
    builder_init(&merger->builder);
}

void merger_deinit(struct merger *merger)
{
    builder_deinit(&merger->builder);
    table_deinit(&merger->mappings);
    key_set_deinit(&merger->comments);
    free(merger->first_name);
}

void merger_reserve(struct merger *merger, const struct profile *a, const struct profile *b)
{
    struct profile *sum = &merger->builder.profile;
    vec_reserve(&sum->samples, a->samples.len + b->samples.len);
    vec_reserve(&sum->values, a->values.len + b->values.len);
    vec_reserve(&sum->frames, a->frames.len + b->frames.len);
    vec_reserve(&sum->locations, a->locations.len + b->locations.len);
    vec_reserve(&sum->lines, a->lines.len + b->lines.len);
    table_reserve(&merger->builder.samples, a->samples.len + b->samples.len);
}

static uint32_t import_function(struct import *im, uint32_t index)
{
    if (im->functions[index] == NO_INDEX) {
        struct function function = im->from->functions.items[index];
        function.name = import_string(im, function.name);
        function.system_name = import_string(im, function.system_name);
        function.file = import_string(im, function.file);
        im->functions[index] = builder_function(im->to, function);
    }
    return im->functions[index];
}

/* What stays the same when a binary is loaded at another address. */
struct mapping_key {
    uint64_t pages, offset, identity;
};

static struct mapping_key mapping_key(const struct mapping *m)
{
    return (struct mapping_key){(m->limit - m->start + PAGE_SIZE_OF_MAPPINGS - 1) /
                                    PAGE_SIZE_OF_MAPPINGS,
                                m->offset, m->build_id ? m->build_id : m->file};
}

static bool mapping_has_key(const struct mapping *m, struct mapping_key key)
{
    const struct mapping_key own = mapping_key(m);
    return own.pages == key.pages && own.offset == key.offset && own.identity == key.identity;
}

static uint32_t import_mapping(struct import *im, uint32_t index)
{
    if (im->mappings[index] != NO_INDEX)
        return im->mappings[index];
    struct profile *sum = &im->to->profile;
    struct mapping mapping = im->from->mappings.items[index];
    mapping.id = sum->mappings.len + 1;
    mapping.file = import_string(im, mapping.file);
    mapping.build_id = import_string(im, mapping.build_id);
    const struct mapping_key key = mapping_key(&mapping);
    const uint32_t hash = hash_bytes(&key, sizeof key);
    uint32_t found =
        table_find(&im->merger->mappings, hash, at, mapping_has_key(&sum->mappings.items[at], key));
    if (found == NO_INDEX) {
        found = table_add(&im->merger->mappings, hash, sum->mappings.len);
        vec_push(&sum->mappings, mapping);
    }
    return im->mappings[index] = found;
}

/* The result's `lines` are in `im->lines`. */
static struct location translate_location(struct import *im, uint32_t index)
{
    struct location location = im->from->locations.items[index];
    if (location.mapping != NO_INDEX) {
        const uint64_t old_start = im->from->mappings.items[location.mapping].start;
        location.mapping = import_mapping(im, location.mapping);
        /* An address of 0 is no address, wherever the binary was loaded. */
        if (location.address)
            location.address += im->to->profile.mappings.items[location.mapping].start - old_start;
    }
    const uint32_t first = (uint32_t)im->lines.len;
    for_each_line (line, im->from, &location)
        vec_push(&im->lines,
                 (struct line){import_function(im, line->function), line->column, line->number});
    location.lines.first = first;
    return location;
}

/* Each look-up misses the cache three times in a row, so those of a batch are begun together. */
static void import_batch(struct import *im, const uint32_t *indices, size_t count)
{
    struct location batch[LOCATIONS_PER_BATCH];
    uint32_t hashes[LOCATIONS_PER_BATCH];
    im->lines.len = 0;
    vec_reserve(&im->lines, 1);
    for (size_t i = 0; i < count; i++) {
        batch[i] = translate_location(im, indices[i]);
        hashes[i] =
            location_hash(&batch[i], im->lines.items + batch[i].lines.first, batch[i].lines.count);
    }
    for (size_t step = 0; step < PREFETCH_STEPS; step++)
        for (size_t i = 0; i < count; i++)
            builder_prefetch_location(im->to, hashes[i], step);
    for (size_t i = 0; i < count; i++)
        im->locations[indices[i]] =
            builder_hashed_location(im->to, hashes[i], batch[i],
                                    im->lines.items + batch[i].lines.first, batch[i].lines.count);
}

void import_frames(struct import *im, uint32_t *frames, size_t count)
{
    uint32_t *const locations = im->locations, unknown[LOCATIONS_PER_BATCH] = {0};
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        if (likely(locations[frames[i]] != NO_INDEX))
            continue;
        locations[frames[i]] = 0; /* until its batch is imported */
        unknown[waiting++] = frames[i];
        if (waiting == LOCATIONS_PER_BATCH) {
            import_batch(im, unknown, waiting);
            waiting = 0;
        }
    }
    import_batch(im, unknown, waiting);
    for (size_t i = 0; i < count; i++)
        frames[i] = locations[frames[i]];
}

uint32_t import_label_set(struct import *im, uint32_t set)
{
    if (im->label_sets[set] != NO_INDEX)
        return im->label_sets[set];
    im->labels.len = 0;
    const string_id base_key =
        im->role == MERGE_SUBTRACT_LABELLED ? builder_string(im->to, STR(BASE_LABEL)) : NO_INDEX;
    if (base_key != NO_INDEX)
        vec_push(&im->labels,
                 (struct label){base_key, .text = builder_string(im->to, STR("true"))});
    for_each_label (label, im->from, set) {
        const struct label copy = {import_string(im, label->key), import_string(im, label->text),
                                   import_string(im, label->unit), .number = label->number};
        if (copy.key != base_key)
            vec_push(&im->labels, copy);
    }
    return im->label_sets[set] = builder_label_set(im->to, im->labels.items, im->labels.len);
}

/* What the first profile alone decides. */
static void import_first(struct import *im, const char *name)
{
    im->merger->first_name = mem_strdup(name);
    vec_for_each (column, &im->from->columns)
        builder_column(im->to, profile_string(im->from, column->type),
                       profile_string(im->from, column->unit));
    im->to->profile.drop_frames = import_string(im, im->from->drop_frames);
    im->to->profile.keep_frames = import_string(im, im->from->keep_frames);
    import_mapping(im, 0);
    table_reserve(&im->to->profile.strings.table, pool_size(&im->from->strings));
    table_reserve(&im->to->functions, im->from->functions.len);
    table_reserve(&im->to->locations, im->from->locations.len);
}

bool merger_add(struct merger *merger, const struct profile *profile, const char *name,
                enum merge_role role, struct error *err)
{
    if (merger->first_name && !import_check(merger, profile, name, err))
        return false;
    AUTO_FREE uint32_t *strings = new_index_map(pool_size(&profile->strings));
    AUTO_FREE uint32_t *functions = new_index_map(profile->functions.len);
    AUTO_FREE uint32_t *mappings = new_index_map(profile->mappings.len);
    AUTO_FREE uint32_t *locations = new_index_map(profile->locations.len);
    AUTO_FREE uint32_t *label_sets = new_index_map(profile->label_sets.len);
    struct import im = {merger,   &merger->builder, profile,
                        role,     strings,          functions,
                        mappings, locations,        .label_sets = label_sets};
    if (!merger->first_name)
        import_first(&im, name);
    import_header(&im);
    import_samples(&im);
    vec_deinit(&im.columns);
    vec_deinit(&im.lines);
    vec_deinit(&im.labels);
    return true;
}

bool merger_finish(struct merger *merger, struct profile *profile, struct error *err)
{
    if (!builder_finish(&merger->builder, profile, err))
        return fail_within(err, "merging %s with the other profiles", merger->first_name);
    if (!profile->recordings.len)
        profile_drop_empty_samples(profile);
    return true;
}
