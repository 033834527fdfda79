/* Which nodes of different runs are one row, though addresses, paths and line numbers move. */
#include "compare/rows.h"
#include "profile/names.h"
#include "util/path.h"

/* Stands for the main program, whose file may have another name in each build. */
#define MAIN_OBJECT NO_INDEX

struct matcher {
    struct row_set *set;
    struct matched_run *run;
    string_id *strings;                /* from the run's to the set's, or NO_INDEX */
    struct placed_function *functions; /* the run's; NULL if the granularity has no paths */
    struct out scratch;
};

static string_id shared_string(struct matcher *m, string_id id)
{
    if (m->strings[id] == NO_INDEX)
        m->strings[id] = pool_intern(&m->set->nodes.strings, nodes_string(&m->run->nodes, id));
    return m->strings[id];
}

/* Drops the numbers from a name that ends like "app.py:12)" or "app.js:5:17". */
static struct str without_line_number(struct str name, struct out *scratch)
{
    const bool bracketed = str_ends_with(name, STR(")"));
    size_t end = name.len - bracketed;
    for (size_t at = end; at > 0; at--) {
        const char c = name.ptr[at - 1];
        if (c == ':' && at < end)
            end = at - 1;
        else if (c < '0' || c > '9')
            break;
    }
    if (end == name.len - bracketed || !memchr(name.ptr, ' ', end))
        return name;
    out_clear(scratch);
    out_str(scratch, str_take(name, end));
    out_puts(scratch, bracketed ? ")" : "");
    return out_contents(scratch);
}

static string_id shared_name(struct matcher *m, string_id id)
{
    const struct str name = nodes_string(&m->run->nodes, id),
                     stem = m->set->across_builds ? without_line_number(name, &m->scratch) : name;
    return stem.len == name.len ? shared_string(m, id) : pool_intern(&m->set->nodes.strings, stem);
}

/* A package is matched as a folder, since that is what it is where names have no package. */
static void place_functions(struct matcher *m)
{
    const struct query *query = &m->run->query;
    const struct profile *p = &m->run->view.profile;
    AUTO_OUT struct out scratch = {0}, folder = {0};
    m->functions = mem_alloc(p->functions.len, sizeof *m->functions);
    for (size_t i = 0; i < p->functions.len; i++) {
        const struct function *function = &p->functions.items[i];
        struct str path = query_file_name(query, profile_string(p, function->file), &scratch);
        if (query->granularity == BY_PACKAGES) {
            out_clear(&folder);
            out_str(&folder, name_package(profile_string(p, function->name), path));
            out_puts(&folder, folder.len ? "/" : "");
            path = out_contents(&folder);
        }
        m->functions[i] = (struct placed_function){shared_name(m, function->name),
                                                   pool_intern(&m->set->nodes.strings, path)};
    }
    checkouts_unify(&m->set->checkouts, m->functions, p->functions.len);
}

/* `node` has the set's strings. `line` is NULL for a location without symbols. */
static struct node key_of(struct matcher *m, const struct node *node,
                          const struct location *location, const struct line *line)
{
    const struct profile *p = &m->run->view.profile;
    struct node key = {.line = node->line, .column = node->column, .name = node->name};
    if (line && m->functions)
        key.file = m->functions[line->function].path;
    if (m->run->query.granularity == BY_PACKAGES)
        key.name = 0;
    /* Counted from the function's start, a line stays the same when code is added above. */
    if (line && key.line && m->set->relative_lines)
        key.line = add_clamped(key.line, -(int64_t)line_function(p, line)->start_line);
    if (node->object || (node->address && m->set->same_build)) {
        const string_id object = location_object(p, location);
        key.object =
            object == p->mappings.items[0].file
                ? MAIN_OBJECT
                : pool_intern(&m->set->nodes.strings, path_base(profile_string(p, object)));
    }
    key.address = node->address;
    if (node->address && location->mapping != NO_INDEX) {
        const struct mapping *mapping = &p->mappings.items[location->mapping];
        key.address += mapping->offset - mapping->start;
    }
    return key;
}

