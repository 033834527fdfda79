/*
 * The heap and contention text of Java agents. Its addresses are keys to a table at the end:
 *
 *     --- heapz 1 ---
 *     format = java
 *     resolution = bytes
 *     4096 2 @ 0x3 0x4
 *     0x3 com.example.Cache.put (Cache.java:30)
 */
#include "input/legacy/legacy.h"
#include "util/path.h"

/* The agents sample at this rate, and do not state it. */
enum { HEAP_PERIOD = 512 << 10 };

/* "name (file:line)", "name (path of a library)", or a state of the VM such as "GC". */
static struct line parse_frame(struct builder *builder, struct str text)
{
    struct str name = text, file = STR("");
    struct line line = {0};
    size_t open = str_ends_with(text, STR(")")) ? text.len - 1 : 0;
    while (open && !(text.ptr[open] == '(' && is_blank(text.ptr[open - 1])))
        open--;
    if (open) {
        const struct str place = str_between(text.ptr + open + 1, str_end(text) - 1);
        name = trim_end(str_take(text, open));
        if (!split_file_line(place, &file, &line.number))
            file = path_base(place);
        line.number = MAX(line.number, 0);
    } else if (str_find(text, STR("generated stub/JIT"))) {
        name = STR("STUB");
    }
    const string_id id = builder_string(builder, name);
    line.function = builder_function(
        builder,
        (struct function){.name = id, .system_name = id, .file = builder_string(builder, file)});
    return line;
}

void java_finish(struct legacy *r, enum legacy_kind kind)
{
    struct profile *profile = &r->builder->profile;
    /* Locations have distinct addresses, so a key's number is its location's index. */
    CLEANUP(key_set_deinit) struct key_set keys = {0};
    vec_for_each (location, &profile->locations)
        key_set_add(&keys, location->address);
    while (lines_next_content(&r->lines)) {
        struct str text = r->lines.line;
        uint64_t key;
        const uint32_t at = scan(&text, "0x%x ", &key) ? key_set_find(&keys, key) : NO_INDEX;
        if (at == NO_INDEX)
            refuse_another_profile(r->lines.line, r->builder);
        if (at == NO_INDEX || !text.len)
            continue;
        profile->locations.items[at].lines = (struct span){(uint32_t)profile->lines.len, 1};
        profile->locations.items[at].address = 0;
        vec_push(&profile->lines, parse_frame(r->builder, text));
    }
    if (profile->lines.len < profile->locations.len)
        builder_cut_short(r->builder, "its table names %zu of %zu frames", profile->lines.len,
                          profile->locations.len);
    legacy_finish(r, kind);
    /* The keys mean nothing in another run, and would keep equal frames from merging. */
    vec_for_each (location, &profile->locations)
        location->address = 0;
}

static void read_settings(struct legacy *r, bool heap)
{
    struct builder *builder = r->builder;
    builder_column(builder, heap ? STR("inuse_objects") : STR("contentions"), STR("count"));
    builder_column(builder, heap ? STR("inuse_space") : STR("delay"),
                   heap ? STR("bytes") : STR("microseconds"));
    while (!r->lines.unread && lines_next_content(&r->lines)) {
        struct str text = r->lines.line;
        int64_t number;
        if (scan(&text, "resolution = "))
            builder->profile.columns.items[1].unit = builder_string(builder, text);
        else if (!heap && scan(&text, "sampling period =%d", &number))
            builder_period(builder, STR("contentions"), STR("count"), number);
        else if (scan(&text, "ms since reset =%d", &number))
            builder->profile.duration_nanos = legacy_product(r, number, 1000000);
        else
            r->lines.unread =
                !scan(&text, "format =") && !(heap && scan(&text, "sampling period ="));
    }
}

static bool read_sample(struct legacy *r, bool heap, struct error *err)
{
    struct str text = r->lines.line;
    int64_t amount, count, values[2];
    if (!scan(&text, "%d %d @", &amount, &count) || count < heap || !legacy_push_all(r, text, 0))
        return legacy_reject(r, "'amount count @ frames'", err);
    if (heap) {
        legacy_label_block_size(r, amount / count);
        legacy_unsample(r, (struct allocations){count, amount}, HEAP_PERIOD, values);
    } else {
        const int64_t period = MAX(r->builder->profile.period, 1);
        values[0] = legacy_product(r, count, period);
        values[1] = legacy_product(r, amount, period);
    }
    legacy_add_sample(r, values);
    return true;
}

static bool read_java(struct stream *stream, struct builder *builder, struct error *err)
{
    AUTO_LEGACY struct legacy r;
    legacy_init(&r, stream, builder);
    lines_next_content(&r.lines);
    const bool heap = str_find(r.lines.line, STR("heapz"));
    read_settings(&r, heap);
    while (legacy_next_record(&r) && !str_starts_with(r.lines.line, STR("0x")))
        if (!read_sample(&r, heap, err))
            return false;
    r.lines.unread = true;
    java_finish(&r, heap ? LEGACY_HEAP : LEGACY_CONTENTION);
    return true;
}

/* C++ has the same first line for contention, but neither of these settings. */
static bool recognizes_java(struct str head)
{
    struct str line = head_next_content(&head);
    if (!str_is(line, "--- contentionz 1 ---"))
        return str_is(line, "--- heapz 1 ---");
    while (str_find(line = head_next_content(&head), STR("=")))
        if (scan(&line, "format = java") || scan(&line, "resolution ="))
            return true;
    return false;
}

const struct format java_format = {"java", recognizes_java, read_java};
