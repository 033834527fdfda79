/* Picks a V8 profile's fields out of yajl's events, as the text streams by. */
#include <math.h>
#include <yajl/yajl_parse.h>

#include "input/json/v8.h"
#include "input/stream/lines.h"
#include "util/os/dynlib.h"

#define YAJL_FUNCTIONS(F)                                                                          \
    F(yajl_alloc)                                                                                  \
    F(yajl_free)                                                                                   \
    F(yajl_config)                                                                                 \
    F(yajl_parse)                                                                                  \
    F(yajl_complete_parse)                                                                         \
    F(yajl_get_error)                                                                              \
    F(yajl_free_error)                                                                             \
    F(yajl_get_bytes_consumed)
DYNLIB(yajl, "libyajl.so.2", "libyajl2", YAJL_FUNCTIONS);

enum { MAX_NESTING = 64 };

/* Where in the document a value stands. All after NODE are inside one. */
enum place {
    ELSEWHERE,
    DOCUMENT,
    START_TIME,
    END_TIME,
    SAMPLES,
    SAMPLE,
    DELTAS,
    DELTA,
    NODES,
    NODE,
    ID,
    PARENT,
    HIT_COUNT,
    CHILDREN,
    CHILD,
    CALL_FRAME,
    NAME,
    URL,
    LINE,
    TICKS,
    TICK,
    TICK_LINE,
    TICK_COUNT,
};

/* A member of an object or, with no key, any element of an array. */
static const struct {
    const char *key;
    enum place within, place;
} schema[] = {
    {NULL, SAMPLES, SAMPLE},
    {NULL, DELTAS, DELTA},
    {NULL, NODES, NODE},
    {NULL, CHILDREN, CHILD},
    {NULL, TICKS, TICK},
    {"startTime", DOCUMENT, START_TIME},
    {"endTime", DOCUMENT, END_TIME},
    {"samples", DOCUMENT, SAMPLES},
    {"timeDeltas", DOCUMENT, DELTAS},
    {"nodes", DOCUMENT, NODES},
    {"id", NODE, ID},
    {"parent", NODE, PARENT},
    {"hitCount", NODE, HIT_COUNT},
    {"children", NODE, CHILDREN},
    {"callFrame", NODE, CALL_FRAME},
    {"positionTicks", NODE, TICKS},
    {"functionName", CALL_FRAME, NAME},
    {"url", CALL_FRAME, URL},
    {"lineNumber", CALL_FRAME, LINE},
    {"line", TICK, TICK_LINE},
    {"ticks", TICK, TICK_COUNT},
};

struct parser {
    struct builder *builder;
    struct v8_profile *v8;
    enum place next;              /* of the value to come */
    enum place open[MAX_NESTING]; /* of the objects and arrays around it */
    size_t depth;
    const char *fault;
};

static enum place find_place(enum place within, const struct str *key)
{
    for (size_t i = 0; i < COUNT_OF(schema); i++)
        if (schema[i].within == within &&
            (key ? schema[i].key && str_is(*key, schema[i].key) : !schema[i].key))
            return schema[i].place;
    return ELSEWHERE;
}

static int enter(struct parser *p)
{
    if (p->depth == MAX_NESTING) {
        p->fault = "the nesting is deeper than the limit of 64";
        return false;
    }
    p->open[p->depth++] = p->next;
    return true;
}

static int on_object(void *context)
{
    struct parser *p = context;
    struct v8_profile *v8 = p->v8;
    if (p->next == NODE) {
        vec_push(&v8->nodes, (struct v8_node){.line = -1,
                                              .children.first = (uint32_t)v8->child_ids.len,
                                              .ticks.first = (uint32_t)v8->ticks.len});
    } else if (p->next == TICK) {
        vec_push(&v8->ticks, (struct v8_tick){0});
        vec_last(&v8->nodes).ticks.count++;
    }
    return enter(p);
}

