#include "profile/builder.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/task.h"

void builder_init(struct builder *builder)
{
    *builder = (struct builder){0};
    profile_init(&builder->profile);
}

void builder_deinit(struct builder *builder)
{
    profile_deinit(&builder->profile);
    table_deinit(&builder->functions);
    table_deinit(&builder->locations);
    table_deinit(&builder->label_sets);
    table_deinit(&builder->samples);
}

void builder_column(struct builder *builder, struct str type, struct str unit)
{
    const struct column column = {builder_string(builder, type), builder_string(builder, unit), 1};
    vec_push(&builder->profile.columns, column);
}

void builder_period(struct builder *builder, struct str type, struct str unit, int64_t period)
{
    builder->profile.period_type.type = builder_string(builder, type);
    builder->profile.period_type.unit = builder_string(builder, unit);
    builder->profile.period = period;
}

void builder_symbolized_mapping(struct builder *builder)
{
    vec_push(&builder->profile.mappings,
             (struct mapping){
                 .id = 1, .has_functions = true, .has_filenames = true, .has_line_numbers = true});
}

uint32_t builder_function(struct builder *builder, struct function function)
{
    return table_intern(&builder->functions, &builder->profile.functions, &function);
}

/* Whether `span` of vector `v` holds the same bytes as the `n` items at `other`. */
#define span_equals(v, span, other, n)                                                             \
    ((span).count == (n) &&                                                                        \
     (!(n) || !memcmp((v)->items + (span).first, other, (n) * sizeof *(v)->items)))

