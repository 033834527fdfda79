#include "profile/merge.h"

#include "profile/units.h"

enum { PAGE_SIZE_OF_MAPPINGS = 4096, SAMPLE_BATCH = 16 };

/* Where a column of the sum comes from. */
struct column_source {
    uint32_t column;
    int64_t factor;
};

/* One profile on its way into the sum. Each map gives the index in the sum, once it is known. */
struct import {
    struct merger *merger;
    struct builder *to;
    const struct profile *from;
    enum merge_role role;
    uint32_t *strings, *functions, *mappings, *locations, *label_sets;
    VEC(struct column_source) columns;
    VEC(struct line) lines;
    VEC(struct label) labels;
};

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

static string_id import_string(struct import *im, string_id id)
{
    if (im->strings[id] == NO_INDEX)
        im->strings[id] = builder_string(im->to, profile_string(im->from, id));
    return im->strings[id];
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

__attribute__((noinline)) static uint32_t import_location(struct import *im, uint32_t index)
{
    struct location location = im->from->locations.items[index];
    if (location.mapping != NO_INDEX) {
        const uint64_t old_start = im->from->mappings.items[location.mapping].start;
        location.mapping = import_mapping(im, location.mapping);
        /* An address of 0 is no address, wherever the binary was loaded. */
        if (location.address)
            location.address += im->to->profile.mappings.items[location.mapping].start - old_start;
    }
    im->lines.len = 0;
    for_each_line (line, im->from, &location)
        vec_push(&im->lines,
                 (struct line){import_function(im, line->function), line->column, line->number});
    return im->locations[index] =
               builder_location(im->to, location, im->lines.items, im->lines.len);
}

static uint32_t import_label_set(struct import *im, uint32_t set)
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

/* False if every value is zero. */
static bool import_values(const struct import *im, size_t sample, int64_t *values)
{
    const int64_t *source = sample_values(im->from, sample);
    bool any = false;
    vec_for_each (column, &im->columns) {
        if (__builtin_mul_overflow(source[column->column], column->factor, values))
            im->to->fault = OVERFLOW_FAULT;
        any |= *values++ != 0;
    }
    return any;
}

/* A sample that has been translated, and whose slot in the sum's table is being fetched. */
struct pending_sample {
    struct span stack;
    uint32_t labels, hash;
};

/* Works in batches, because nearly every look-up in a large sum would otherwise miss the cache. */
static void import_samples(struct import *im)
{
    const struct profile *from = im->from;
    const size_t width = im->columns.len;
    AUTO_FREE int64_t *values = xmalloc(SAMPLE_BATCH * width, sizeof *values);
    AUTO_VEC index_vec frames = {0};
    table_reserve(&im->to->samples, im->to->samples.count + from->samples.len);
    for (size_t next = 0; next < from->samples.len;) {
        struct pending_sample batch[SAMPLE_BATCH];
        size_t count = 0;
        for (frames.len = 0; count < SAMPLE_BATCH && next < from->samples.len; next++) {
            if (!import_values(im, next, values + count * width))
                continue;
            const struct sample *sample = &from->samples.items[next];
            const struct span span = {(uint32_t)frames.len, sample->stack.count};
            const uint32_t *source = from->frames.items + sample->stack.first;
            uint32_t *stack = vec_extend(&frames, span.count);
            for (size_t i = 0; i < span.count; i++) {
                stack[i] = im->locations[source[i]];
                if (unlikely(stack[i] == NO_INDEX))
                    stack[i] = import_location(im, source[i]);
            }
            const uint32_t labels = import_label_set(im, sample->labels);
            batch[count] =
                (struct pending_sample){span, labels, sample_hash(stack, span.count, labels)};
            table_prefetch(&im->to->samples, batch[count++].hash);
        }
        for (size_t i = 0; i < count; i++)
            builder_merge_hashed_sample(im->to, batch[i].hash, frames.items + batch[i].stack.first,
                                        batch[i].stack.count, batch[i].labels, values + i * width);
    }
}

/* The column of `from` that feeds a column of the sum, or NO_INDEX. */
static uint32_t matching_column(const struct profile *sum, size_t column,
                                const struct profile *from)
{
    const struct str type = profile_string(sum, sum->columns.items[column].type);
    /* The same place comes first, which matters when a profile uses one type twice. */
    if (column < from->columns.len &&
        str_equal(type, profile_string(from, from->columns.items[column].type)))
        return (uint32_t)column;
    return profile_find_column(from, type);
}

static bool columns_are_compatible(const struct profile *sum, const struct profile *from)
{
    bool any = false;
    for (size_t i = 0; i < sum->columns.len; i++) {
        const uint32_t match = matching_column(sum, i, from);
        if (match == NO_INDEX)
            continue;
        if (unit_ratio(profile_string(from, from->columns.items[match].unit),
                       profile_string(sum, sum->columns.items[i].unit)) == 0)
            return false;
        any = true;
    }
    return any;
}

static bool check_compatible(const struct merger *merger, const struct profile *from,
                             const char *name, struct error *err)
{
    const struct profile *sum = &merger->builder.profile;
    const struct str ours = profile_string(sum, sum->period_type.type);
    const struct str theirs = profile_string(from, from->period_type.type);
    const bool same_kind = !ours.len || !theirs.len || str_equal(ours, theirs);
    const bool same_columns = columns_are_compatible(sum, from);
    if (same_kind && same_columns)
        return true;
    AUTO_FREE char *our_columns = profile_describe_columns(sum);
    AUTO_FREE char *their_columns = profile_describe_columns(from);
    if (same_columns)
        return fail(err, "cannot merge %s (%s, sampled by %.*s) with %s (%s, sampled by %.*s)",
                    merger->first_name, our_columns, STR_ARG(ours), name, their_columns,
                    STR_ARG(theirs));
    return fail(err, "cannot merge %s (%s) with %s (%s): the sample types differ",
                merger->first_name, our_columns, name, their_columns);
}

static int64_t checked_product(struct builder *builder, double ratio, int64_t factor)
{
    int64_t product = 1;
    if (ratio >= 0x1p63 || __builtin_mul_overflow((int64_t)(ratio + 0.5), factor, &product))
        builder->fault = OVERFLOW_FAULT;
    return product;
}

/* Brings a column of the sum to the finer unit and to a common denominator. */
static int64_t align_column(struct import *im, uint32_t index, const struct column *theirs)
{
    struct column *ours = &im->to->profile.columns.items[index];
    const double ratio = unit_ratio(profile_string(im->from, theirs->unit),
                                    profile_string(&im->to->profile, ours->unit));
    const int64_t divisor = common_divisor(ours->denominator, theirs->denominator);
    const int64_t our_share = theirs->denominator / divisor,
                  their_share = ours->denominator / divisor;
    builder_scale_column(im->to, index, checked_product(im->to, MAX(1 / ratio, 1), our_share));
    ours->denominator = checked_product(im->to, (double)our_share, ours->denominator);
    if (im->to->fault)
        ours->denominator = 1;
    if (ratio < 1)
        ours->unit = import_string(im, theirs->unit);
    const int64_t factor = checked_product(im->to, MAX(ratio, 1), their_share);
    return im->role == MERGE_ADD || im->to->fault ? factor : -factor;
}

static void keep_matched_columns(struct profile *sum, const uint32_t *matches)
{
    const size_t width = sum->columns.len, count = sum->values.len;
    sum->columns.len = sum->values.len = 0;
    for (size_t i = 0; i < width; i++)
        if (matches[i] != NO_INDEX)
            sum->columns.items[sum->columns.len++] = sum->columns.items[i];
    for (size_t i = 0; i < count; i++)
        if (matches[i % width] != NO_INDEX)
            sum->values.items[sum->values.len++] = sum->values.items[i];
}

static void import_columns(struct import *im)
{
    struct profile *sum = &im->to->profile;
    const size_t width = sum->columns.len;
    AUTO_FREE uint32_t *matches = new_index_map(width);
    bool same_layout = width == im->from->columns.len;
    for (uint32_t i = 0; i < width; i++) {
        matches[i] = matching_column(sum, i, im->from);
        same_layout &= matches[i] == i;
        if (matches[i] != NO_INDEX) {
            const int64_t factor = align_column(im, i, &im->from->columns.items[matches[i]]);
            vec_push(&im->columns, (struct column_source){matches[i], factor});
        }
    }
    if (im->columns.len < width)
        keep_matched_columns(sum, matches);
    if (!sum->default_column)
        sum->default_column = import_string(im, im->from->default_column);
    /* As in pprof, differing lists of types make the first common one the default. */
    if (!same_layout &&
        (!sum->default_column ||
         profile_find_column(sum, profile_string(sum, sum->default_column)) == NO_INDEX))
        sum->default_column = sum->columns.items[0].type;
}

/* The sum has the longest period, in the finest unit. */
static void import_period(struct import *im)
{
    struct profile *sum = &im->to->profile;
    const struct profile *from = im->from;
    const double ratio = unit_ratio(profile_string(from, from->period_type.unit),
                                    profile_string(sum, sum->period_type.unit));
    if (!sum->period_type.type && !sum->period_type.unit) {
        sum->period_type.type = import_string(im, from->period_type.type);
        sum->period_type.unit = import_string(im, from->period_type.unit);
        sum->period = MAX(sum->period, from->period);
    } else if (ratio >= 1) {
        const int64_t period = checked_product(im->to, ratio, from->period);
        sum->period = MAX(sum->period, period);
    } else if (ratio > 0) {
        const int64_t period = checked_product(im->to, 1 / ratio, sum->period);
        sum->period = MAX(period, from->period);
        sum->period_type.unit = import_string(im, from->period_type.unit);
    }
}

static void import_header(struct import *im)
{
    struct profile *sum = &im->to->profile;
    const struct profile *from = im->from;
    import_columns(im);
    import_period(im);
    if (from->time_nanos && (!sum->time_nanos || from->time_nanos < sum->time_nanos))
        sum->time_nanos = from->time_nanos;
    if (__builtin_add_overflow(sum->duration_nanos, from->duration_nanos, &sum->duration_nanos))
        im->to->fault = OVERFLOW_FAULT;
    if (!sum->doc_url)
        sum->doc_url = import_string(im, from->doc_url);
    vec_for_each (comment, &from->comments) {
        const string_id id = import_string(im, *comment);
        if (key_set_add(&im->merger->comments, id) == sum->comments.len)
            vec_push(&sum->comments, id);
    }
}

/* What the first profile alone decides. */
static void import_first(struct import *im, const char *name)
{
    im->merger->first_name = xstrdup(name);
    vec_for_each (column, &im->from->columns)
        builder_column(im->to, profile_string(im->from, column->type),
                       profile_string(im->from, column->unit));
    im->to->profile.drop_frames = import_string(im, im->from->drop_frames);
    im->to->profile.keep_frames = import_string(im, im->from->keep_frames);
    import_mapping(im, 0);
}

bool merger_add(struct merger *merger, const struct profile *profile, const char *name,
                enum merge_role role, struct error *err)
{
    if (merger->first_name && !check_compatible(merger, profile, name, err))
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

static bool has_a_value(void *context, struct sample *sample, size_t index)
{
    (void)sample;
    const struct profile *profile = context;
    const int64_t *values = sample_values(profile, index);
    for (size_t i = 0; i < profile->columns.len; i++)
        if (values[i])
            return true;
    return false;
}

bool merger_finish(struct merger *merger, struct profile *profile, struct error *err)
{
    if (!builder_finish(&merger->builder, profile, err))
        return fail_within(err, "merging %s with the other profiles", merger->first_name);
    const size_t count = profile->samples.len;
    profile_filter_samples(profile, has_a_value, profile);
    if (profile->samples.len < count)
        profile_renumber_locations(profile);
    return true;
}
