/*
 * jemalloc's heap dump. Counts are as in heap.c, for all threads and then for each:
 *
 *     heap_v2/524288
 *       t*: 84: 313564 [0: 0]
 *     @ 0x7fc7994a2630 0x559849a801c0
 *       t*: 26: 27495505 [0: 0]
 *       t0: 26: 27495505 [0: 0]
 */
#include "input/legacy/legacy.h"
#include "util/path.h"

/* The ways into the allocator, under the prefixes that programs which link it in give them. */
#define ALLOCATOR_FRAMES                                                                           \
    "_?(_rjem_)?(je_)?((c|m|re|p?v|aligned_)alloc|[mrx]allocx|(posix_)?memalign|malloc_default|"   \
    "prof_backtrace(_impl)?|prof_tctx_create|prof_alloc_prep)|imalloc(_body)?|(void\\* )?newImpl|" \
    "fallback_impl|operator new(\\[\\])?"

static bool take_counts(struct str *text, struct allocations *allocated, struct allocations *in_use)
{
    return scan(text, "t*:%d:%d [%d:%d]", &in_use->objects, &in_use->bytes, &allocated->objects,
                &allocated->bytes);
}

static bool read_header(struct legacy *r, struct error *err)
{
    struct str *line = &r->lines.line;
    int64_t period;
    struct allocations allocated, in_use;
    if (!lines_next_content(&r->lines) || !scan(line, "heap_v2/%d", &period))
        return lines_reject(&r->lines, "'heap_v2/RATE'", err);
    if (!lines_next_content(&r->lines) || !take_counts(line, &allocated, &in_use))
        return lines_reject(&r->lines, "the totals of all threads", err);
    builder_period(r->builder, STR("space"), STR("bytes"), period);
    if (allocated.objects) /* only with prof_accum */
        legacy_heap_columns(r, "alloc_");
    legacy_heap_columns(r, "inuse_");
    return true;
}

/* jeprof adds up unrounded estimates. Carrying each fraction on gives the same total. */
static void unsample(struct legacy *r, struct allocations seen, int64_t *values, double *carried)
{
    const double factor = unsampling_factor(seen, r->builder->profile.period);
    const int64_t sampled[] = {seen.objects, seen.bytes};
    for (size_t i = 0; i < COUNT_OF(sampled); i++) {
        const double estimate = (double)sampled[i] * factor + carried[i];
        values[i] = sampled[i] ? legacy_integer(r, estimate) : 0;
        carried[i] = estimate - (double)values[i];
    }
}

static bool read_samples(struct legacy *r, struct error *err)
{
    double carried[4] = {0};
    bool awaits_counts = false;
    while (legacy_next_record(r)) {
        struct str text = r->lines.line;
        struct allocations allocated, in_use;
        uint64_t leaf;
        if (!awaits_counts && scan(&text, "@")) {
            if (scan(&text, "%x", &leaf))
                legacy_push(r, leaf);
            if (!legacy_push_all(r, text, 1))
                return legacy_reject(r, "addresses", err);
            awaits_counts = true;
        } else if (awaits_counts && take_counts(&text, &allocated, &in_use)) {
            int64_t values[4];
            unsample(r, allocated, values, carried);
            unsample(r, in_use, values + 2, carried + 2);
            legacy_add_sample(r, values + COUNT_OF(values) - r->builder->profile.columns.len);
            awaits_counts = false;
        } else if (awaits_counts || !(scan(&text, "t%d:", &(int64_t){0}) || scan(&text, "f"))) {
            return legacy_reject(r, "'@ addresses' and then 't*: counts'", err);
        }
    }
    return !awaits_counts || !r->lines.line.len ||
           lines_reject(&r->lines, "the counts of the last stack", err);
}

/* The library's own frames can go without knowing their names, which a stripped copy lacks. */
static void drop_library_frames(struct profile *profile)
{
    AUTO_FREE bool *in_library = mem_alloc(profile->locations.len, sizeof *in_library);
    bool any = false;
    for (size_t i = 0; i < profile->locations.len; i++) {
        const string_id object = location_object(profile, &profile->locations.items[i]);
        any |= in_library[i] =
            str_starts_with(path_base(profile_string(profile, object)), STR("libjemalloc."));
    }
    if (!any)
        return;
    vec_for_each (sample, &profile->samples) {
        struct span *stack = &sample->stack;
        while (stack->count > 1 && in_library[profile->frames.items[stack->first]])
            stack->first++, stack->count--;
    }
    profile_renumber_locations(profile);
}

static bool read_jemalloc(struct stream *stream, struct builder *builder, struct error *err)
{
    AUTO_LEGACY struct legacy r;
    legacy_init(&r, stream, builder);
    if (!read_header(&r, err) || !read_samples(&r, err))
        return false;
    legacy_expect_memory_map(&r);
    legacy_finish(&r, LEGACY_HEAP);
    drop_library_frames(&builder->profile);
    builder->profile.drop_frames = builder_string(builder, STR(ALLOCATOR_FRAMES));
    builder->profile.keep_frames = 0;
    return true;
}

static bool recognizes_jemalloc(struct str head)
{
    return str_starts_with(head_next_content(&head), STR("heap_v2/"));
}

const struct format jemalloc_format = {"jemalloc", recognizes_jemalloc, read_jemalloc};
