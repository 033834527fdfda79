/*
 * Tells the JSON formats apart. The member that shows which one a file is in may come last, after
 * any amount of text, so each member goes to the reader that knows its key, and the choice is made
 * at the end.
 */
#include "input/format.h"
#include "input/json/speedscope.h"
#include "input/json/trace_events.h"
#include "util/scan.h"

enum dialect { V8_CPU = 1, V8_HEAP = 2, SPEEDSCOPE = 4, TRACE_EVENTS = 8, ANY_DIALECT = 15 };

struct document {
    unsigned allowed; /* dialects */
    struct json json;
    struct stack_tree tree;
    struct js_functions functions;
    struct v8_cpu cpu;
    struct v8_heap heap;
    struct speedscope speedscope;
    struct trace_events trace;
    bool has_head, has_trace_events;
};

static void document_deinit(struct document *d)
{
    json_deinit(&d->json);
    stack_tree_deinit(&d->tree);
    js_functions_deinit(&d->functions);
    v8_cpu_deinit(&d->cpu);
    v8_heap_deinit(&d->heap);
    speedscope_deinit(&d->speedscope);
    trace_events_deinit(&d->trace);
}

/* The one key that formats share: a CPU profile's samples are numbers, and a heap's are objects. */
static void read_samples(struct document *d)
{
    for (size_t i = 0; json_element(&d->json, i); i++)
        if (json_peek(&d->json) == JSON_OBJECT)
            v8_heap_read_sample(&d->heap, &d->json);
        else
            packed_push(&d->cpu.samples, json_integer(&d->json));
}

static bool read_member(struct document *d, struct str key)
{
    if (d->allowed & (V8_CPU | V8_HEAP) && str_is(key, "samples")) {
        read_samples(d);
    } else if (d->allowed & V8_HEAP && str_is(key, "head")) {
        const size_t frames = d->functions.frames.len;
        v8_heap_read_head(&d->heap, &d->functions, &d->json, &d->tree);
        d->has_head |= d->functions.frames.len > frames;
    } else if (d->allowed & TRACE_EVENTS && str_is(key, "traceEvents")) {
        d->has_trace_events = true;
        trace_events_read(&d->trace, &d->json, false);
    } else {
        return (d->allowed & V8_CPU && v8_cpu_member(&d->cpu, &d->functions, &d->json, key)) ||
               (d->allowed & SPEEDSCOPE &&
                speedscope_member(&d->speedscope, &d->json, key, &d->tree));
    }
    return true;
}

static void read_text(struct document *d)
{
    struct json *json = &d->json;
    if (d->allowed & TRACE_EVENTS && json_peek(json) == JSON_ARRAY)
        trace_events_read(&d->trace, json, true);
    else
        for (struct str key; json_member(json, &key);)
            if (!read_member(d, key))
                json_skip(json);
    /* This finds the fault in anything that follows. */
    json_peek(json);
}

static unsigned dialects_seen(const struct document *d)
{
    const struct speedscope *speedscope = &d->speedscope;
    return (d->cpu.nodes.len ? V8_CPU : 0) | (d->has_head ? V8_HEAP : 0) |
           (speedscope->has_frames || speedscope->branches.len ? SPEEDSCOPE : 0) |
           (d->has_trace_events || d->trace.count ? TRACE_EVENTS : 0);
}

static bool add_cpu(struct document *d, struct error *err)
{
    struct builder *builder = d->tree.builder;
    if (d->json.state == JSON_CUT)
        v8_cpu_salvage(&d->cpu);
    v8_cpu_columns(builder);
    builder->profile.duration_nanos = MAX(d->cpu.end - d->cpu.start, 0);
    /* With no times at all, the counts are the only thing to show. */
    if (!builder->profile.duration_nanos && !d->cpu.deltas.count)
        builder->profile.default_column = builder->profile.columns.items[0].type;
    return v8_cpu_add(&d->cpu, &(struct v8_thread){.covered = INT64_MIN}, &d->tree, err);
}

