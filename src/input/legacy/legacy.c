#include "input/legacy/legacy.h"

#include <math.h>

/* These name the functions that pprof drops. The patterns are saved in the profile. */
static const struct {
    const char *drop, *keep;
} own_frames[] = {
    [LEGACY_CPU] = {"ProfileData::Add|(ProfileData|CpuProfiler)::prof_handler|"
                    "__(pthread_sighandler|restore)"},
    [LEGACY_HEAP] = {"(tc_)?((c|m|re|p?v)alloc|c?free|(posix_)?memalign)|(do_|__posix_)memalign|"
                     "tc_(new(array)?(_nothrow)?|delete(array)?)|(tcmalloc|BaseArena)::.*|"
                     "malloc_zone_((c|m|re|v)alloc|memalign|free)|__libc_malloc|cpp_alloc|"
                     "(::)?do_malloc(_no_errno|_pages)?|DoSampledAllocation|"
                     "MallocedMemBlock::MallocedMemBlock|__builtin_(vec_)?(new|delete)|"
                     "(_M_|(__gnu_cxx::new_allocator|__malloc_alloc_template|simple_alloc)::)?"
                     "allocate|operator new(\\[\\])?|runtime\\..*",
                     "runtime\\.(panic|reflectcall|call[0-9]*)"},
    [LEGACY_CONTENTION] = {"((base::)?(RecordLock|Submit(Mutex|SpinLock))ProfileData|"
                           "((base::)?Mutex::)?(AwaitCommon|(Reader)?Unlock)|"
                           "((base::)?MutexLock::)?~MutexLock|(SpinLock::)?(Slow)?Unlock|"
                           "(SpinLockHolder::)?~SpinLockHolder).*"},
};

struct recent_address {
    uint64_t address;
    uint32_t entry; /* its location plus one */
};

void legacy_init(struct legacy *r, struct stream *stream, struct builder *builder)
{
    *r = (struct legacy){builder, {.stream = stream, .line = STR("")}};
    pool_init(&r->comments);
}

void legacy_deinit(struct legacy *r)
{
    vec_deinit(&r->addresses);
    vec_deinit(&r->stack);
    vec_deinit(&r->labels);
    vec_deinit(&r->named);
    vec_deinit(&r->inlined);
    vec_deinit(&r->recent);
    pool_deinit(&r->comments);
    vec_deinit(&r->comment_frames);
}

bool legacy_next_record(struct legacy *r)
{
    return lines_next_content(&r->lines) && !str_starts_with(r->lines.line, STR("---")) &&
           !memory_map_starts(r->lines.line);
}

bool legacy_push_all(struct legacy *r, struct str text, unsigned bias)
{
    /* An address and the blank before it take two bytes at least. */
    vec_reserve(&r->addresses, text.len / 2 + 1);
    uint64_t *next = r->addresses.items + r->addresses.len;
    for (uint64_t address; text = skip_blanks(text), take_hex(&text, &address);)
        *next++ = address - bias;
    r->addresses.len = (size_t)(next - r->addresses.items);
    return !text.len;
}

static uint32_t locate(struct legacy *r, uint64_t address, const struct line *lines, size_t count)
{
    const struct location location = {.address = address, .mapping = NO_INDEX};
    return builder_location(r->builder, location, lines, count);
}

/* The cache keeps several slots for each location, so that few addresses have to share one. */
static void grow_cache(struct legacy *r)
{
    enum { LEAST_SLOTS = 1024, MOST_SLOTS = 1 << 20, SLOTS_EACH = 2 };
    if (r->recent.len > MIN(SLOTS_EACH * r->builder->profile.locations.len, MOST_SLOTS - 1))
        return;
    const size_t size = MAX(4 * r->recent.len, LEAST_SLOTS);
    vec_deinit(&r->recent);
    memset(vec_extend(&r->recent, size), 0, size * sizeof *r->recent.items);
}

