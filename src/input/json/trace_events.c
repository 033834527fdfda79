#include "input/json/trace_events.h"

#include "input/format.h"
#include "input/json/spans.h"

/* The strings of these four structs are in `words`. */
struct trace_thread {
    string_id pid, tid, name;
    struct spans spans;
};

struct trace_frame {
    string_id name, detail, category;
    int32_t line;
};

/* A part of one of V8's profiles. The first part names the thread, and the others only the id. */
struct trace_chunk {
    string_id pid, id;
    uint32_t thread; /* NO_INDEX in all but the first */
    uint32_t order;
    int64_t time;
    struct v8_cpu cpu;
};

struct trace_event {
    struct trace_frame frame;
    string_id pid, tid, id, given_name;
    char phase;
    bool is_total;
    int64_t time, duration;
    struct v8_cpu cpu;
};

void trace_events_init(struct trace_events *trace, struct js_functions *functions)
{
    *trace = (struct trace_events){functions, .start = INT64_MAX, .end = INT64_MIN};
    pool_init(&trace->words);
}

void trace_events_deinit(struct trace_events *trace)
{
    vec_for_each (thread, &trace->threads)
        spans_deinit(&thread->spans);
    vec_for_each (chunk, &trace->chunks)
        v8_cpu_deinit(&chunk->cpu);
    pool_deinit(&trace->words);
    key_set_deinit(&trace->thread_ids);
    vec_deinit(&trace->threads);
    vec_deinit(&trace->frames);
    table_deinit(&trace->frame_table);
    vec_deinit(&trace->chunks);
}

static string_id read_word(struct trace_events *trace, struct json *json)
{
    if (json_peek(json) == JSON_STRING || json_peek(json) == JSON_NUMBER)
        return pool_intern(&trace->words, json_text(json));
    json_skip(json);
    return 0;
}

static int32_t read_line(struct json *json)
{
    int64_t line = 0;
    if (json_peek(json) == JSON_NUMBER)
        str_to_int(json_text(json), &line);
    else
        json_skip(json);
    return line > 0 && line <= INT32_MAX ? (int32_t)line : 0;
}

static bool is_word(const struct trace_events *trace, string_id id, const char *text)
{
    return str_is(pool_get(&trace->words, id), text);
}

/* Any event may have arguments of these names, of any kind, and its own name may come later. */
static void read_data(struct trace_events *trace, struct json *json, struct v8_cpu *cpu)
{
    for (struct str key; json_member(json, &key);) {
        const bool is_profile = str_is(key, "cpuProfile"), is_lines = str_is(key, "lines");
        if (str_is(key, "timeDeltas") && json_peek(json) == JSON_ARRAY) {
            v8_cpu_member(cpu, trace->functions, json, key);
        } else if (is_profile && json_peek(json) == JSON_OBJECT) {
            while (json_member(json, &key))
                if (!v8_cpu_member(cpu, trace->functions, json, key))
                    json_skip(json);
        } else if (is_lines && json_peek(json) == JSON_ARRAY) {
            for (size_t i = 0; json_element(json, i); i++)
                if (json_peek(json) == JSON_NUMBER)
                    packed_push(&cpu->lines, json_integer(json));
                else
                    json_skip(json);
        } else {
            json_skip(json);
        }
    }
}

static void read_arguments(struct trace_events *trace, struct json *json, struct trace_event *event)
{
    if (json_peek(json) != JSON_OBJECT) {
        json_skip(json);
        return;
    }
    for (struct str key; json_member(json, &key);) {
        event->is_total |= str_is(key, "avg ms");
        if (str_is(key, "detail") || str_is(key, "filename"))
            event->frame.detail = read_word(trace, json);
        else if (str_is(key, "line"))
            event->frame.line = read_line(json);
        else if (str_is(key, "name"))
            event->given_name = read_word(trace, json);
        else if (str_is(key, "data") && json_peek(json) == JSON_OBJECT)
            read_data(trace, json, &event->cpu);
        else
            json_skip(json);
    }
}

static void read_event(struct trace_events *trace, struct json *json, struct trace_event *event)
{
    for (struct str key; json_member(json, &key);)
        if (str_is(key, "ph")) {
            const struct str phase = json_text(json);
            event->phase = phase.len ? phase.ptr[0] : '\0';
        } else if (str_is(key, "ts")) {
            event->time = json_micros(json);
        } else if (str_is(key, "dur")) {
            event->duration = json_micros(json);
        } else if (str_is(key, "pid")) {
            event->pid = read_word(trace, json);
        } else if (str_is(key, "tid")) {
            event->tid = read_word(trace, json);
        } else if (str_is(key, "id")) {
            event->id = read_word(trace, json);
        } else if (str_is(key, "cat")) {
            event->frame.category = read_word(trace, json);
        } else if (str_is(key, "name")) {
            event->frame.name = read_word(trace, json);
        } else if (str_is(key, "args")) {
            read_arguments(trace, json, event);
        } else {
            json_skip(json);
        }
}

