/* Java Flight Recorder files, from the JDK or async-profiler: any number of chunks in a row. */
#include "input/format.h"
#include "input/jfr/java.h"
#include "input/jfr/settings.h"
#include "util/task.h"

/* A chunk is read whole. The JDK starts a new one after 12 MB, and async-profiler after 100. */
#define MAX_CHUNK_SIZE (UINT64_C(2) << 30)
#define JFR_MAGIC STR("FLR\0")

/* Each estimate follows the count of samples behind it, by which a gate knows how rough it is. */
enum { SAMPLES, CPU, WALL_SAMPLES, WALL, ALLOC_SAMPLES, ALLOC_SPACE, CONTENTIONS, DELAY, COLUMNS };

static const char *const columns[COLUMNS][2] = {
    {"samples", "count"},     {"cpu", "nanoseconds"},     {"wall_samples", "count"},
    {"wall", "nanoseconds"},  {"alloc_samples", "count"}, {"alloc_space", "bytes"},
    {"contentions", "count"}, {"delay", "nanoseconds"},
};

struct flight {
    struct java java;
    struct jfr_settings settings;
    string_id thread_key, class_key;
    size_t chunks;
    bool seen[COLUMNS];   /* some event has a value for it */
    bool missed[COLUMNS]; /* some event has a count, but its time is not known */
    size_t stacks, truncated_stacks;
    uint32_t truncated_depth;
};

static void flight_deinit(struct flight *r)
{
    java_deinit(&r->java);
    jfr_settings_deinit(&r->settings);
}

static int64_t ticks_to_nanos(const struct jfr_chunk *chunk, __int128_t ticks)
{
    const __int128_t nanos = ticks * 1000000000 / chunk->ticks_per_second;
    return (int64_t)MAX(MIN(nanos, INT64_MAX / 4), -INT64_MAX / 4);
}

/* Sampling by both clocks, async-profiler gives only the CPU's samples the default state. */
static bool is_by_wall_clock(struct flight *r, struct jfr_chunk *chunk,
                             const struct jfr_record *event)
{
    struct pool *strings = &r->java.builder->profile.strings;
    return r->settings.only_wall ||
           (r->settings.wall_period &&
            !str_is(pool_get(strings, jfr_text(chunk, event, ROLE_STATE, strings)),
                    "STATE_DEFAULT"));
}

/* Gives the first of the two columns that an event adds to, and sets their values. */
static size_t weigh(struct flight *r, struct jfr_chunk *chunk, enum jfr_kind kind,
                    const struct jfr_record *event, int64_t *count, int64_t *amount)
{
    *count = 1;
    if (kind == KIND_WALL_CLOCK || (kind == KIND_EXECUTION && is_by_wall_clock(r, chunk, event))) {
        *count = MAX(jfr_number(event, ROLE_SAMPLES), 1);
        if (__builtin_mul_overflow(*count, r->settings.wall_period, amount))
            r->java.builder->fault = OVERFLOW_FAULT;
        return WALL_SAMPLES;
    }
    switch (kind) {
    case KIND_EXECUTION:
        *amount = jfr_period_at(&r->settings, jfr_number(event, ROLE_START));
        return SAMPLES;
    case KIND_CPU_TIME:
        *amount = ticks_to_nanos(chunk, jfr_number(event, ROLE_PERIOD));
        return SAMPLES;
    case KIND_ALLOCATION:
        *amount = jfr_number(event, ROLE_WEIGHT);
        return ALLOC_SAMPLES;
    case KIND_TLAB:
        /* The object that needs a new buffer stands for all that will fill it. */
        *amount = MAX(jfr_number(event, ROLE_TLAB_SIZE), jfr_number(event, ROLE_ALLOCATION_SIZE));
        return ALLOC_SAMPLES;
    default:
        *amount = ticks_to_nanos(chunk, jfr_number(event, ROLE_DURATION));
        return CONTENTIONS;
    }
}

static uint32_t labels_of(struct flight *r, struct jfr_chunk *chunk, const struct jfr_record *event)
{
    struct label labels[2];
    size_t count = 0;
    const string_id class = java_class(&r->java, chunk, event);
    const string_id thread = java_thread(&r->java, chunk, event);
    if (class)
        labels[count++] = (struct label){r->class_key, class};
    if (thread)
        labels[count++] = (struct label){r->thread_key, thread};
    return builder_label_set(r->java.builder, labels, count);
}