static int on_array(void *context)
{
    struct parser *p = context;
    const bool entered = enter(p);
    p->next = find_place(p->next, NULL);
    return entered;
}

static int on_close(void *context)
{
    struct parser *p = context;
    p->next = p->open[--p->depth];
    return true;
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct parser *p = context;
    p->next = find_place(p->open[p->depth - 1], &(struct str){(const char *)text, length});
    return true;
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    struct parser *p = context;
    if (p->next == NAME || p->next == URL) {
        struct v8_node *node = &vec_last(&p->v8->nodes);
        *(p->next == NAME ? &node->name : &node->url) =
            builder_string(p->builder, (struct str){(const char *)text, length});
    }
    return true;
}

static void set_node_number(struct v8_profile *v8, enum place place, int64_t number)
{
    struct v8_node *node = &vec_last(&v8->nodes);
    if (place == ID) {
        node->id = number;
    } else if (place == PARENT) {
        node->parent_id = number;
        node->has_parent_id = true;
    } else if (place == HIT_COUNT) {
        node->hit_count = number;
    } else if (place == LINE) {
        node->line = number;
    } else if (place == CHILD) {
        vec_push(&v8->child_ids, number);
        node->children.count++;
    } else if (place == TICK_LINE) {
        vec_last(&v8->ticks).line = number;
    } else if (place == TICK_COUNT) {
        vec_last(&v8->ticks).count = number;
    }
}

static int on_double(void *context, double number)
{
    struct parser *p = context;
    if (p->next != ELSEWHERE && !(fabs(number) <= 0x1p53)) {
        p->fault = "a number is out of range";
        return false;
    }
    if (p->next == SAMPLE)
        vec_push(&p->v8->sample_ids, (int64_t)number);
    else if (p->next == DELTA)
        vec_push(&p->v8->time_deltas, number);
    else if (p->next == START_TIME)
        p->v8->start_time = number;
    else if (p->next == END_TIME)
        p->v8->end_time = number;
    else if (p->next > NODE)
        set_node_number(p->v8, p->next, (int64_t)number);
    return true;
}

static int on_integer(void *context, long long number)
{
    return on_double(context, (double)number);
}

static bool feed(yajl_handle handle, const struct parser *p, struct stream *stream,
                 struct error *err)
{
    stream->pos = (const uint8_t *)skip_bom(format_head(stream)).ptr;
    for (; stream_need(stream, 1); stream->pos = stream->end) {
        if (yajl.yajl_parse(handle, stream->pos, stream_available(stream)) == yajl_status_ok)
            continue;
        unsigned char *reason = yajl.yajl_get_error(handle, false, NULL, 0);
        error_set(err, "damaged JSON at offset %ju: %.*s",
                  (uintmax_t)(stream_offset(stream) + yajl.yajl_get_bytes_consumed(handle)),
                  STR_ARG(str_trim(str_of(p->fault ? p->fault : (const char *)reason))));
        yajl.yajl_free_error(handle, reason);
        return false;
    }
    return yajl.yajl_complete_parse(handle) == yajl_status_ok ||
           fail(err, "the JSON is cut short, at offset %ju", (uintmax_t)stream->end_offset);
}

bool v8_parse_json(struct stream *stream, struct builder *builder, struct v8_profile *v8,
                   struct error *err)
{
    static const yajl_callbacks callbacks = {
        .yajl_integer = on_integer,
        .yajl_double = on_double,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_close,
        .yajl_start_array = on_array,
        .yajl_end_array = on_close,
    };
    if (!yajl_load(err))
        return false;
    struct parser parser = {builder, v8, .next = DOCUMENT};
    yajl_handle handle = yajl.yajl_alloc(&callbacks, NULL, &parser);
    if (!handle)
        out_of_memory();
    yajl.yajl_config(handle, yajl_dont_validate_strings, 1);
    const bool ok = feed(handle, &parser, stream, err);
    yajl.yajl_free(handle);
    return ok;
}