/* A process's own name is kept as that of its thread NO_INDEX. */
static uint32_t thread_of(struct trace_events *trace, string_id pid, string_id tid)
{
    const uint32_t at = key_set_add(&trace->thread_ids, key_of_pair(pid, tid));
    if (at == trace->threads.len)
        vec_push(&trace->threads, (struct trace_thread){pid, tid});
    return at;
}

static void keep_span(struct trace_events *trace, const struct trace_event *event)
{
    /* Clang's totals and Bazel's critical path repeat time that other events already hold. */
    if (event->is_total || is_word(trace, event->frame.category, "critical path component"))
        return;
    const uint32_t thread = thread_of(trace, event->pid, event->tid);
    struct spans *spans = &trace->threads.items[thread].spans;
    const bool is_end = (event->phase | 0x20) == 'e';
    struct timed_span span = {
        event->time, .order = (uint32_t)trace->count,
        .frame =
            is_end ? NO_INDEX : table_intern(&trace->frame_table, &trace->frames, &event->frame)};
    const int64_t end = event->time + (event->phase == 'X' ? MAX(event->duration, 0) : 0);
    trace->start = MIN(trace->start, event->time);
    trace->end = MAX(trace->end, end);
    if (event->phase == 'X') {
        span.end = event->duration < 0 ? SPAN_UNFINISHED : end;
        vec_push(&spans->whole, span);
    } else {
        vec_push(&spans->halves, span);
    }
}

static void keep_chunk(struct trace_events *trace, struct trace_event *event, bool is_first)
{
    /* An old trace has the whole profile in one event, which comes at its end. */
    vec_push(&trace->chunks,
             (struct trace_chunk){event->pid, event->id ? event->id : event->tid,
                                  is_first ? thread_of(trace, event->pid, event->tid) : NO_INDEX,
                                  (uint32_t)trace->count,
                                  event->cpu.start ? event->cpu.start : event->time, event->cpu});
    event->cpu = (struct v8_cpu){0};
}

static void keep_event(struct trace_events *trace, struct trace_event *event)
{
    const struct str name = pool_get(&trace->words, event->frame.name);
    const char phase = event->phase;
    /* Of asynchronous events, only Clang's for the files that it includes nest on their thread. */
    const bool is_include =
        (phase == 'b' || phase == 'e') && is_word(trace, event->frame.category, "Source");
    if (phase == 'X' || phase == 'B' || phase == 'E' || is_include) {
        keep_span(trace, event);
    } else if (phase == 'M' && (str_is(name, "thread_name") || str_is(name, "process_name"))) {
        const uint32_t at = thread_of(trace, event->pid, *name.ptr == 't' ? event->tid : NO_INDEX);
        trace->threads.items[at].name = event->given_name;
    } else if (phase == 'P' && (str_is(name, "Profile") || str_is(name, "ProfileChunk"))) {
        keep_chunk(trace, event, str_is(name, "Profile"));
    } else if (str_is(name, "CpuProfile")) {
        keep_chunk(trace, event, true);
    }
    trace->count += phase != '\0';
}

void trace_events_read(struct trace_events *trace, struct json *json, bool may_stay_open)
{
    for (size_t i = 0;
         !(i && may_stay_open && json_peek(json) == JSON_END) && json_element(json, i); i++) {
        struct trace_event event = {.duration = -1};
        read_event(trace, json, &event);
        if (json->state == JSON_SOUND)
            keep_event(trace, &event);
        v8_cpu_deinit(&event.cpu);
    }
}

