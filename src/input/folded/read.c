#include <math.h>

#include "input/folded/folded.h"
#include "input/stream/lines.h"
#include "util/out.h"

/* Fractions are kept to nine places, or to fewer if the total would not leave room to merge. */
#define FINEST_DENOMINATOR 1000000000
#define ROOMY_TOTAL 0x1p56

enum { CACHE_BITS = 14 };

struct short_name {
    uint64_t key;
    uint32_t location;
};

struct step {
    uint32_t location;
    uint32_t end; /* of its name in the text */
};

/* A line that has been parsed. */
struct record {
    index_vec stack; /* from the leaf */
    struct folded_count count, base;
    bool waits; /* to be added */
};

struct folded {
    struct builder *builder;
    bool is_diff, is_declared;
    uint32_t base_labels;
    double total;          /* of magnitudes */
    index_vec location_of; /* by the id of a name */
    /* A file of short names needs the most look-ups. This cache saves a third of its time. */
    struct short_name *short_names;
    /* The last stack: its text, and its frames from the root. */
    struct out text;
    VEC(struct step) path;
    struct record last;
};

static uint32_t add_location(struct folded *f, struct str text)
{
    const struct folded_frame frame =
        f->is_declared ? (struct folded_frame){text, STR("")} : folded_parse_frame(text);
    struct mapping *mapping = f->builder->profile.mappings.items;
    mapping->has_filenames |= frame.file.len > 0;
    mapping->has_line_numbers |= frame.line > 0;
    const struct line line = {printed_function(f->builder, frame.name, frame.file),
                              .number = frame.line};
    return builder_location(f->builder, (struct location){0}, &line, 1);
}

/* `id` is the name's, or NO_INDEX if it had none when it was looked up. */
static uint32_t locate(struct folded *f, struct str name, string_id id)
{
    if (unlikely(id == NO_INDEX))
        id = builder_string(f->builder, name);
    while (f->location_of.len <= id)
        vec_push(&f->location_of, NO_INDEX);
    if (unlikely(f->location_of.items[id] == NO_INDEX))
        f->location_of.items[id] = add_location(f, name);
    return f->location_of.items[id];
}

static size_t common_prefix(struct str a, struct str b)
{
    const size_t most = MIN(a.len, b.len);
    size_t same = 0;
    while (same + 8 <= most && load_le64(a.ptr + same) == load_le64(b.ptr + same))
        same += 8;
    while (same < most && a.ptr[same] == b.ptr[same])
        same++;
    return same;
}

/* The name that starts at `text`, if it is shorter than a word: its bytes and the ';' after it. */
static uint64_t short_name_key(const char *text)
{
    const uint64_t ones = 0x0101010101010101, word = load_le64(text), others = word ^ ones * ';';
    const uint64_t separators = (others - ones) & ~others & ones << 7;
    return separators ? word & (separators ^ (separators - 1)) : 0;
}

static struct short_name *cached_name(const struct folded *f, uint64_t key)
{
    return &f->short_names[key * 0x9e3779b97f4a7c15U >> (64 - CACHE_BITS)];
}

/* Names that are in the path, but have no locations yet. They are looked up together. */
struct unknown_names {
    size_t count;
    struct str names[POOL_BATCH];
    uint64_t keys[POOL_BATCH];
    size_t steps[POOL_BATCH];
};

static void look_up(struct folded *f, struct unknown_names *unknown)
{
    string_id ids[POOL_BATCH];
    pool_find_batch(&f->builder->profile.strings, unknown->names, unknown->count, ids);
    for (size_t i = 0; i < unknown->count; i++) {
        const uint32_t location = locate(f, unknown->names[i], ids[i]);
        f->path.items[unknown->steps[i]].location = location;
        if (unknown->keys[i])
            *cached_name(f, unknown->keys[i]) = (struct short_name){unknown->keys[i], location};
    }
    unknown->count = 0;
}

