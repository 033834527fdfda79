/*
 * The binary CPU profile of gperftools, of early Go and of Java agents, in the words of the machine
 * that wrote it: a header {0, 3, is Java, period in microseconds, 0}, then records {count, depth,
 * addresses...} up to {0, 1, 0}, then text.
 */
#include "input/legacy/legacy.h"

enum { HEADER_WORDS = 5 };

struct header {
    size_t word_size;
    bool big_endian, java;
    uint64_t period_micros;
};

static uint64_t word_at(const struct header *header, const void *words, size_t index)
{
    const uint8_t *bytes = (const uint8_t *)words + index * header->word_size;
    if (header->word_size == 4)
        return header->big_endian ? __builtin_bswap32(load_le32(bytes)) : load_le32(bytes);
    return header->big_endian ? __builtin_bswap64(load_le64(bytes)) : load_le64(bytes);
}

static bool parse_header(struct str head, struct header *h)
{
    for (unsigned layout = 0; layout < 4; layout++) {
        *h = (struct header){.word_size = layout & 2 ? 8 : 4, .big_endian = layout & 1};
        if (head.len < HEADER_WORDS * h->word_size)
            return false;
        h->java = word_at(h, head.ptr, 2) == 1;
        h->period_micros = word_at(h, head.ptr, 3);
        if (word_at(h, head.ptr, 0) == 0 && word_at(h, head.ptr, 1) == 3 &&
            word_at(h, head.ptr, 2) <= 1 && h->period_micros && word_at(h, head.ptr, 4) == 0)
            return true;
    }
    return false;
}

static bool read_samples(struct legacy *r, const struct header h, struct error *err)
{
    struct stream *stream = r->lines.stream;
    for (;;) {
        const uint64_t depth =
            stream_need(stream, 2 * h.word_size) ? word_at(&h, stream->pos, 1) : 0;
        if (depth > MAX_STACK_DEPTH)
            return fail(err, "damaged CPU profile at offset %ju: " DEPTH_FAULT,
                        (uintmax_t)stream_offset(stream));
        const size_t size = (2 + depth) * h.word_size;
        if (!stream_need(stream, size))
            break;
        const uint8_t *record = stream->pos;
        stream->pos += size;
        const int64_t count = (int64_t)word_at(&h, record, 0);
        if (count == 0 && depth == 1 && word_at(&h, record, 2) == 0)
            return true;
        /* All but the leaf are return addresses, unless they are a Java agent's numbers. */
        uint64_t *addresses = vec_extend(&r->addresses, depth);
        for (size_t i = 0; i < depth; i++)
            addresses[i] = word_at(&h, record, 2 + i) - (i > 0 && !h.java);
        legacy_add_sample(r,
                          (int64_t[]){count, legacy_product(r, count, r->builder->profile.period)});
    }
    if (!r->builder->profile.samples.len)
        return fail(err, "the CPU profile is cut short before its first sample");
    builder_cut_short(r->builder, "its samples break off at offset %ju, with no trailer",
                      (uintmax_t)stream_offset(stream));
    stream->pos = stream->end;
    return true;
}

static uint32_t caller_of_leaf(const struct profile *profile, const struct sample *sample)
{
    return sample->stack.count > 1 ? profile->frames.items[sample->stack.first + 1] : NO_INDEX;
}

/*
 * A caller that 31 of every 32 leaves share is the signal handler's frame, not the program's.
 * Returns whether there was one.
 */
static bool drop_handler_frame(struct profile *profile)
{
    AUTO_FREE size_t *counts = mem_zeroed(profile->locations.len, sizeof *counts);
    const size_t nearly_all = profile->samples.len - profile->samples.len / 32;
    uint32_t handler = NO_INDEX;
    vec_for_each (sample, &profile->samples) {
        const uint32_t caller = caller_of_leaf(profile, sample);
        if (caller != NO_INDEX && ++counts[caller] == nearly_all)
            handler = caller;
    }
    if (handler == NO_INDEX)
        return false;
    vec_for_each (sample, &profile->samples)
        if (caller_of_leaf(profile, sample) == handler)
            legacy_drop_caller(profile, sample);
    return true;
}

static bool read_cpu(struct stream *stream, struct builder *builder, struct error *err)
{
    AUTO_LEGACY struct legacy r;
    legacy_init(&r, stream, builder);
    struct header header;
    if (!parse_header(format_head(stream), &header))
        return fail(err, "the CPU profile has no header");
    stream->pos += HEADER_WORDS * header.word_size;
    builder_column(builder, STR("samples"), STR("count"));
    builder_column(builder, STR("cpu"), STR("nanoseconds"));
    builder_period(builder, STR("cpu"), STR("nanoseconds"),
                   legacy_product(&r, (int64_t)header.period_micros, 1000));
    if (!read_samples(&r, header, err))
        return false;
    if (header.java) {
        java_finish(&r, LEGACY_CPU);
        return true;
    }
    /* The handler and the kernel's trampoline may have a frame each. */
    if (drop_handler_frame(&builder->profile)) {
        drop_handler_frame(&builder->profile);
        profile_renumber_locations(&builder->profile);
    }
    memory_map_read(&r.lines, builder);
    legacy_finish(&r, LEGACY_CPU);
    legacy_drop_repeated_leaves(&builder->profile);
    return true;
}

static bool recognizes_cpu(struct str head)
{
    struct header header;
    return parse_header(head, &header);
}

const struct format legacy_cpu_format = {"cpu", recognizes_cpu, read_cpu};