/* `thread`, and `process` and `category` where they are known. */
static uint32_t label_set(const struct trace_events *trace, const struct trace_thread *thread,
                          string_id category)
{
    struct builder *builder = trace->functions->builder;
    const uint32_t process = key_set_find(&trace->thread_ids, key_of_pair(thread->pid, NO_INDEX));
    const struct {
        const char *key;
        string_id word;
    } wanted[] = {{"thread", thread->name ? thread->name : thread->tid},
                  {"process", process == NO_INDEX ? 0 : trace->threads.items[process].name},
                  {"category", category}};
    struct label labels[COUNT_OF(wanted)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        if (wanted[i].word)
            labels[count++] =
                (struct label){builder_string(builder, str_of(wanted[i].key)),
                               builder_string(builder, pool_get(&trace->words, wanted[i].word))};
    return builder_label_set(builder, labels, count);
}

struct labeller {
    const struct trace_events *trace;
    const struct trace_thread *thread;
    struct key_set categories;
    index_vec sets; /* for each of those */
};

static uint32_t labels_of_frame(void *context, uint32_t frame)
{
    struct labeller *self = context;
    const string_id category = self->trace->frames.items[frame].category;
    const uint32_t at = key_set_add(&self->categories, category);
    if (at == self->sets.len)
        vec_push(&self->sets, label_set(self->trace, self->thread, category));
    return self->sets.items[at];
}

/* Clang's `detail`, a header or a template, serves as the file, so that reports can split by it. */
static uint32_t locate(const struct trace_events *trace, const struct trace_frame *frame)
{
    struct builder *builder = trace->functions->builder;
    const struct str name = frame->name ? pool_get(&trace->words, frame->name) : STR("[unknown]");
    const struct line line = {
        printed_function(builder, name, pool_get(&trace->words, frame->detail)),
        .number = frame->line};
    return builder_location(builder, (struct location){0}, &line, 1);
}

static bool add_durations(struct trace_events *trace, struct stack_tree *tree, struct error *err)
{
    struct builder *builder = tree->builder;
    if (!trace->frames.len)
        return fail(err, "this trace has neither events with a duration nor V8's samples");
    if (__builtin_sub_overflow(trace->end, trace->start, &builder->profile.duration_nanos))
        return fail(err, "the times of the events are out of range");
    builder_column(builder, STR("time"), STR("nanoseconds"));
    builder_period(builder, STR("time"), STR("nanoseconds"), 0);
    const size_t first = tree->branches.len;
    vec_for_each (thread, &trace->threads) {
        struct labeller labeller = {trace, thread};
        spans_nest(&thread->spans,
                   &(struct nesting){tree, labels_of_frame, &labeller, trace->start, trace->end});
        spans_deinit(&thread->spans);
        key_set_deinit(&labeller.categories);
        vec_deinit(&labeller.sets);
    }
    AUTO_FREE uint32_t *locations = mem_alloc(trace->frames.len, sizeof *locations);
    for (size_t i = 0; i < trace->frames.len; i++)
        locations[i] = locate(trace, &trace->frames.items[i]);
    for (size_t i = first; i < tree->branches.len; i++)
        if (tree->branches.items[i].location != NO_INDEX)
            tree->branches.items[i].location = locations[tree->branches.items[i].location];
    return true;
}

/* By profile and then by time. An id may be used again once its profile has ended. */
static int compare_chunks(const void *left, const void *right, void *context)
{
    (void)context;
    const struct trace_chunk *a = left, *b = right;
    return a->pid != b->pid     ? COMPARE(a->pid, b->pid)
           : a->id != b->id     ? COMPARE(a->id, b->id)
           : a->time != b->time ? COMPARE(a->time, b->time)
                                : COMPARE(a->order, b->order);
}

static int compare_starts(const void *left, const void *right, void *context)
{
    (void)context;
    const struct trace_chunk *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/* Leaves one chunk for each profile, in the order in which they began. */
static bool join_chunks(struct trace_events *trace, struct error *err)
{
    vec_sort(&trace->chunks, compare_chunks, NULL);
    size_t kept = 0;
    vec_for_each (each, &trace->chunks) {
        CLEANUP(v8_cpu_deinit) struct v8_cpu cpu = each->cpu;
        each->cpu = (struct v8_cpu){.start = cpu.start, .end = cpu.end};
        if (each->thread != NO_INDEX)
            trace->chunks.items[kept++] = *each;
        struct trace_chunk *profile = &trace->chunks.items[kept - (kept > 0)];
        if (!kept || profile->pid != each->pid || profile->id != each->id)
            return fail(err, "the trace has chunks of a profile, but not its beginning; "
                             "record a shorter trace, or with a larger buffer");
        v8_cpu_append(&profile->cpu, &cpu);
    }
    trace->chunks.len = kept;
    vec_sort(&trace->chunks, compare_starts, NULL);
    return true;
}

/* A thread may have had two profilers at once, and its time still counts once. */
static bool add_profiles(struct trace_events *trace, struct stack_tree *tree, struct error *err)
{
    if (!join_chunks(trace, err))
        return false;
    v8_cpu_columns(tree->builder);
    AUTO_FREE struct v8_thread *threads = mem_alloc(trace->threads.len, sizeof *threads);
    for (size_t i = 0; i < trace->threads.len; i++)
        threads[i].covered = INT64_MIN;
    int64_t *duration = &tree->builder->profile.duration_nanos;
    vec_for_each (profile, &trace->chunks) {
        struct v8_thread *thread = &threads[profile->thread];
        thread->labels = label_set(trace, &trace->threads.items[profile->thread], 0);
        thread->start = profile->time - trace->chunks.items[0].time;
        if (!v8_cpu_add(&profile->cpu, thread, tree, err))
            return false;
        *duration = MAX(*duration, thread->covered);
    }
    return true;
}

bool trace_events_add(struct trace_events *trace, struct stack_tree *tree, struct error *err)
{
    vec_for_each (chunk, &trace->chunks)
        if (chunk->cpu.samples.count)
            return add_profiles(trace, tree, err);
    return add_durations(trace, tree, err);
}
