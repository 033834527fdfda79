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

struct folded {
    struct builder *builder;
    bool is_diff, is_declared;
    uint32_t base_labels;
    double total;          /* of magnitudes */
    index_vec location_of; /* by the id of a name */
    /* A file of short names needs the most look-ups. This cache saves a third of its time. */
    struct short_name *short_names;
    /* The last stack: its text, its frames from the root, and its locations from the leaf. */
    struct out text;
    VEC(struct step) path;
    index_vec stack;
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

static uint32_t locate(struct folded *f, struct str name)
{
    const string_id id = builder_string(f->builder, name);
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

/* Finds the end of the name at `*at`, and gives its location, or NO_INDEX if it is empty. */
static uint32_t next_frame(struct folded *f, struct str text, size_t *at)
{
    const struct str rest = {text.ptr + *at, text.len - *at};
    const uint64_t key = rest.len >= sizeof key ? short_name_key(rest.ptr) : 0;
    struct short_name *cached = &f->short_names[key * 0x9e3779b97f4a7c15U >> (64 - CACHE_BITS)];
    if (key && cached->key == key) {
        *at += (size_t)(63 - __builtin_clzll(key)) / 8;
        return cached->location;
    }
    const char *separator = memchr(rest.ptr, ';', rest.len);
    const struct str raw = separator ? str_between(rest.ptr, separator) : rest;
    const struct str name = trim_end(skip_blanks(raw));
    const uint32_t location = raw.len ? locate(f, name.len ? name : STR("[unknown]")) : NO_INDEX;
    if (key)
        *cached = (struct short_name){key, location};
    *at += raw.len;
    return location;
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
    for (size_t at = depth ? vec_last(&f->path).end + 1 : 0; at < text.len; at++) {
        const uint32_t location = next_frame(f, text, &at);
        if (location != NO_INDEX)
            vec_push(&f->path, (struct step){location, (uint32_t)at});
    }
    f->stack.len = 0;
    uint32_t *frame = vec_extend(&f->stack, f->path.len);
    for (size_t i = f->path.len; i--;)
        *frame++ = f->path.items[i].location;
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
        builder_merge_sample(f->builder, f->stack.items, f->stack.len, is_base ? f->base_labels : 0,
                             (int64_t[]){is_base ? -value : value});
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
        struct folded_count count, base;
        const bool has_one =
            (f->is_declared || !folded_is_comment(text)) && folded_take_count(&text, &count);
        if (!has_one || (f->is_diff && !folded_take_count(&text, &base))) {
            if (!pass_over(f, &lines, has_one, err))
                return false;
            continue;
        }
        /* A leaf that perf could not name may be a space, which is not part of the separator. */
        text.len += str_ends_with(text, STR(";")) && is_blank(text.ptr[text.len + 1]);
        parse_stack(f, str_is(text, FOLDED_NO_STACK) ? STR("") : text);
        add(f, count, false);
        if (f->is_diff)
            add(f, base, true);
    }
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
    vec_deinit(&f.stack);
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