static void add_event(struct flight *r, struct jfr_chunk *chunk, enum jfr_kind kind,
                      const struct jfr_record *event)
{
    struct builder *builder = r->java.builder;
    const struct java_stack *stack = java_stack(&r->java, chunk, event);
    /* Stacks are written after the events that use them. */
    if (!stack && chunk->is_cut)
        return;
    int64_t count, amount, values[COLUMNS] = {0};
    const size_t column = weigh(r, chunk, kind, event, &count, &amount);
    values[column] = count;
    values[column + 1] = MAX(amount, 0);
    r->seen[column] = true;
    r->missed[column + 1] |= column < ALLOC_SAMPLES && !amount && kind != KIND_CPU_TIME;
    r->stacks++;
    if (stack && stack->is_truncated) {
        r->truncated_stacks++;
        r->truncated_depth = MAX(r->truncated_depth, stack->frames.count);
    }
    const __int128_t ticks = (__int128_t)jfr_number(event, ROLE_START) - chunk->start_ticks;
    const int64_t start =
        add_clamped(chunk->start_nanos - builder->profile.time_nanos, ticks_to_nanos(chunk, ticks));
    const size_t depth = stack ? stack->frames.count : 0;
    builder_lasting_sample(builder, depth ? r->java.frames.items + stack->frames.first : NULL,
                           depth, labels_of(r, chunk, event), values, start,
                           column == CONTENTIONS ? values[DELAY] : 0);
    if (builder->profile.frames.len > MAX_SHARED_FRAMES)
        chunk->fault = SHARED_FRAMES_FAULT;
}

static void add_events(struct flight *r, struct jfr_chunk *chunk)
{
    bool counts[KIND_COUNT] = {0};
    jfr_settings_read(&r->settings, chunk, counts);
    counts[KIND_OTHER] = counts[KIND_SETTING] = false;
    /* Of two kinds that measure the same thing, only one may count. */
    counts[KIND_CPU_TIME] &= !counts[KIND_EXECUTION];
    counts[KIND_TLAB] &= !counts[KIND_ALLOCATION];
    java_start_chunk(&r->java);
    int64_t type_id;
    for (struct cursor events = jfr_events(chunk), body;
         jfr_next_event(chunk, &events, &type_id, &body);) {
        const struct jfr_type *type = jfr_type_of(chunk, type_id);
        if (type && counts[type->kind]) {
            struct jfr_record event;
            jfr_unpack(chunk, type, &body, &event);
            add_event(r, chunk, type->kind, &event);
        }
    }
}

static bool recognizes_jfr(struct str head)
{
    return str_starts_with(head, JFR_MAGIC);
}

/* Brings a chunk to hand: all that it states or, if it was never finished, all that there is. */
static bool take_chunk(struct stream *stream, struct jfr_chunk *chunk, struct str *bytes,
                       struct error *err)
{
    uint64_t size;
    if (!jfr_chunk_init(chunk, stream->pos, &size, err))
        return false;
    const bool is_stated = size >= JFR_HEADER_SIZE;
    if (size > MAX_CHUNK_SIZE || (!is_stated && stream_need(stream, MAX_CHUNK_SIZE + 1)))
        return fail(err, "the chunk at offset %ju is larger than the limit of 2 GiB",
                    (uintmax_t)stream_offset(stream));
    if (is_stated && !stream_need(stream, size))
        chunk->is_cut = true;
    *bytes = str_take(stream_window(stream), is_stated ? size : SIZE_MAX);
    return (chunk->ticks_per_second > 0 && chunk->start_nanos >= 0) ||
           fail(err, "damaged JFR at offset %ju: a chunk's clock is invalid",
                (uintmax_t)stream_offset(stream));
}