/* Adds the names of `text` from offset `at` on. An empty one is no frame. */
static void extend_path(struct folded *f, struct str text, size_t at)
{
    struct unknown_names unknown;
    unknown.count = 0;
    for (; at < text.len; at++) {
        const struct str rest = {text.ptr + at, text.len - at};
        const uint64_t key = rest.len >= sizeof key ? short_name_key(rest.ptr) : 0;
        if (key && cached_name(f, key)->key == key) {
            at += (size_t)(63 - __builtin_clzll(key)) / 8;
            vec_push(&f->path, (struct step){cached_name(f, key)->location, (uint32_t)at});
            continue;
        }
        const char *separator = memchr(rest.ptr, ';', rest.len);
        const struct str raw = separator ? str_between(rest.ptr, separator) : rest;
        if (!raw.len)
            continue;
        const struct str name = trim_end(skip_blanks(raw));
        unknown.names[unknown.count] = name.len ? name : STR("[unknown]");
        unknown.keys[unknown.count] = key;
        unknown.steps[unknown.count++] = f->path.len;
        at += raw.len;
        vec_push(&f->path, (struct step){NO_INDEX, (uint32_t)at});
        if (unknown.count == POOL_BATCH)
            look_up(f, &unknown);
    }
    look_up(f, &unknown);
}

/* Most files are sorted, so the names that a stack shares with the last are not looked up again. */
static void parse_stack(struct folded *f, struct str text)
{
    const size_t same = common_prefix(text, out_contents(&f->text));
    size_t depth = f->path.len;
    while (depth && f->path.items[depth - 1].end >= same)
        depth--;
    f->path.len = depth;
    f->text.len = same;
    out_str(&f->text, str_drop(text, same));
    extend_path(f, text, depth ? vec_last(&f->path).end + 1 : 0);
}

static void drop_last_place(struct profile *profile)
{
    profile->columns.items[0].denominator /= 10;
    vec_for_each (value, &profile->values)
        *value = *value / 10 + *value % 10 / 5;
}

/* The count over the column's denominator, which changes to suit it. */
static int64_t to_value(struct folded *f, struct folded_count count)
{
    struct profile *profile = &f->builder->profile;
    int64_t *denominator = &profile->columns.items[0].denominator;
    f->total += fabs(count.real.near);
    if (likely(count.is_whole && *denominator == 1))
        return count.whole;
    while (*denominator > 1 && f->total * (double)*denominator > ROOMY_TOTAL)
        drop_last_place(profile);
    int64_t value;
    while (*denominator < FINEST_DENOMINATOR &&
           f->total * (double)*denominator * 10 <= ROOMY_TOTAL &&
           !amount_is_whole(amount_times(count.real, amount_whole(*denominator)), &value)) {
        builder_scale_column(f->builder, 0, 10);
        *denominator *= 10;
    }
    if (amount_round(amount_times(count.real, amount_whole(*denominator)), &value))
        return value;
    f->builder->fault = OVERFLOW_FAULT;
    return 0;
}

static void add(struct folded *f, struct folded_count count, bool is_base)
{
    const int64_t value = to_value(f, count);
    if (value)
        builder_merge_sample(f->builder, f->last.stack.items, f->last.stack.len,
                             is_base ? f->base_labels : 0, (int64_t[]){is_base ? -value : value});
}

static void add_last(struct folded *f)
{
    if (f->last.waits)
        add(f, f->last.count, false);
    if (f->last.waits && f->is_diff)
        add(f, f->last.base, true);
    f->last.waits = false;
}

/* A record is added only after the next was parsed. Its slot among the samples arrives meanwhile.
 */