/* Nearly every address has been seen before, and the cache finds it several times sooner. */
static void locate_addresses(struct legacy *r)
{
    grow_cache(r);
    struct recent_address *const cache = r->recent.items;
    const int shift = 64 - __builtin_ctzll(r->recent.len);
    const uint64_t *const addresses = r->addresses.items;
    const size_t count = r->addresses.len;
    uint32_t *const stack = vec_extend(&r->stack, count);
    for (size_t i = 0; i < count; i++) {
        struct recent_address *recent = &cache[addresses[i] * 0x9e3779b97f4a7c15U >> shift];
        if (unlikely(recent->address != addresses[i] || !recent->entry))
            *recent = (struct recent_address){addresses[i], locate(r, addresses[i], NULL, 0) + 1};
        stack[i] = recent->entry - 1;
    }
    r->addresses.len = 0;
}

void legacy_label_block_size(struct legacy *r, int64_t size)
{
    vec_push(&r->labels,
             (struct label){.key = builder_string(r->builder, STR("bytes")), .number = size});
}

void legacy_add_sample(struct legacy *r, const int64_t *values)
{
    locate_addresses(r);
    const uint32_t labels = builder_label_set(r->builder, r->labels.items, r->labels.len);
    builder_append_sample(r->builder, r->stack.items, r->stack.len, labels, values);
    r->stack.len = r->labels.len = 0;
}

/* What follows the address: "name+0xOFFSET file:line", or nothing if Go had no name for it. */
static struct named_frame parse_name(struct builder *builder, uint64_t address, struct str text)
{
    struct named_frame frame = {address, .line.function = NO_INDEX};
    const char *plus = str_find(text, STR("+0x"));
    struct str rest = plus ? str_between(plus, str_end(text)) : STR(""), file = STR("");
    uint64_t offset;
    if (scan(&rest, "+%x ", &offset)) {
        split_file_line(rest, &file, &frame.line.number);
        frame.line.function = printed_function(builder, str_between(text.ptr, plus), file);
        frame.entry = address - offset;
    }
    return frame;
}

/* The same frames come again and again, so each distinct text is parsed once. */
static void read_comment(struct legacy *r, struct str comment)
{
    const string_id id = r->lines.unfinished ? NO_INDEX : pool_find(&r->comments, comment);
    struct str text = comment;
    uint64_t address;
    if (likely(id != NO_INDEX)) {
        vec_push(&r->named, r->comment_frames.items[id - 1]);
    } else if (scan(&text, "# labels:")) {
        go_parse_labels(text, r->builder, &r->labels);
    } else if (!scan(&text, "# 0x%x ", &address)) {
        return;
    } else if (r->lines.unfinished && !split_file_line(text, &(struct str){0}, &(int64_t){0})) {
        builder_cut_short(r->builder, "it ends in the middle of a frame");
    } else {
        vec_push(&r->named, parse_name(r->builder, address, text));
        if (pool_intern(&r->comments, comment) > r->comment_frames.len)
            vec_push(&r->comment_frames, vec_last(&r->named));
    }
}

/*
 * An inlined call has the entry point of the function that holds it. That function is therefore
 * the last of a run of frames with one entry point, and comes earlier too if it is recursive.
 */
static void push_run(struct legacy *r, const struct named_frame *first, size_t count)
{
    r->inlined.len = 0;
    for (const struct named_frame *frame = first; frame < first + count; frame++) {
        if (frame->line.function == NO_INDEX) {
            vec_push(&r->stack, locate(r, frame->address, NULL, 0));
            continue;
        }
        vec_push(&r->inlined, frame->line);
        if (frame->line.function == first[count - 1].line.function) {
            const uint64_t address = (frame + 1 - r->inlined.len)->address;
            vec_push(&r->stack, locate(r, address, r->inlined.items, r->inlined.len));
            r->inlined.len = 0;
        }
    }
}

void legacy_add_commented_sample(struct legacy *r, const int64_t *values)
{
    r->named.len = 0;
    while (!r->lines.unread && lines_next(&r->lines)) {
        const struct str text = skip_blanks(r->lines.line);
        if (str_starts_with(text, STR("#")))
            read_comment(r, text);
        else
            r->lines.unread = text.len > 0;
    }
    /* The comments replace the addresses, among which are the runtime's own, with no names. */
    if (r->named.len) {
        r->has_names = true;
        r->addresses.len = 0;
    } else if (r->has_names && r->addresses.len && !r->lines.unread) {
        builder_cut_short(r->builder, "the names of its last record are missing");
    }
    const struct named_frame *named = r->named.items;
    for (size_t first = 0, next = 1; first < r->named.len; next++) {
        if (next == r->named.len || !named[next].entry || named[next].entry != named[first].entry) {
            push_run(r, named + first, next - first);
            first = next;
        }
    }
    legacy_add_sample(r, values);
}

