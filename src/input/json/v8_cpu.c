/* Reads the members of a V8 CPU profile. v8_samples.c makes samples of them. */
#include "input/json/v8.h"

void v8_cpu_deinit(struct v8_cpu *cpu)
{
    vec_deinit(&cpu->nodes);
    vec_deinit(&cpu->links);
    vec_deinit(&cpu->ticks);
    packed_deinit(&cpu->samples);
    packed_deinit(&cpu->deltas);
    packed_deinit(&cpu->lines);
}

static int64_t read_count(struct json *json)
{
    const int64_t count = json_integer(json);
    if (count <= UINT32_MAX)
        return MAX(count, 0);
    json_reject(json, "a count is out of range");
    return 0;
}

static struct v8_tick read_tick(struct json *json)
{
    struct v8_tick tick = {0};
    for (struct str key; json_member(json, &key);)
        if (str_is(key, "line"))
            tick.line = json_integer(json);
        else if (str_is(key, "ticks"))
            tick.count = read_count(json);
        else
            json_skip(json);
    return tick;
}

static void read_node(struct v8_cpu *cpu, struct js_functions *functions, struct json *json)
{
    struct v8_node node = {.ticks.first = (uint32_t)cpu->ticks.len};
    const size_t first_link = cpu->links.len;
    int64_t parent_id = 0;
    bool has_parent = false, has_frame = false;
    for (struct str key; json_member(json, &key);)
        if (str_is(key, "id")) {
            node.id = json_integer(json);
        } else if (str_is(key, "callFrame")) {
            node.location = js_read_call_frame(functions, json);
            has_frame = true;
        } else if (str_is(key, "hitCount")) {
            node.hits = read_count(json);
        } else if (str_is(key, "parent")) {
            has_parent = json_peek(json) != JSON_NULL;
            parent_id = json_integer(json);
        } else if (str_is(key, "children")) {
            for (size_t i = 0; json_element(json, i); i++)
                vec_push(&cpu->links, (struct v8_link){.child_id = json_integer(json)});
        } else if (str_is(key, "positionTicks")) {
            for (size_t i = 0; json_element(json, i); i++, node.ticks.count++)
                vec_push(&cpu->ticks, read_tick(json));
        } else {
            json_skip(json);
        }
    if (!has_frame)
        json_reject(json, "a node has no callFrame");
    for (size_t i = first_link; i < cpu->links.len; i++)
        cpu->links.items[i].parent_id = node.id;
    if (has_parent)
        vec_push(&cpu->links, (struct v8_link){parent_id, node.id});
    if (has_frame)
        vec_push(&cpu->nodes, node);
}

bool v8_cpu_member(struct v8_cpu *cpu, struct js_functions *functions, struct json *json,
                   struct str key)
{
    if (str_is(key, "nodes"))
        for (size_t i = 0; json_element(json, i); i++)
            read_node(cpu, functions, json);
    else if (str_is(key, "samples"))
        for (size_t i = 0; json_element(json, i); i++)
            packed_push(&cpu->samples, json_integer(json));
    else if (str_is(key, "timeDeltas"))
        for (size_t i = 0; json_element(json, i); i++)
            packed_push(&cpu->deltas, json_micros(json));
    else if (str_is(key, "startTime"))
        cpu->start = json_micros(json);
    else if (str_is(key, "endTime"))
        cpu->end = json_micros(json);
    else
        return false;
    return true;
}

void v8_cpu_append(struct v8_cpu *cpu, const struct v8_cpu *chunk)
{
    vec_for_each (each, &chunk->nodes) {
        struct v8_node node = *each;
        node.ticks.first += (uint32_t)cpu->ticks.len;
        vec_push(&cpu->nodes, node);
    }
    vec_append(&cpu->links, chunk->links.items, chunk->links.len);
    vec_append(&cpu->ticks, chunk->ticks.items, chunk->ticks.len);
    packed_append(&cpu->samples, &chunk->samples);
    packed_append(&cpu->deltas, &chunk->deltas);
    /* A chunk whose lines would all be 0 has none. */
    if (chunk->lines.count == chunk->samples.count)
        packed_append(&cpu->lines, &chunk->lines);
    while (cpu->lines.count < cpu->samples.count)
        packed_push(&cpu->lines, 0);
}

void v8_cpu_salvage(struct v8_cpu *cpu)
{
    if (cpu->deltas.count == cpu->samples.count)
        return;
    /* Some of the deltas show that the samples, which V8 writes before them, are whole. */
    const bool has_all_samples = cpu->deltas.count && cpu->deltas.count < cpu->samples.count;
    packed_deinit(&cpu->deltas);
    if (has_all_samples)
        return;
    vec_for_each (node, &cpu->nodes)
        if (node->hits) {
            packed_deinit(&cpu->samples);
            return;
        }
    /* A part of the samples cannot share the whole duration. */
    cpu->end = cpu->start;
}