static void hold_record(struct folded *f, struct folded_count count, struct folded_count base)
{
    add_last(f);
    f->last = (struct record){f->last.stack, count, base, .waits = true};
    const size_t depth = f->path.len;
    f->last.stack.len = 0;
    uint32_t *stack = vec_extend(&f->last.stack, depth);
    for (size_t i = 0; i < depth; i++)
        stack[i] = f->path.items[depth - 1 - i].location;
    builder_prefetch_sample(f->builder, sample_hash(stack, depth, 0), 0);
    if (f->is_diff)
        builder_prefetch_sample(f->builder, sample_hash(stack, depth, f->base_labels), 0);
}

/* In files that were joined, a declaration may come after names that were taken apart. */
static void obey_declaration(struct folded *f)
{
    if (f->is_declared)
        return;
    f->is_declared = true;
    f->location_of.len = f->path.len = f->text.len = 0;
    memset(f->short_names, 0, sizeof *f->short_names << CACHE_BITS);
}

/* A line that lacks a count is the last of a file that was cut, a comment, or a fault. */
static bool pass_over(struct folded *f, const struct lines *lines, bool has_one, struct error *err)
{
    const struct format *declared = folded_declared(lines->line);
    if (declared == (f->is_diff ? &folded_diff_format : &folded_format))
        obey_declaration(f);
    else if (declared)
        return lines_reject(lines, f->is_diff ? "a diff" : "stacks with one count", err);
    else if (folded_is_comment(lines->line))
        return true;
    else if (lines->unfinished && f->builder->profile.samples.len)
        builder_cut_short(f->builder, "line %ju ends before its count", (uintmax_t)lines->number);
    else
        return lines_reject(lines,
                            has_one ? "two counts (-input_format=folded reads one)"
                                    : "a folded stack and its count",
                            err);
    return true;
}

static bool read_lines(struct folded *f, struct stream *stream, struct error *err)
{
    for (struct lines lines = {.stream = stream}; lines_next(&lines);) {
        struct str text = lines.line;
        struct folded_count count, base = {0};
        const bool has_one =
            (f->is_declared || !folded_is_comment(text)) && folded_take_count(&text, &count);
        if (!has_one || (f->is_diff && !folded_take_count(&text, &base))) {
            add_last(f);
            if (!pass_over(f, &lines, has_one, err))
                return false;
            continue;
        }
        /* A leaf that perf could not name may be a space, which is not part of the separator. */
        text.len += str_ends_with(text, STR(";")) && is_blank(text.ptr[text.len + 1]);
        parse_stack(f, str_is(text, FOLDED_NO_STACK) ? STR("") : text);
        hold_record(f, count, base);
    }
    add_last(f);
    return true;
}

static bool read_folded(struct stream *stream, struct builder *builder, bool is_diff,
                        struct error *err)
{
    builder_column(builder, STR("samples"), STR("count"));
    builder_period(builder, STR("samples"), STR("count"), 1);
    vec_push(&builder->profile.mappings, (struct mapping){.id = 1, .has_functions = true});
    struct folded f = {builder, is_diff,
                       .short_names = mem_zeroed(1 << CACHE_BITS, sizeof *f.short_names)};
    if (f.is_diff) {
        struct label base = {.key = builder_string(builder, STR(BASE_LABEL)),
                             .text = builder_string(builder, STR("true"))};
        f.base_labels = builder_label_set(builder, &base, 1);
    }
    const bool ok = read_lines(&f, stream, err);
    vec_deinit(&f.location_of);
    out_deinit(&f.text);
    free(f.short_names);
    vec_deinit(&f.path);
    vec_deinit(&f.last.stack);
    return ok;
}

static bool read_plain(struct stream *stream, struct builder *builder, struct error *err)
{
    return read_folded(stream, builder, false, err);
}

static bool read_diff(struct stream *stream, struct builder *builder, struct error *err)
{
    return read_folded(stream, builder, true, err);
}

const struct format folded_format = {"folded", folded_recognizes_plain, read_plain};
const struct format folded_diff_format = {"folded-diff", folded_recognizes_diff, read_diff};