bool legacy_reject(struct legacy *r, const char *expected, struct error *err)
{
    r->addresses.len = r->labels.len = 0;
    if (refuse_another_profile(r->lines.line, r->builder))
        return fail(err, "%s", r->builder->fault);
    if (!r->lines.unfinished || !r->builder->profile.samples.len)
        return lines_reject(&r->lines, expected, err);
    builder_cut_short(r->builder, "it ends in the middle of line %ju", (uintmax_t)r->lines.number);
    return true;
}

void legacy_drop_caller(struct profile *profile, struct sample *sample)
{
    uint32_t *stack = profile->frames.items + sample->stack.first;
    stack[1] = stack[0];
    sample->stack.first++;
    sample->stack.count--;
}

void legacy_drop_repeated_leaves(struct profile *profile)
{
    const struct location *locations = profile->locations.items;
    vec_for_each (sample, &profile->samples) {
        const uint32_t *stack = profile->frames.items + sample->stack.first;
        if (sample->stack.count > 1 &&
            locations[stack[0]].address == locations[stack[1]].address + 1)
            legacy_drop_caller(profile, sample);
    }
}

bool legacy_find_memory_map(struct legacy *r)
{
    while (!memory_map_starts(r->lines.line)) {
        refuse_another_profile(r->lines.line, r->builder);
        if (!lines_next(&r->lines))
            return false;
    }
    memory_map_read(&r->lines, r->builder);
    return true;
}

void legacy_expect_memory_map(struct legacy *r)
{
    if (!legacy_find_memory_map(r))
        builder_cut_short(r->builder, "it ends before its memory map");
}

void legacy_expect_total(struct legacy *r, int64_t total)
{
    if (!legacy_find_memory_map(r) && r->counted < (uint64_t)MAX(total, 0))
        builder_cut_short(r->builder, "its header counts %jd, but its records only %ju",
                          (intmax_t)total, (uintmax_t)r->counted);
}

void legacy_finish(struct legacy *r, enum legacy_kind kind)
{
    struct profile *profile = &r->builder->profile;
    mappings_choose_main(profile);
    mappings_assign(profile);
    /* Go has already left out the frames that it considers its own. */
    if (r->has_names) {
        vec_for_each (m, &profile->mappings)
            m->has_functions = m->has_filenames = m->has_line_numbers = m->has_inline_frames = true;
        return;
    }
    profile->drop_frames = builder_string(r->builder, str_of(own_frames[kind].drop));
    profile->keep_frames = builder_string(r->builder, str_of(own_frames[kind].keep));
}

int64_t legacy_integer(struct legacy *r, double value)
{
    if (fabs(value) < 0x1p63)
        return (int64_t)value;
    r->builder->fault = OVERFLOW_FAULT;
    return 0;
}

int64_t legacy_product(struct legacy *r, int64_t a, int64_t b)
{
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product))
        r->builder->fault = OVERFLOW_FAULT;
    return product;
}

/* Sampling is a Poisson process over bytes, so it misses a block with chance e^(-size/period). */
double unsampling_factor(struct allocations seen, int64_t period)
{
    if (!seen.objects || !seen.bytes || period <= 1)
        return 1;
    const double size = (double)seen.bytes / (double)seen.objects;
    return 1 / (1 - exp(-size / (double)period));
}

void legacy_unsample(struct legacy *r, struct allocations seen, int64_t period, int64_t *values)
{
    const double factor = unsampling_factor(seen, period);
    values[0] = factor == 1 ? seen.objects : legacy_integer(r, (double)seen.objects * factor);
    values[1] = factor == 1 ? seen.bytes : legacy_integer(r, (double)seen.bytes * factor);
}

void legacy_heap_columns(struct legacy *r, const char *prefix)
{
    AUTO_FREE char *objects = mem_printf("%sobjects", prefix),
                   *space = mem_printf("%sspace", prefix);
    builder_column(r->builder, str_of(objects), STR("count"));
    builder_column(r->builder, str_of(space), STR("bytes"));
}
