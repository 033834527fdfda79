/* The .cpuprofile of Chrome, Node.js, Deno and Bun. */
#include "input/json/v8.h"

#include <math.h>

#include "input/stream/lines.h"
#include "util/out.h"
#include "util/path.h"

/* A tree of N nodes can hold stacks of N * N / 2 frames in all. */
enum { MAX_TREE_FRAMES = 1 << 28 };

struct call {
    uint32_t parent;   /* or NO_INDEX */
    uint32_t function; /* or NO_INDEX for the root, which is no call */
    uint32_t location;
    int64_t samples;
    double micros;
};

struct tree {
    struct builder *builder;
    struct v8_profile v8;
    struct key_set ids;
    struct call *calls; /* one for each node */
    index_vec stack;
};

static void tree_deinit(struct tree *t)
{
    vec_deinit(&t->v8.nodes);
    vec_deinit(&t->v8.child_ids);
    vec_deinit(&t->v8.sample_ids);
    vec_deinit(&t->v8.ticks);
    vec_deinit(&t->v8.time_deltas);
    key_set_deinit(&t->ids);
    free(t->calls);
    vec_deinit(&t->stack);
}

/* The path of a file: URL, so that -list finds the source. Any other URL stays as it is. */
static struct str source_path(struct str url, struct out *scratch)
{
    if (!str_consume(&url, STR("file://")))
        return url;
    for (size_t i = 0; i < url.len; i++) {
        char c = url.ptr[i];
        if (c == '%' && i + 2 < url.len && hex_digit(url.ptr[i + 1]) >= 0 &&
            hex_digit(url.ptr[i + 2]) >= 0) {
            c = (char)(hex_digit(url.ptr[i + 1]) * 16 + hex_digit(url.ptr[i + 2]));
            i += 2;
        }
        out_char(scratch, c);
    }
    return out_contents(scratch);
}

static int32_t start_line(const struct v8_node *node)
{
    return node->line >= 0 && node->line < INT32_MAX ? (int32_t)node->line + 1 : 0;
}

static uint32_t function_of(struct builder *builder, const struct v8_node *node)
{
    AUTO_OUT struct out scratch = {0}, name = {0};
    const struct str file = source_path(profile_string(&builder->profile, node->url), &scratch);
    struct function function = {
        .name = node->name, .file = builder_string(builder, file), .start_line = start_line(node)};
    /* Reports group by name, which would make one row of all anonymous functions. */
    if (!node->name) {
        out_puts(&name, "(anonymous");
        if (file.len)
            out_printf(&name, " %.*s:%d", STR_ARG(path_base(file)), function.start_line);
        out_char(&name, ')');
        function.name = builder_string(builder, out_contents(&name));
    }
    return builder_function(builder, function);
}

static uint32_t locate(struct tree *t, uint32_t function, int64_t number)
{
    const struct line line = {function, .number = number};
    return builder_location(t->builder, (struct location){0}, &line, 1);
}

static bool find_node(const struct tree *t, int64_t id, uint32_t *index, struct error *err)
{
    return (*index = key_set_find(&t->ids, (uint64_t)id)) != NO_INDEX ||
           fail(err, "node %jd is referred to, but missing", (intmax_t)id);
}

static bool link_calls(struct tree *t, struct error *err)
{
    const struct v8_profile *v8 = &t->v8;
    if (!v8->nodes.len)
        return fail(err, "this is JSON, but not a profile: it has no nodes");
    t->calls = mem_alloc(v8->nodes.len, sizeof *t->calls);
    for (uint32_t i = 0; i < v8->nodes.len; i++) {
        const struct v8_node *node = &v8->nodes.items[i];
        if (key_set_add(&t->ids, (uint64_t)node->id) != i)
            return fail(err, "node id %jd is used twice", (intmax_t)node->id);
        struct call *call = &t->calls[i];
        *call = (struct call){.parent = NO_INDEX, .function = NO_INDEX};
        if (!str_is(profile_string(&t->builder->profile, node->name), "(root)")) {
            call->function = function_of(t->builder, node);
            call->location = locate(t, call->function, start_line(node));
        }
    }
    for (uint32_t i = 0, child; i < v8->nodes.len; i++) {
        const struct v8_node *node = &v8->nodes.items[i];
        if (node->has_parent_id && !find_node(t, node->parent_id, &t->calls[i].parent, err))
            return false;
        span_for_each (id, &v8->child_ids, node->children) {
            if (!find_node(t, *id, &child, err))
                return false;
            t->calls[child].parent = i;
        }
    }
    return true;
}

/* With no times of their own, the samples share the profile's duration equally. */
static void spread_duration(struct tree *t)
{
    double samples = 0;
    for (size_t i = 0; i < t->v8.nodes.len; i++)
        samples += (double)t->calls[i].samples;
    const double each = MAX(t->v8.end_time - t->v8.start_time, 0) / MAX(samples, 1);
    for (size_t i = 0; i < t->v8.nodes.len; i++)
        t->calls[i].micros = (double)t->calls[i].samples * each;
}

