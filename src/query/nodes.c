#include "query/nodes.h"

#include "profile/names.h"
#include "util/path.h"

/* What a function contributes to its nodes. */
struct function_key {
    string_id name, file; /* `name` is NO_INDEX until they are known */
};

struct grouping {
    struct nodes *nodes;
    const struct profile *profile;
    struct node_shape shape;
    bool keeps_name, keeps_file, keeps_line, keeps_column, keeps_address;
    struct table table;
    struct function_key *functions;
    uint32_t *files;   /* from a recorded file to the one shown */
    index_vec by_name; /* from a string to the node that has nothing but that name */
};

struct str query_function_name(const struct query *query, struct str name, struct out *scratch)
{
    return query->short_names ? name_shortened(name, scratch) : name;
}

struct str query_file_name(const struct query *query, struct str file, struct out *scratch)
{
    return path_clean(path_trimmed(file, str_of(query->trim_path), str_of(query->source_path)),
                      scratch);
}

/* The id of `text`, which was derived from string `origin` and is often the very same. */
static string_id derived_string(struct nodes *nodes, string_id origin, struct str text)
{
    const struct str original = nodes_string(nodes, origin);
    return text.ptr == original.ptr && text.len == original.len
               ? origin
               : pool_intern(&nodes->strings, text);
}

static string_id shown_file(struct grouping *g, string_id file)
{
    struct nodes *nodes = g->nodes;
    if (g->files[file] == NO_INDEX) {
        const struct str path = nodes_string(nodes, file);
        g->files[file] = derived_string(
            nodes, file,
            g->shape.recorded_paths ? path_clean(path, &nodes->scratch)
                                    : query_file_name(nodes->view->query, path, &nodes->scratch));
    }
    return g->files[file];
}

static struct function_key function_key(struct grouping *g, const struct function *function)
{
    struct nodes *nodes = g->nodes;
    struct str name = nodes_string(nodes, function->name);
    if (g->shape.granularity == BY_PACKAGES)
        name = name_package(name, nodes_string(nodes, shown_file(g, function->file)));
    else
        name = query_function_name(nodes->view->query, name, &nodes->scratch);
    const string_id name_id = g->keeps_name ? derived_string(nodes, function->name, name) : 0;
    return (struct function_key){name_id, g->keeps_file ? shown_file(g, function->file) : 0};
}

/* The usual granularity needs no hashing: the name's id is the key. */
static uint32_t node_of_name(struct grouping *g, string_id name)
{
    if (unlikely(name >= g->by_name.len)) {
        const size_t added = pool_size(&g->nodes->strings) - g->by_name.len;
        memset(vec_extend(&g->by_name, added), 0xff, added * sizeof(uint32_t));
    }
    uint32_t *node = &g->by_name.items[name];
    if (*node == NO_INDEX) {
        *node = (uint32_t)g->nodes->list.len;
        vec_push(&g->nodes->list, (struct node){.name = name});
    }
    return *node;
}

static uint32_t node_of_line(struct grouping *g, const struct location *location,
                             const struct line *line)
{
    const struct function *function = line_function(g->profile, line);
    struct function_key *key = &g->functions[line->function];
    if (key->name == NO_INDEX)
        *key = function_key(g, function);
    if (key->name && !g->keeps_file && !g->shape.with_objects)
        return node_of_name(g, key->name);
    struct node node = {
        .address = g->keeps_address ? location->address : 0,
        .line = g->keeps_line ? line->number : 0,
        .column = g->keeps_column ? line->column : 0,
        .name = key->name,
        .file = key->file,
    };
    /* Nameless functions are told apart by what else is known; a file or a package is one row. */
    const bool whole_file = !g->keeps_name || g->shape.granularity == BY_PACKAGES;
    if (g->shape.with_objects || (!node.name && !(whole_file && node.file))) {
        node.object = location_object(g->profile, location);
        node.start_line = whole_file ? 0 : function->start_line;
    }
    return table_intern(&g->table, &g->nodes->list, &node);
}