static bool add_samples(struct document *d, unsigned dialect, struct error *err)
{
    switch (dialect) {
    case V8_CPU:
        return add_cpu(d, err);
    case V8_HEAP:
        v8_heap_add(&d->heap, &d->tree);
        return true;
    case SPEEDSCOPE:
        return speedscope_add(&d->speedscope, &d->functions, &d->tree, err);
    case TRACE_EVENTS:
        return trace_events_add(&d->trace, &d->tree, err);
    case 0:
        return fail(err, "this is JSON, but not a profile%s",
                    d->allowed == ANY_DIALECT ? "" : " of that format");
    default:
        return fail(err, "this JSON has members of several formats; choose one with -input_format");
    }
}

static bool read_dialects(unsigned allowed, struct stream *stream, struct builder *builder,
                          struct error *err)
{
    CLEANUP(document_deinit)
    struct document d = {allowed, .tree = {builder}, .functions = {builder}};
    trace_events_init(&d.trace, &d.functions);
    if (!json_init(&d.json, stream, err))
        return false;
    read_text(&d);
    const unsigned dialect = dialects_seen(&d);
    const enum json_state state = d.json.state;
    if (d.heap.has_old_layout)
        return fail(err, "this is a .cpuprofile in V8's old layout, with a 'head' and no 'nodes'; "
                         "record it again with 'node --cpu-prof', or export it from speedscope");
    if (state == JSON_UNFIT && !dialect)
        return fail(err, "this is JSON, but not a profile: %s", d.json.error.message);
    if (state == JSON_UNFIT || state == JSON_DAMAGED)
        return fail(err, "damaged JSON %s", d.json.error.message);
    json_deinit(&d.json);
    builder_symbolized_mapping(builder);
    const bool added = add_samples(&d, dialect, err);
    const uintmax_t size = stream_offset(stream);
    if (state == JSON_CUT && (!added || !builder->profile.samples.len))
        return fail(err, "the JSON is cut short, at offset %ju", size);
    if (state == JSON_CUT)
        builder_cut_short(builder, "the JSON ends inside a value, at offset %ju", size);
    js_functions_finish(&d.functions);
    /* Writing the stacks takes the most memory, and needs none of this. */
    v8_cpu_deinit(&d.cpu);
    speedscope_deinit(&d.speedscope);
    return added && stack_tree_finish(&d.tree, err);
}

static bool read_any(struct stream *stream, struct builder *builder, struct error *err)
{
    return read_dialects(ANY_DIALECT, stream, builder, err);
}

static bool read_v8(struct stream *stream, struct builder *builder, struct error *err)
{
    return read_dialects(V8_CPU, stream, builder, err);
}

static bool read_v8_heap(struct stream *stream, struct builder *builder, struct error *err)
{
    return read_dialects(V8_HEAP, stream, builder, err);
}

static bool read_speedscope(struct stream *stream, struct builder *builder, struct error *err)
{
    return read_dialects(SPEEDSCOPE, stream, builder, err);
}

static bool read_trace_events(struct stream *stream, struct builder *builder, struct error *err)
{
    return read_dialects(TRACE_EVENTS, stream, builder, err);
}

/* A log with an object on each line is not one JSON text, and may hold a goroutine dump. */
static bool is_json_log(struct str text)
{
    struct str line, rest;
    str_cut(text, '\n', &line, &rest);
    rest = str_trim(rest);
    return str_ends_with(str_trim(line), STR("}")) && rest.len && !strchr(",]}", rest.ptr[0]);
}

static bool recognizes_json(struct str head)
{
    const struct str text = str_trim(skip_bom(head)), inside = str_trim(str_drop(text, 1));
    if (str_starts_with(text, STR("[")))
        return str_starts_with(inside, STR("{"));
    return str_starts_with(text, STR("{")) && str_starts_with(inside, STR("\"")) &&
           (!is_json_log(text) || str_find(text, STR("\"callFrame\"")));
}

static bool only_by_name(struct str head)
{
    (void)head;
    return false;
}

const struct format json_format = {"json", recognizes_json, read_any};
const struct format speedscope_format = {"speedscope", only_by_name, read_speedscope};
const struct format trace_events_format = {"trace-events", only_by_name, read_trace_events};
const struct format v8_format = {"v8", only_by_name, read_v8};
const struct format v8_heap_format = {"v8-heap", only_by_name, read_v8_heap};