/*
 * Each delta is the time since the sample before. As in DevTools, a sample lasts until the next
 * one, and the last for the average, so the profiler's start-up is charged to no function. A sample
 * that came out of order does not turn the clock back.
 */
static bool weigh_calls(struct tree *t, struct error *err)
{
    const struct v8_profile *v8 = &t->v8;
    const size_t count = v8->sample_ids.len;
    const bool timed = v8->time_deltas.len > 1;
    if (v8->time_deltas.len && v8->time_deltas.len != count)
        return fail(err, "there are %zu samples, but %zu timeDeltas", count, v8->time_deltas.len);
    double clock = 0, charged = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t node;
        if (!find_node(t, v8->sample_ids.items[i], &node, err))
            return false;
        t->calls[node].samples++;
        if (!timed)
            continue;
        clock =
            i + 1 < count ? clock + v8->time_deltas.items[i + 1] : charged + charged / (double)i;
        t->calls[node].micros += MAX(clock - charged, 0);
        charged = MAX(charged, clock);
    }
    for (size_t i = 0; !count && i < v8->nodes.len; i++)
        t->calls[i].samples = MAX(v8->nodes.items[i].hit_count, 0);
    if (!timed)
        spread_duration(t);
    return true;
}

static int64_t to_nanos(struct tree *t, double micros)
{
    if (micros * 1000 < 0x1p63)
        return llround(micros * 1000);
    t->builder->fault = OVERFLOW_FAULT;
    return 0;
}

/* The node's ticks say on which lines its samples fell. Any that are left go to its first line. */
static void add_samples(struct tree *t, const struct v8_node *node, const struct call *call)
{
    int64_t left[] = {call->samples, to_nanos(t, call->micros)};
    span_for_each (tick, &t->v8.ticks, node->ticks) {
        const int64_t count = MIN(tick->count, left[0]);
        if (count <= 0 || call->function == NO_INDEX)
            continue;
        const int64_t share[] = {count, (int64_t)((__int128_t)left[1] * count / left[0])};
        t->stack.items[0] = locate(t, call->function, MAX(tick->line, 0));
        builder_merge_sample(t->builder, t->stack.items, t->stack.len, 0, share);
        t->stack.items[0] = call->location;
        left[0] -= share[0];
        left[1] -= share[1];
    }
    if (left[0])
        builder_merge_sample(t->builder, t->stack.items, t->stack.len, 0, left);
}

static bool add_stacks(struct tree *t, struct error *err)
{
    uint64_t frames = 0;
    for (uint32_t i = 0; i < t->v8.nodes.len; i++) {
        const struct v8_node *node = &t->v8.nodes.items[i];
        if (!t->calls[i].samples)
            continue;
        t->stack.len = 0;
        size_t depth = 0;
        for (uint32_t at = i; at != NO_INDEX; at = t->calls[at].parent) {
            if (++depth > t->v8.nodes.len)
                return fail(err, "the callers of node %jd form a cycle", (intmax_t)node->id);
            if (t->calls[at].function != NO_INDEX)
                vec_push(&t->stack, t->calls[at].location);
        }
        if ((frames += depth * (1 + (uint64_t)node->ticks.count)) > MAX_TREE_FRAMES)
            return fail(err, "the stacks hold more than the limit of %d frames", MAX_TREE_FRAMES);
        add_samples(t, node, &t->calls[i]);
    }
    return true;
}

static bool read_v8(struct stream *stream, struct builder *builder, struct error *err)
{
    CLEANUP(tree_deinit) struct tree t = {.builder = builder};
    builder_column(builder, STR("samples"), STR("count"));
    builder_column(builder, STR("cpu"), STR("nanoseconds"));
    builder_period(builder, STR("cpu"), STR("nanoseconds"), 1);
    vec_push(&builder->profile.mappings,
             (struct mapping){
                 .id = 1, .has_functions = true, .has_filenames = true, .has_line_numbers = true});
    if (!v8_parse_json(stream, builder, &t.v8, err) || !link_calls(&t, err) ||
        !weigh_calls(&t, err))
        return false;
    builder->profile.duration_nanos = to_nanos(&t, MAX(t.v8.end_time - t.v8.start_time, 0));
    return add_stacks(&t, err);
}

/* The members may come in any order, and a long list of samples may hide the nodes. */
static bool recognizes_v8(struct str head)
{
    head = str_trim(skip_bom(head));
    return str_starts_with(head, STR("{")) &&
           (str_find(head, STR("\"callFrame\"")) || str_find(head, STR("\"timeDeltas\"")) ||
            str_find(str_take(head, 256), STR("\"samples\"")));
}

const struct format v8_format = {"v8", recognizes_v8, read_v8};
