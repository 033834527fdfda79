#include "profile/profile.h"

#include "util/out.h"

#define FOR_EACH_ARRAY(DO, p)                                                                      \
    (DO(&(p)->columns), DO(&(p)->samples), DO(&(p)->values), DO(&(p)->frames),                     \
     DO(&(p)->locations), DO(&(p)->lines), DO(&(p)->functions), DO(&(p)->mappings),                \
     DO(&(p)->labels), DO(&(p)->label_sets), DO(&(p)->comments), DO(&(p)->events),                 \
     DO(&(p)->event_values), DO(&(p)->recordings))

void profile_init(struct profile *profile)
{
    *profile = (struct profile){0};
    pool_init(&profile->strings);
    vec_push(&profile->label_sets, (struct span){0, 0});
    /* So that pointers into these are never NULL. */
    vec_reserve(&profile->frames, 1);
    vec_reserve(&profile->values, 1);
    vec_reserve(&profile->lines, 1);
    vec_reserve(&profile->labels, 1);
}

void profile_init_view(struct profile *view, const struct profile *base)
{
    *view = *base;
    pool_init_over(&view->strings, &base->strings);
    FOR_EACH_ARRAY(vec_mark_borrowed, view);
}

void profile_deinit(struct profile *profile)
{
    pool_deinit(&profile->strings);
    FOR_EACH_ARRAY(vec_deinit, profile);
    *profile = (struct profile){0};
}

size_t profile_size(const struct profile *profile)
{
    enum { USUAL_STRING_SIZE = 100 };
    size_t size = pool_size(&profile->strings) * USUAL_STRING_SIZE;
#define ADD_SIZE(array) (size += (array)->len * sizeof *(array)->items)
    FOR_EACH_ARRAY(ADD_SIZE, profile);
#undef ADD_SIZE
    return size;
}

uint32_t profile_find_column(const struct profile *profile, struct str type)
{
    for (uint32_t i = 0; i < profile->columns.len; i++)
        if (str_equal(column_type(profile, i), type))
            return i;
    return NO_INDEX;
}

uint32_t profile_match_column(const struct profile *profile, struct str type)
{
    const uint32_t exact = profile_find_column(profile, type);
    if (exact != NO_INDEX)
        return exact;
    if (str_is(type, "space") || str_is(type, "objects"))
        return profile_find_column(profile, str_is(type, "space") ? STR("inuse_space")
                                                                  : STR("inuse_objects"));
    return str_consume(&type, STR("inuse_")) ? profile_find_column(profile, type) : NO_INDEX;
}

bool column_choose(const struct profile *profile, const char *sample_index, uint32_t *column,
                   struct error *err)
{
    if (!profile->columns.len)
        return fail(err, "the profile has no sample types");
    const struct str name = str_of(sample_index);
    int64_t number;
    if (!name.len) {
        *column =
            profile->default_column
                ? profile_find_column(profile, profile_string(profile, profile->default_column))
                : NO_INDEX;
        *column = MIN(*column, (uint32_t)profile->columns.len - 1);
    } else if (str_to_int(name, &number)) {
        *column = (uint64_t)number < profile->columns.len ? (uint32_t)number : NO_INDEX;
    } else {
        *column = profile_match_column(profile, name);
    }
    if (*column != NO_INDEX)
        return true;
    AUTO_OUT struct out known = {0};
    vec_for_each (each, &profile->columns)
        out_printf(&known, "%s%.*s (%td)", known.len ? ", " : "",
                   STR_ARG(profile_string(profile, each->type)), each - profile->columns.items);
    return fail(err, "no sample type '%s' in this profile; it has %s", sample_index,
                out_contents(&known).ptr);
}

char *profile_describe_columns(const struct profile *profile)
{
    AUTO_OUT struct out text = {0};
    vec_for_each (column, &profile->columns)
        out_printf(&text, "%s%.*s/%.*s", text.len ? " " : "",
                   STR_ARG(profile_string(profile, column->type)),
                   STR_ARG(profile_string(profile, column->unit)));
    return str_dup(out_contents(&text));
}

/* Points each event at its sample's new index, and drops it if that is NO_INDEX. */
static void follow_samples(struct profile *profile, const uint32_t *kept_as)
{
    const size_t width = profile->columns.len;
    size_t kept = 0;
    vec_own(&profile->events);
    vec_own(&profile->event_values);
    for (size_t i = 0; i < profile->events.len; i++) {
        struct event event = profile->events.items[i];
        if ((event.sample = kept_as[event.sample]) == NO_INDEX)
            continue;
        memmove(event_values(profile, kept), event_values(profile, i), width * sizeof(int64_t));
        profile->events.items[kept++] = event;
    }
    profile->events.len = kept;
    profile->event_values.len = kept * width;
}

void profile_filter_samples(struct profile *profile, sample_filter *keep, void *context)
{
    const size_t count = profile->samples.len, width = profile->columns.len;
    /* Borrowed arrays are replaced without copying what is about to be dropped. */
    const struct sample *samples = profile->samples.items;
    const int64_t *values = profile->values.items;
    AUTO_FREE uint32_t *kept_as = profile->events.len ? new_index_map(count) : NULL;
    profile->samples.len = profile->values.len = 0;
    if (!profile->samples.cap)
        vec_reserve(&profile->samples, count);
    if (!profile->values.cap)
        vec_reserve(&profile->values, count * width);

    for (size_t i = 0; i < count; i++) {
        struct sample sample = samples[i];
        if (!keep(context, &sample, i))
            continue;
        if (kept_as)
            kept_as[i] = (uint32_t)profile->samples.len;
        profile->samples.items[profile->samples.len++] = sample;
        for (size_t column = 0; column < width; column++)
            profile->values.items[profile->values.len++] = values[i * width + column];
    }
    if (kept_as && profile->samples.len < count)
        follow_samples(profile, kept_as);
}

static bool has_a_value(void *context, struct sample *sample, size_t index)
{
    (void)sample;
    const struct profile *before = context;
    const int64_t *values = sample_values(before, index);
    for (size_t i = 0; i < before->columns.len; i++)
        if (values[i])
            return true;
    return false;
}

void profile_drop_empty_samples(struct profile *profile)
{
    struct profile before = *profile; /* a view's values move to an array of its own */
    profile_filter_samples(profile, has_a_value, &before);
    profile->has_stale_locations |= profile->samples.len < before.samples.len;
}

void profile_renumber_locations(struct profile *profile)
{
    AUTO_FREE uint32_t *renumbered = new_index_map(profile->locations.len);
    __typeof__(profile->locations) used = {0};
    vec_reserve(&used, profile->locations.len);
    vec_own(&profile->frames);
    vec_for_each (sample, &profile->samples) {
        for_each_frame (frame, profile, sample) {
            if (unlikely(renumbered[*frame] == NO_INDEX)) {
                renumbered[*frame] = (uint32_t)used.len;
                vec_push(&used, profile->locations.items[*frame]);
                vec_last(&used).id = used.len;
            }
            *frame = renumbered[*frame];
        }
    }
    vec_deinit(&profile->locations);
    profile->locations = used;
    profile->has_stale_locations = false;
}