static bool location_equals(const struct profile *p, const struct location *known,
                            const struct location *location, const struct line *lines, size_t count)
{
    if (known->address != location->address || known->mapping != location->mapping ||
        known->folded != location->folded || known->lines.count != count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (memcmp(&p->lines.items[known->lines.first + i], &lines[i], sizeof *lines) != 0)
            return false;
    return true;
}

uint32_t builder_hashed_location(struct builder *builder, uint32_t hash, struct location location,
                                 const struct line *lines, size_t line_count)
{
    struct profile *p = &builder->profile;
    const uint32_t found =
        table_find(&builder->locations, hash, at,
                   location_equals(p, &p->locations.items[at], &location, lines, line_count));
    if (found != NO_INDEX)
        return found;
    location.id = p->locations.len + 1;
    location.lines = (struct span){(uint32_t)p->lines.len, (uint32_t)line_count};
    vec_append(&p->lines, lines, line_count);
    vec_push(&p->locations, location);
    return table_add(&builder->locations, hash, p->locations.len - 1);
}

uint32_t builder_location(struct builder *builder, struct location location,
                          const struct line *lines, size_t line_count)
{
    const uint32_t hash = location_hash(&location, lines, line_count);
    return builder_hashed_location(builder, hash, location, lines, line_count);
}

/* Text before numbers, then by key. `zero` holds the original place, which breaks ties. */
static int compare_labels(const void *left, const void *right, void *strings)
{
    const struct label *a = left, *b = right;
    if (!a->text != !b->text)
        return a->text ? -1 : 1;
    if (a->key != b->key)
        return str_compare(pool_get(strings, a->key), pool_get(strings, b->key));
    return COMPARE(a->zero, b->zero);
}

static void sort_labels(struct profile *p, struct label *labels, size_t count)
{
    if (count < 2)
        return;
    for (uint32_t i = 0; i < count; i++)
        labels[i].zero = i;
    sort_stable(labels, count, sizeof *labels, compare_labels, &p->strings);
    for (size_t i = 0; i < count; i++)
        labels[i].zero = 0;
}

uint32_t builder_label_set(struct builder *builder, struct label *labels, size_t count)
{
    struct profile *p = &builder->profile;
    sort_labels(p, labels, count);
    return builder_unsorted_label_set(builder, labels, count);
}

uint32_t builder_unsorted_label_set(struct builder *builder, const struct label *labels,
                                    size_t count)
{
    struct profile *p = &builder->profile;
    if (!count)
        return 0;
    const uint32_t hash = hash_bytes(labels, count * sizeof *labels);
    const uint32_t found =
        table_find(&builder->label_sets, hash, at,
                   span_equals(&p->labels, p->label_sets.items[at], labels, count));
    if (found != NO_INDEX)
        return found;
    vec_push(&p->label_sets, (struct span){(uint32_t)p->labels.len, (uint32_t)count});
    vec_append(&p->labels, labels, count);
    return table_add(&builder->label_sets, hash, p->label_sets.len - 1);
}

void builder_sort_label_sets(struct builder *builder)
{
    struct profile *p = &builder->profile;
    vec_for_each (set, &p->label_sets)
        sort_labels(p, p->labels.items + set->first, set->count);
}

void builder_append_sample(struct builder *builder, const uint32_t *stack, size_t depth,
                           uint32_t labels, const int64_t *values)
{
    struct profile *p = &builder->profile;
    if (unlikely(depth > MAX_STACK_DEPTH || p->frames.len > MAX_FRAMES)) {
        builder->fault = depth > MAX_STACK_DEPTH ? DEPTH_FAULT : FRAMES_FAULT;
        depth = 0;
    }
    vec_push(&p->samples, (struct sample){{(uint32_t)p->frames.len, (uint32_t)depth}, labels});
    vec_append(&p->frames, stack, depth);
    vec_append(&p->values, values, p->columns.len);
}

uint32_t builder_merge_hashed_sample(struct builder *builder, uint32_t hash, const uint32_t *stack,
                                     size_t depth, uint32_t labels, const int64_t *values)
{
    const struct profile *p = &builder->profile;
    const uint32_t found =
        table_find(&builder->samples, hash, at,
                   p->samples.items[at].labels == labels &&
                       span_equals(&p->frames, p->samples.items[at].stack, stack, depth));
    if (found == NO_INDEX) {
        table_add(&builder->samples, hash, p->samples.len);
        builder_append_sample(builder, stack, depth, labels, values);
        return (uint32_t)p->samples.len - 1;
    }
    builder_add_to_sample(builder, found, values, p->columns.len);
    return found;
}

void builder_merge_sample(struct builder *builder, const uint32_t *stack, size_t depth,
                          uint32_t labels, const int64_t *values)
{
    const uint32_t hash = sample_hash(stack, depth, labels);
    builder_merge_hashed_sample(builder, hash, stack, depth, labels, values);
}

void builder_event(struct builder *builder, uint32_t sample, const int64_t *values, int64_t start,
                   int64_t length)
{
    struct profile *p = &builder->profile;
    vec_push(&p->events, (struct event){start, MAX(length, 0), sample});
    vec_append(&p->event_values, values, p->columns.len);
}

void builder_lasting_sample(struct builder *builder, const uint32_t *stack, size_t depth,
                            uint32_t labels, const int64_t *values, int64_t start, int64_t length)
{
    const uint32_t hash = sample_hash(stack, depth, labels);
    const uint32_t sample =
        builder_merge_hashed_sample(builder, hash, stack, depth, labels, values);
    if (builder->keeps_times)
        builder_event(builder, sample, values, start, length);
}

static void scale(struct builder *builder, int64_t *value, int64_t factor)
{
    if (__builtin_mul_overflow(*value, factor, value))
        builder->fault = OVERFLOW_FAULT;
}

void builder_scale_column(struct builder *builder, uint32_t column, int64_t factor)
{
    const struct profile *p = &builder->profile;
    if (factor == 1)
        return;
    for (size_t i = 0; i < p->samples.len; i++)
        scale(builder, &sample_values(p, i)[column], factor);
    for (size_t i = 0; i < p->events.len; i++)
        scale(builder, &event_values(p, i)[column], factor);
}

/* Closes up rows of `width` values, and returns how many values are left. */
static size_t keep_in_rows(int64_t *values, size_t count, const bool *keep, size_t width)
{
    size_t kept = 0;
    for (size_t row = 0; row < count; row += width)
        for (size_t i = 0; i < width; i++)
            if (keep[i])
                values[kept++] = values[row + i];
    return kept;
}

void builder_keep_columns(struct builder *builder, const bool *keep)
{
    struct profile *p = &builder->profile;
    const size_t width = p->columns.len;
    p->values.len = keep_in_rows(p->values.items, p->values.len, keep, width);
    p->event_values.len = keep_in_rows(p->event_values.items, p->event_values.len, keep, width);
    p->columns.len = 0;
    for (size_t i = 0; i < width; i++)
        if (keep[i])
            p->columns.items[p->columns.len++] = p->columns.items[i];
}

/* A small file can repeat a location that has very many inlined frames, and stall every report. */
static bool check_inlined_depth(const struct profile *p, struct error *err)
{
    uint32_t most_lines = 0;
    vec_for_each (location, &p->locations)
        most_lines = MAX(most_lines, location->lines.count);
    if (most_lines <= 64)
        return true;
    uint64_t total = 0;
    vec_for_each (sample, &p->samples) {
        uint64_t depth = 0;
        for_each_frame (frame, p, sample)
            depth += p->locations.items[*frame].lines.count;
        if (depth > MAX_STACK_DEPTH)
            return fail(err, DEPTH_FAULT);
        if ((total += depth) > MAX_FRAMES)
            return fail(err, FRAMES_FAULT);
    }
    return true;
}

void builder_cut_short(struct builder *builder, const char *format, ...)
{
    if (builder->profile.is_cut_short)
        return;
    builder->profile.is_cut_short = true;
    char evidence[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(evidence, sizeof evidence, format, arguments);
    va_end(arguments);
    warning("the file is cut short: %s", evidence);
}

static void note_recording(struct profile *p)
{
    struct recording whole = {0, MAX(p->duration_nanos, 0)};
    vec_for_each (event, &p->events)
        whole.end = MAX(whole.end, add_clamped(event->start, event->length));
    vec_push(&p->recordings, whole);
}

bool builder_finish(struct builder *builder, struct profile *profile, struct error *err)
{
    struct profile *p = &builder->profile;
    if (builder->fault)
        return fail(err, "%s", builder->fault);
    if (p->columns.len > MAX_SAMPLE_TYPES)
        return fail(err, "%zu sample types are more than the limit of %d", p->columns.len,
                    MAX_SAMPLE_TYPES);
    if (!check_inlined_depth(p, err))
        return false;
    vec_for_each (function, &p->functions)
        if (!function->name)
            function->name = function->system_name;
    /* A binary named on the command line needs a mapping to attach to. */
    if (!p->mappings.len) {
        vec_push(&p->mappings, (struct mapping){.id = 1});
        vec_for_each (location, &p->locations)
            location->mapping = 0;
    }
    if (p->events.len && !p->recordings.len)
        note_recording(p);
    *profile = profile_move(p);
    return true;
}