static void group_locations(struct grouping *g)
{
    const struct profile *p = g->profile;
    struct nodes *nodes = g->nodes;
    const size_t expected = g->keeps_line ? p->locations.len : p->functions.len;
    vec_reserve(&nodes->list, expected);
    vec_reserve(&nodes->map.locations, p->locations.len);
    if (g->keeps_line)
        table_reserve(&g->table, expected);
    AUTO_VEC index_vec entries = {0};
    vec_for_each (location, &p->locations) {
        entries.len = 0;
        for_each_line (line, p, location)
            vec_push(&entries, entry_of(node_of_line(g, location, line), ENTRY_INLINED));
        if (entries.len) {
            vec_last(&entries) &= ~(uint32_t)ENTRY_INLINED;
        } else {
            const struct node bare = {.address = g->keeps_address ? location->address : 0,
                                      .object = location_object(p, location)};
            vec_push(&entries, entry_of(table_intern(&g->table, &nodes->list, &bare), 0));
        }
        stack_map_add(&nodes->map, &entries);
    }
}

void nodes_init(struct nodes *nodes, const struct view *view, struct node_shape shape)
{
    const struct profile *p = &view->profile;
    *nodes = (struct nodes){.view = view};
    pool_init_over(&nodes->strings, &p->strings);
    const enum granularity by = shape.granularity;
    const bool lines = by == BY_LINES || by == BY_ADDRESSES;
    struct grouping g = {
        .nodes = nodes,
        .profile = p,
        .shape = shape,
        .keeps_name = by != BY_FILES,
        .keeps_file = lines || by == BY_FILES || by == BY_FILEFUNCTIONS,
        .keeps_line = lines,
        .keeps_column = by == BY_ADDRESSES || (lines && view->query->showcolumns),
        .keeps_address = by == BY_ADDRESSES,
        .functions = (struct function_key *)new_index_map(2 * p->functions.len),
    };
    if (g.keeps_file || by == BY_PACKAGES)
        g.files = new_index_map(pool_size(&p->strings));
    group_locations(&g);
    table_deinit(&g.table);
    vec_deinit(&g.by_name);
    free(g.functions);
    free(g.files);
}

void nodes_deinit(struct nodes *nodes)
{
    pool_deinit(&nodes->strings);
    vec_deinit(&nodes->list);
    stack_map_deinit(&nodes->map);
    free(nodes->labels);
    arena_deinit(&nodes->label_text);
    out_deinit(&nodes->scratch);
}

void node_write_label(const struct node *node, struct str name, struct str file, struct str object,
                      const char *separator, struct out *out)
{
    const bool has_place = node->line || file.len;
    if (node->address) {
        out_hex(out, node->address, 16);
        out_puts(out, separator);
    }
    out_str(out, name);
    if (name.len && has_place)
        out_puts(out, separator);
    out_str(out, file);
    if (node->line) {
        out_char(out, ':');
        out_int(out, node->line, 0);
    }
    if (node->line && node->column) {
        out_char(out, ':');
        out_int(out, node->column, 0);
    }
    if (name.len || has_place)
        return;
    out_puts(out, object.len ? "[" : "<unknown>");
    if (object.len) {
        out_str(out, path_base(object));
        out_char(out, ']');
    }
}

struct str nodes_label(struct nodes *nodes, uint32_t index)
{
    const struct node *node = &nodes->list.items[index];
    if (node->name && !node->file && !node->line && !node->address)
        return nodes_string(nodes, node->name);
    if (!nodes->labels)
        nodes->labels = mem_zeroed(nodes->list.len, sizeof *nodes->labels);
    if (!nodes->labels[index].ptr) {
        out_clear(&nodes->scratch);
        node_write_label(node, nodes_string(nodes, node->name), nodes_string(nodes, node->file),
                         nodes_string(nodes, node->object), " ", &nodes->scratch);
        nodes->labels[index] = arena_copy(&nodes->label_text, out_contents(&nodes->scratch));
    }
    return nodes->labels[index];
}

int nodes_compare(struct nodes *nodes, uint32_t a, uint32_t b)
{
    const uint64_t left = nodes->list.items[a].address, right = nodes->list.items[b].address;
    if (left && right && left != right)
        return COMPARE(left, right);
    return a == b ? 0 : str_compare(nodes_label(nodes, a), nodes_label(nodes, b));
}