static bool read_chunk(struct flight *r, struct stream *stream, bool *is_cut, struct error *err)
{
    struct profile *p = &r->java.builder->profile;
    CLEANUP(jfr_chunk_deinit) struct jfr_chunk chunk = {0};
    struct str bytes;
    if (!take_chunk(stream, &chunk, &bytes, err))
        return false;
    if (!r->chunks++)
        p->time_nanos = chunk.start_nanos;
    p->duration_nanos = MAX(p->duration_nanos,
                            add_clamped(chunk.start_nanos - p->time_nanos, chunk.duration_nanos));
    jfr_chunk_index(&chunk, bytes);
    if (!chunk.fault)
        add_events(r, &chunk);
    if (chunk.fault)
        return fail(err, "damaged JFR at offset %ju: %s",
                    (uintmax_t)stream_offset(stream) + (uintmax_t)(chunk.event - chunk.start),
                    chunk.fault);
    stream->pos += bytes.len;
    *is_cut |= chunk.is_cut;
    return true;
}

static bool read_chunks(struct flight *r, struct stream *stream, bool *is_cut, struct error *err)
{
    while (stream_need(stream, 1)) {
        const bool has_header = stream_need(stream, JFR_HEADER_SIZE);
        const bool has_magic =
            str_starts_with(JFR_MAGIC, str_take(stream_window(stream), JFR_MAGIC.len));
        if (has_magic && has_header) {
            if (!read_chunk(r, stream, is_cut, err))
                return false;
        } else if (has_magic || *is_cut) {
            /* An unfinished chunk goes on past its last flush, with events that have no stacks yet.
             */
            *is_cut = true;
            return true;
        } else {
            return fail(err, "no chunk of JFR starts at offset %ju",
                        (uintmax_t)stream_offset(stream));
        }
    }
    return true;
}

/* A sample type that was recorded stays even if it is all zeros, so that runs can be compared. */
static bool choose_columns(struct flight *r, struct error *err)
{
    struct builder *builder = r->java.builder;
    const struct jfr_settings *settings = &r->settings;
    const bool *enabled = settings->was_enabled;
    bool keep[COLUMNS] = {
        [SAMPLES] = (enabled[KIND_EXECUTION] && !settings->only_wall) || enabled[KIND_CPU_TIME],
        [WALL_SAMPLES] = settings->wall_period,
        [ALLOC_SAMPLES] = enabled[KIND_ALLOCATION] || enabled[KIND_TLAB],
        [CONTENTIONS] = enabled[KIND_WAIT],
    };
    size_t first = COLUMNS;
    for (size_t i = 0; i < COLUMNS; i += 2) {
        keep[i] |= r->seen[i];
        keep[i + 1] = keep[i] && !r->missed[i + 1];
        first = keep[i] ? MIN(first, i) : first;
    }
    if (first == COLUMNS)
        return fail(err, "this recording has no samples, allocations or waits; record with "
                         "-XX:StartFlightRecording:settings=profile");
    const size_t shown = first == SAMPLES || !keep[first + 1] ? first : first + 1;
    builder->profile.default_column = builder->profile.columns.items[shown].type;
    builder_period(builder, STR("cpu"), STR("nanoseconds"), jfr_period_at(settings, INT64_MIN));
    builder_keep_columns(builder, keep);
    return true;
}

static bool read_jfr(struct stream *stream, struct builder *builder, struct error *err)
{
    CLEANUP(flight_deinit)
    struct flight r = {
        .java = {builder},
        .thread_key = builder_string(builder, STR("thread")),
        .class_key = builder_string(builder, STR("class")),
    };
    for (size_t i = 0; i < COLUMNS; i++)
        builder_column(builder, str_of(columns[i][0]), str_of(columns[i][1]));
    builder_symbolized_mapping(builder);
    bool is_cut = false;
    if (!read_chunks(&r, stream, &is_cut, err))
        return false;
    if (is_cut && !builder->profile.samples.len)
        return fail(err, "the recording is cut short before its first stack was written; stop or "
                         "dump it before copying it");
    if (!choose_columns(&r, err))
        return false;
    if (is_cut)
        builder_cut_short(builder, "a chunk of the recording was not finished");
    if (r.truncated_stacks)
        warning(
            "the recorder kept only the innermost %u frames of %zu of %zu stacks, so their outer "
            "callers are missing; run java with -XX:FlightRecorderOptions:stackdepth=2048",
            r.truncated_depth, r.truncated_stacks, r.stacks);
    return true;
}

const struct format jfr_format = {"jfr", recognizes_jfr, read_jfr};
