/* Which nodes of different runs are one row, though addresses, paths and line numbers move. */
#include "compare/checkouts.h"
#include "compare/compare.h"
#include "profile/names.h"
#include "util/path.h"

/* Stands for the main program, whose file may have another name in each build. */
#define MAIN_OBJECT NO_INDEX

struct matcher {
    struct comparison *comparison;
    VEC(struct node) keys; /* by row */
    struct table table;
    index_vec claims; /* by row: its first node in the run at hand, or NO_INDEX */
    struct checkouts checkouts;
    bool same_build, relative_lines;

    struct compared_run *run;
    struct placed_function *functions; /* the run's; NULL if the granularity has no paths */
};

static string_id shared_string(struct matcher *m, string_id id)
{
    struct comparison *c = m->comparison;
    return !id || m->run == c->runs.items
               ? id
               : pool_intern(&c->strings, nodes_string(&m->run->nodes, id));
}

static struct str build_id_of(const struct compared_run *run)
{
    return view_string(&run->view, run->view.profile.mappings.items[0].build_id);
}

static bool has_start_lines(const struct profile *profile)
{
    vec_for_each (function, &profile->functions)
        if (function->start_line)
            return true;
    return false;
}

/* A package is matched as a folder, since that is what it is where names have no package. */
static void place_functions(struct matcher *m)
{
    const struct query *query = &m->run->query;
    const struct profile *p = &m->run->view.profile;
    struct pool *strings = &m->comparison->strings;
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
        m->functions[i] =
            (struct placed_function){shared_string(m, function->name), pool_intern(strings, path)};
    }
    checkouts_unify(&m->checkouts, m->functions, p->functions.len);
}

/* `line` is NULL for a location without symbols. */
static struct node key_of(struct matcher *m, const struct node *node,
                          const struct location *location, const struct line *line)
{
    const struct profile *p = &m->run->view.profile;
    struct node key = {.line = node->line, .column = node->column};
    key.name = shared_string(m, node->name);
    if (line && m->functions)
        key.file = m->functions[line->function].path;
    if (m->run->query.granularity == BY_PACKAGES)
        key.name = 0;
    /* Counted from the function's start, a line stays the same when code is added above. */
    if (line && key.line && m->relative_lines)
        key.line = add_clamped(key.line, -(int64_t)line_function(p, line)->start_line);
    if (node->object || (node->address && m->same_build)) {
        const string_id object = location_object(p, location);
        key.object =
            object == p->mappings.items[0].file
                ? MAIN_OBJECT
                : pool_intern(&m->comparison->strings, path_base(profile_string(p, object)));
    }
    key.address = node->address;
    if (node->address && location->mapping != NO_INDEX) {
        const struct mapping *mapping = &p->mappings.items[location->mapping];
        key.address += mapping->offset - mapping->start;
    }
    return key;
}

static uint32_t row_of(struct matcher *m, uint32_t index, const struct location *location,
                       const struct line *line)
{
    struct comparison *c = m->comparison;
    struct node *node = &m->run->nodes.list.items[index];
    /* Instructions of two builds do not correspond, so their lines stand in for them. */
    if (line && !m->same_build)
        node->address = 0;
    const struct node key = key_of(m, node, location, line);
    const uint32_t row = table_intern(&m->table, &m->keys, &key);
    if (row == c->rows.len) {
        *vec_extend(&c->rows, 1) = (struct compared_row){
            .run = (uint32_t)(m->run - c->runs.items), .node = index, .caller = NO_INDEX};
        vec_push(&m->claims, NO_INDEX);
    }
    if (m->claims.items[row] == NO_INDEX)
        m->claims.items[row] = index;
    return row;
}

/* Nodes that share a row become one in the stack map, so that a sample counts once in its cum. */
static void match_run(struct matcher *m)
{
    struct compared_run *run = m->run;
    const struct profile *p = &run->view.profile;
    struct stack_map *map = &run->nodes.map;
    run->rows = new_index_map(run->nodes.list.len);
    for (size_t i = 0; i < p->locations.len; i++) {
        const struct location *location = &p->locations.items[i];
        uint32_t *entries = (uint32_t *)stack_map_entries(map, &map->locations.items[i]);
        for (uint32_t at = 0; at < map->locations.items[i].count; at++) {
            const uint32_t node = entry_id(entries[at]);
            if (run->rows[node] == NO_INDEX)
                run->rows[node] = row_of(
                    m, node, location,
                    location->lines.count ? &p->lines.items[location->lines.first + at] : NULL);
            entries[at] = entry_of(m->claims.items[run->rows[node]], entries[at] & ENTRY_INLINED);
        }
    }
    for (size_t node = 0; node < run->nodes.list.len; node++)
        m->claims.items[run->rows[node]] = NO_INDEX;
}

void comparison_match_rows(struct comparison *c)
{
    const struct compared_run *first = c->runs.items;
    pool_init_over(&c->strings, &first->nodes.strings);
    struct matcher m = {c, .checkouts.strings = &c->strings, .same_build = build_id_of(first).len,
                        .relative_lines = true};
    vec_for_each (run, &c->runs) {
        m.same_build &= str_equal(build_id_of(run), build_id_of(first));
        m.relative_lines &= has_start_lines(&run->view.profile);
    }
    const size_t expected = first->nodes.list.len + first->nodes.list.len / 4;
    vec_reserve(&c->rows, expected);
    vec_reserve(&m.keys, expected);
    table_reserve(&m.table, expected);
    const enum granularity by = c->params.query->granularity;
    vec_for_each (run, &c->runs) {
        m.run = run;
        if (by != BY_DEFAULT && by != BY_FUNCTIONS)
            place_functions(&m);
        match_run(&m);
        free(m.functions);
        m.functions = NULL;
    }
    vec_deinit(&m.keys);
    table_deinit(&m.table);
    vec_deinit(&m.claims);
    checkouts_deinit(&m.checkouts);
}