/* The usual granularity needs no hashing: the name's id is the key. */
static uint32_t row_of_name(struct row_set *set, string_id name)
{
    while (set->by_name.len <= name)
        vec_push(&set->by_name, NO_INDEX);
    if (set->by_name.items[name] == NO_INDEX) {
        set->by_name.items[name] = row_count(set);
        vec_push(&set->keys, (struct node){.name = name});
    }
    return set->by_name.items[name];
}

static uint32_t row_of(struct matcher *m, uint32_t index, const struct location *location,
                       const struct line *line)
{
    struct row_set *set = m->set;
    struct node node = m->run->nodes.list.items[index];
    node.name = shared_name(m, node.name);
    node.file = shared_string(m, node.file);
    node.object = shared_string(m, node.object);
    /* Instructions of two builds do not correspond, so their lines stand in for them. */
    if (line && !set->same_build)
        node.address = 0;
    uint32_t row;
    if (node.name && !m->functions) {
        row = row_of_name(set, node.name);
    } else {
        const struct node key = key_of(m, &node, location, line);
        row = table_intern(&set->table, &set->keys, &key);
    }
    if (row == row_count(set)) {
        vec_push(&set->nodes.list, node);
        vec_push(&set->claims, NO_INDEX);
    }
    if (set->claims.items[row] == NO_INDEX)
        set->claims.items[row] = index;
    return row;
}

/* Nodes that share a row become one in the stack map, so that a sample counts once in its cum. */
static void match_locations(struct matcher *m)
{
    struct matched_run *run = m->run;
    const struct profile *p = &run->view.profile;
    struct stack_map *map = &run->nodes.map;
    /* Go stops a goroutine by making it call this, which says nothing of where its time went. */
    const string_id preemption = pool_find(&p->strings, STR("runtime.asyncPreempt"));
    for (size_t i = 0; i < p->locations.len; i++) {
        const struct location *location = &p->locations.items[i];
        const struct line *lines =
            location->lines.count ? &p->lines.items[location->lines.first] : NULL;
        uint32_t *entries = (uint32_t *)stack_map_entries(map, &map->locations.items[i]);
        for (uint32_t at = 0; at < map->locations.items[i].count; at++) {
            const uint32_t node = entry_id(entries[at]);
            if (run->rows[node] == NO_INDEX)
                run->rows[node] = row_of(m, node, location, lines ? &lines[at] : NULL);
            entries[at] =
                entry_of(m->set->claims.items[run->rows[node]], entries[at] & ENTRY_INLINED);
        }
        if (m->set->across_builds && preemption != NO_INDEX && location->lines.count == 1 &&
            line_function(p, lines)->name == preemption)
            map->locations.items[i].count = 0;
    }
}

void match_nodes(struct row_set *set, struct matched_run *run)
{
    struct matcher m = {set, run, new_index_map(pool_size(&run->nodes.strings))};
    const size_t count = run->nodes.list.len;
    if (!row_count(set)) {
        vec_reserve(&set->nodes.list, count + count / 4);
        vec_reserve(&set->keys, count + count / 4);
        table_reserve(&set->nodes.strings.table, MIN(count, pool_size(&run->nodes.strings)));
    }
    /* The cache of labels has room only for the rows that there were. */
    free(set->nodes.labels);
    set->nodes.labels = NULL;
    arena_deinit(&set->nodes.label_text);

    if (run->query.granularity != BY_DEFAULT && run->query.granularity != BY_FUNCTIONS)
        place_functions(&m);
    run->rows = new_index_map(count);
    match_locations(&m);
    for (size_t node = 0; node < count; node++)
        set->claims.items[run->rows[node]] = NO_INDEX;
    free(m.strings);
    free(m.functions);
    out_deinit(&m.scratch);
}
