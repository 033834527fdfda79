#include "report/flame/name_list.h"

#include "report/flame/flames.h"

void name_list_init(struct name_list *list, struct nodes *nodes)
{
    *list = (struct name_list){nodes, .places = new_index_map(nodes->list.len)};
}

void name_list_deinit(struct name_list *list)
{
    free(list->places);
    vec_deinit(&list->listed);
}

int64_t name_list_place(struct name_list *list, uint32_t node)
{
    if (node == PRUNED_NODES)
        return -1;
    if (list->places[node] == NO_INDEX) {
        list->places[node] = (uint32_t)list->listed.len;
        vec_push(&list->listed, node);
    }
    return list->places[node];
}

void name_list_write(const struct name_list *list, struct pool *texts, struct json *json)
{
    struct nodes *nodes = list->nodes;
    AUTO_OUT struct out scratch = {0};
    json_open(json, "names", '[');
    vec_for_each (node, &list->listed) {
        const struct str short_label = node_short_label(nodes, *node, &scratch);
        json_open(json, NULL, '[');
        json_int(json, NULL, pool_intern(texts, nodes_label(nodes, *node)));
        json_int(json, NULL, pool_intern(texts, short_label));
        json_int(json, NULL, pool_intern(texts, node_bare_label(nodes, *node, short_label)));
        json_int(json, NULL, call_tree_key(nodes, *node));
        json_int(json, NULL, node_color(nodes, *node));
        json_close(json, ']');
    }
    json_close(json, ']');
}

/* One of the kinds of frame that a listed node stands for. */
struct origin {
    uint32_t place;
    string_id function, file, object;
};

typedef VEC(struct origin) origin_vec;

static void find_origins(const struct name_list *list, origin_vec *origins)
{
    const struct stack_map *map = &list->nodes->map;
    const struct profile *p = &list->nodes->view->profile;
    struct table seen = {0};
    vec_reserve(origins, list->listed.len + 1);
    vec_for_each (location, &p->locations) {
        const struct location_entries *shown = &map->locations.items[location - p->locations.items];
        for (uint32_t at = 0; at < shown->count; at++) {
            struct origin origin = {list->places[entry_id(stack_map_entries(map, shown)[at])],
                                    .object = location_object(p, location)};
            if (origin.place == NO_INDEX)
                continue;
            if (location->lines.count) {
                const struct function *function =
                    line_function(p, &p->lines.items[location->lines.first + at]);
                origin.function = function->name;
                origin.file = function->file;
            }
            (void)table_intern(&seen, origins, &origin);
        }
    }
    table_deinit(&seen);
}

void name_list_write_origins(const struct name_list *list, struct pool *texts, struct json *json)
{
    const struct view *view = list->nodes->view;
    /* A file or a package stands for more functions than a picture has room to name. */
    if (view->query->granularity == BY_FILES || view->query->granularity == BY_PACKAGES)
        return;
    AUTO_VEC origin_vec origins = {0};
    find_origins(list, &origins);
    json_open(json, "origins", '[');
    vec_for_each (origin, &origins) {
        json_open(json, NULL, '[');
        json_int(json, NULL, origin->place);
        json_int(json, NULL, pool_intern(texts, view_string(view, origin->function)));
        json_int(json, NULL, pool_intern(texts, view_string(view, origin->file)));
        json_int(json, NULL, pool_intern(texts, view_string(view, origin->object)));
        json_close(json, ']');
    }
    json_close(json, ']');
}

void name_list_write_texts(const struct pool *texts, struct json *json)
{
    json_open(json, "texts", '[');
    for (string_id id = 0; id < pool_size(texts); id++)
        json_string(json, NULL, pool_get(texts, id));
    json_close(json, ']');
}
