/* V8's .heapprofile: a tree of calls, with the bytes that each allocated and that are still live.
 */
#include "input/json/v8.h"

/* A node that holds memory. */
struct v8_holder {
    int64_t id, size;
    uint32_t branch;
};

void v8_heap_deinit(struct v8_heap *heap)
{
    vec_deinit(&heap->holders);
    packed_deinit(&heap->samples);
}

struct open_node {
    struct v8_holder holder;
    size_t children; /* read so far */
    bool in_children;
};

/* Reads members until the node ends, which gives false, or its children begin. */
static bool read_to_children(struct v8_heap *heap, struct js_functions *functions,
                             struct json *json, struct stack_tree *tree, struct v8_holder *node)
{
    for (struct str key; json_member(json, &key);)
        if (str_is(key, "callFrame")) {
            tree->branches.items[node->branch].location = js_read_call_frame(functions, json);
        } else if (str_is(key, "selfSize")) {
            if ((node->size = json_integer(json)) < 0)
                json_reject(json, "a size is negative");
        } else if (str_is(key, "id")) {
            node->id = json_integer(json);
        } else if (str_is(key, "children")) {
            return true;
        } else {
            heap->has_old_layout |= str_is(key, "hitCount") || str_is(key, "selfTime");
            json_skip(json);
        }
    return false;
}

/* The tree is as deep as the program's stacks, so this keeps its own stack of open nodes. */
void v8_heap_read_head(struct v8_heap *heap, struct js_functions *functions, struct json *json,
                       struct stack_tree *tree)
{
    AUTO_VEC VEC(struct open_node) open = {0};
    vec_push(&open, (struct open_node){.holder.branch = stack_tree_grow(tree, NO_INDEX, NO_INDEX)});
    while (open.len) {
        struct open_node *node = &vec_last(&open);
        if (node->in_children && json_element(json, node->children++)) {
            const uint32_t child = stack_tree_grow(tree, node->holder.branch, NO_INDEX);
            vec_push(&open, (struct open_node){.holder.branch = child});
            continue;
        }
        node->children = 0;
        if ((node->in_children = read_to_children(heap, functions, json, tree, &node->holder)))
            continue;
        if (node->holder.size > 0)
            vec_push(&heap->holders, node->holder);
        open.len--;
    }
}

void v8_heap_read_sample(struct v8_heap *heap, struct json *json)
{
    for (struct str key; json_member(json, &key);)
        if (str_is(key, "nodeId"))
            packed_push(&heap->samples, json_integer(json));
        else
            json_skip(json);
}

/* The sizes are V8's estimates. The count of samples behind each tells a gate how rough they are.
 */
void v8_heap_add(const struct v8_heap *heap, struct stack_tree *tree)
{
    builder_column(tree->builder, STR("samples"), STR("count"));
    builder_column(tree->builder, STR("inuse_space"), STR("bytes"));
    builder_period(tree->builder, STR("space"), STR("bytes"), 1);
    CLEANUP(key_set_deinit) struct key_set ids = {0};
    AUTO_FREE int64_t *counts = mem_zeroed(heap->samples.count, sizeof *counts);
    const uint8_t *sample = heap->samples.bytes.items;
    for (size_t i = 0; i < heap->samples.count; i++)
        counts[key_set_add(&ids, (uint64_t)packed_next(&sample))]++;
    vec_for_each (holder, &heap->holders) {
        const uint32_t at = key_set_find(&ids, (uint64_t)holder->id);
        const int64_t values[] = {at == NO_INDEX ? 0 : counts[at], holder->size};
        stack_tree_add(tree, holder->branch, 0, values, COUNT_OF(values));
    }
}
