/*
 * The heap, growth and fragmentation text of gperftools, and Go's heap with debug=1:
 *
 *     heap profile: 3: 4096 [9: 8192] @ heap_v2/524288
 *     1: 1024 [2: 2048] @ 0x4005d0 0x4006f1
 *
 * Objects and bytes in use come first, and all that were ever allocated in brackets.
 */
#include "input/legacy/legacy.h"

struct counts {
    struct allocations in_use, allocated;
};

static bool take_counts(struct str *text, struct counts *c)
{
    return scan(text, "%d :%d [%d :%d ] @ ", &c->in_use.objects, &c->in_use.bytes,
                &c->allocated.objects, &c->allocated.bytes);
}

static bool read_header(struct legacy *r, int64_t *objects, struct error *err)
{
    lines_next_content(&r->lines);
    struct str text = r->lines.line, kind, rate;
    struct counts total;
    if (!scan(&text, "heap profile:") || !take_counts(&text, &total))
        return lines_reject(&r->lines, "a heap profile's totals", err);
    int64_t period = 0;
    if (str_cut(take_word(&text), '/', &kind, &rate) && !scan(&rate, "%d", &period))
        return lines_reject(&r->lines, "a sampling rate after '/'", err);
    const bool is_heap = str_starts_with(kind, STR("heap"));
    if (str_is(kind, "heap"))
        period /= 2; /* the first version stated twice its rate, and Go still does */
    else if (str_is(kind, "heapprofile") || scan(&kind, "growth") || scan(&kind, "fragmentation"))
        period = 1;
    else if (!str_is(kind, "heap_v2") && !str_is(kind, "heapz_v2"))
        return fail(err, "'%.*s' is no known kind of heap profile", STR_ARG(kind));
    builder_period(r->builder, STR("space"), STR("bytes"), period);

    const struct allocations all = total.allocated;
    *objects = MAX(all.objects, total.in_use.objects);
    const bool counts_freed = is_heap && ((all.objects && all.objects != total.in_use.objects) ||
                                          (all.bytes && all.bytes != total.in_use.bytes));
    if (counts_freed)
        legacy_heap_columns(r, "alloc_");
    legacy_heap_columns(r, counts_freed ? "inuse_" : "");
    return true;
}

static bool read_sample(struct legacy *r, struct error *err)
{
    const struct profile *profile = &r->builder->profile;
    struct str text = r->lines.line;
    struct counts c;
    if (!take_counts(&text, &c) || !legacy_push_all(r, text, 1))
        return legacy_reject(r, "'objects: bytes [objects: bytes] @ addresses'", err);
    const struct allocations pairs[] = {c.allocated, c.in_use};
    int64_t values[4], *next = values, block_size = 0;
    for (size_t i = profile->columns.len == 2; i < COUNT_OF(pairs); i++, next += 2) {
        if ((!pairs[i].objects && pairs[i].bytes) || pairs[i].bytes == INT64_MIN)
            return lines_reject(&r->lines, "objects to go with the bytes", err);
        block_size = pairs[i].objects ? pairs[i].bytes / pairs[i].objects : block_size;
        legacy_unsample(r, pairs[i], profile->period, next);
    }
    if (r->lines.unfinished) /* a memory map, or Go's statistics, always follow */
        builder_cut_short(r->builder, "it ends within a record");
    r->counted += (uint64_t)MAX(c.allocated.objects, c.in_use.objects);
    legacy_label_block_size(r, block_size);
    legacy_add_commented_sample(r, values);
    return true;
}

static bool read_heap(struct stream *stream, struct builder *builder, struct error *err)
{
    AUTO_LEGACY struct legacy r;
    legacy_init(&r, stream, builder);
    int64_t total = 0;
    if (!read_header(&r, &total, err))
        return false;
    while (legacy_next_record(&r))
        if (!read_sample(&r, err))
            return false;
    legacy_expect_total(&r, total);
    legacy_finish(&r, LEGACY_HEAP);
    return true;
}

static bool recognizes_heap(struct str head)
{
    struct str line = head_next_content(&head);
    return scan(&line, "heap profile:%d :", &(int64_t){0});
}

const struct format heap_format = {"heap", recognizes_heap, read_heap};
