/*
 * The stacks of a C++ server's threads:
 *
 *     --- threadz 1 ---
 *     --- Thread 7eff063d9940 (name: main/25376) stack: ---
 *       PC: 0xbc8f1c 0xbcae55
 */
#include "input/legacy/legacy.h"

static bool starts_thread(struct str line)
{
    return scan(&line, "--- Thread %x (name:", &(uint64_t){0});
}

/* Addresses stand among other words, and all but the first are return addresses. */
static void push_addresses(struct legacy *r, struct str text)
{
    for (const char *x; (x = memchr(text.ptr, 'x', text.len));) {
        const bool follows_zero = x > text.ptr && x[-1] == '0';
        uint64_t address;
        text = str_between(x + 1, str_end(text));
        if (follows_zero && take_hex(&text, &address))
            legacy_push(r, address - (r->addresses.len > 0));
    }
}

static void read_thread(struct legacy *r)
{
    const struct profile *profile = &r->builder->profile;
    bool repeats = false;
    while (legacy_next_record(r)) {
        repeats |= str_find(r->lines.line, STR("same as previous thread")) != NULL;
        push_addresses(r, r->lines.line);
    }
    if (repeats && profile->samples.len)
        ++*sample_values(profile, profile->samples.len - 1);
    else
        legacy_add_sample(r, (int64_t[]){1});
    r->addresses.len = 0;
}

static bool read_threads(struct stream *stream, struct builder *builder, struct error *err)
{
    AUTO_LEGACY struct legacy r;
    legacy_init(&r, stream, builder);
    builder_column(builder, STR("thread"), STR("count"));
    builder_period(builder, STR("thread"), STR("count"), 1);
    lines_next_content(&r.lines);
    if (!starts_thread(r.lines.line))
        while (legacy_next_record(&r))
            continue;
    while (starts_thread(r.lines.line))
        read_thread(&r);
    struct str line = r.lines.line;
    if (line.len && !memory_map_starts(line) && !scan(&line, "---- no stack trace for") &&
        !legacy_reject(&r, "a thread or the memory map", err))
        return false;
    legacy_expect_memory_map(&r);
    legacy_finish(&r, LEGACY_CPU);
    legacy_drop_repeated_leaves(&builder->profile);
    return true;
}

static bool recognizes_threads(struct str head)
{
    struct str line = head_next_content(&head);
    return starts_thread(line) || scan(&line, "--- threadz %d ---", &(int64_t){0});
}

const struct format thread_format = {"thread", recognizes_threads, read_threads};
