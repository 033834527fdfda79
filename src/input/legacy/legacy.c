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

enum { RECENT_BITS = 15 };

struct recent_address {
    uint64_t address;
    uint32_t entry; /* its location plus one */
};

void legacy_init(struct legacy *r, struct stream *stream, struct builder *builder)
{
    *r = (struct legacy){builder,
                         {.stream = stream, .line = STR("")},
                         .recent = mem_zeroed(1 << RECENT_BITS, sizeof *r->recent)};
}

void legacy_deinit(struct legacy *r)
{
    vec_deinit(&r->stack);
    vec_deinit(&r->labels);
    vec_deinit(&r->named);
    free(r->recent);
}

bool legacy_next_record(struct legacy *r)
{
    return lines_next_content(&r->lines) && !str_starts_with(r->lines.line, STR("---")) &&
           !memory_map_starts(r->lines.line);
}

static void push_location(struct legacy *r, uint64_t address, const struct line *lines,
                          size_t count)
{
    const struct location location = {.address = address, .mapping = NO_INDEX};
    vec_push(&r->stack, builder_location(r->builder, location, lines, count));
}

/* Nearly every address has been seen before, and a small cache finds it three times sooner. */
void legacy_push(struct legacy *r, uint64_t address)
{
    struct recent_address *recent = &r->recent[address * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
    if (likely(recent->address == address && recent->entry)) {
        vec_push(&r->stack, recent->entry - 1);
        return;
    }
    push_location(r, address, NULL, 0);
    *recent = (struct recent_address){address, vec_last(&r->stack) + 1};
}

bool legacy_push_all(struct legacy *r, struct str text, unsigned bias)
{
    for (uint64_t address; scan(&text, "%x", &address);)
        legacy_push(r, address - bias);
    return !text.len;
}

void legacy_label_block_size(struct legacy *r, int64_t size)
{
    vec_push(&r->labels,
             (struct label){.key = builder_string(r->builder, STR("bytes")), .number = size});
}

void legacy_add_sample(struct legacy *r, const int64_t *values)
{
    const uint32_t labels = builder_label_set(r->builder, r->labels.items, r->labels.len);
    builder_append_sample(r->builder, r->stack.items, r->stack.len, labels, values);
    r->stack.len = r->labels.len = 0;
}

/* "0xADDRESS name+0xOFFSET file:line", or the address alone if Go had no name for it. */
static void read_named_frame(struct legacy *r, struct str text)
{
    struct named_frame frame = {.line.function = NO_INDEX};
    if (!scan(&text, " 0x%x ", &frame.address))
        return;
    if (r->lines.unfinished && !split_file_line(text, &(struct str){0}, &(int64_t){0})) {
        builder_cut_short(r->builder, "it ends in the middle of a frame");
        return;
    }
    const char *plus = str_find(text, STR("+0x"));
    struct str rest = plus ? str_between(plus, str_end(text)) : STR(""), file = STR("");
    uint64_t offset;
    if (scan(&rest, "+%x ", &offset)) {
        split_file_line(rest, &file, &frame.line.number);
        frame.line.function = printed_function(r->builder, str_between(text.ptr, plus), file);
        frame.entry = frame.address - offset;
    }
    vec_push(&r->named, frame);
}

/*
 * An inlined call has the entry point of the function that holds it. That function is therefore
 * the last of a run of frames with one entry point, and comes earlier too if it is recursive.
 */
static void push_run(struct legacy *r, const struct named_frame *first, size_t count)
{
    AUTO_VEC VEC(struct line) lines = {0};
    for (const struct named_frame *frame = first; frame < first + count; frame++) {
        if (frame->line.function == NO_INDEX) {
            legacy_push(r, frame->address);
            continue;
        }
        vec_push(&lines, frame->line);
        if (frame->line.function == first[count - 1].line.function) {
            push_location(r, (frame + 1 - lines.len)->address, lines.items, lines.len);
            lines.len = 0;
        }
    }
}

void legacy_add_commented_sample(struct legacy *r, const int64_t *values)
{
    r->named.len = 0;
    while (!r->lines.unread && lines_next(&r->lines)) {
        struct str text = r->lines.line;
        if (scan(&text, " # labels:"))
            go_parse_labels(text, r->builder, &r->labels);
        else if (scan(&text, " #"))
            read_named_frame(r, text);
        else
            r->lines.unread = text.len > 0;
    }
    /* The comments replace the addresses, among which are the runtime's own, with no names. */
    if (r->named.len) {
        r->has_names = true;
        r->stack.len = 0;
    } else if (r->has_names && r->stack.len && !r->lines.unread) {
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
    r->stack.len = r->labels.len = 0;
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
    profile_renumber_locations(profile);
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
