#include "compare/calls.h"

#include "compare/sides.h"
#include "query/edges.h"

static void join_row(struct calls *calls, uint32_t function, uint32_t row)
{
    const struct compared_row *rows = calls->comparison->rows.items;
    const uint32_t at = key_set_add(&calls->joined_functions, function);
    if (at >= calls->joined.len)
        vec_push(&calls->joined, rows[function]);
    for (enum measure measure = 0; measure < MEASURES; measure++)
        for (int side = 0; side < SIDES; side++)
            estimate_join(&calls->joined.items[at].changes[measure].sides[side],
                          &rows[row].changes[measure].sides[side]);
}

static void group_rows(struct calls *calls)
{
    const struct nodes *nodes = compared_nodes(calls->comparison);
    AUTO_FREE uint32_t *by_name = new_index_map(pool_size(&nodes->strings));
    calls->functions = mem_alloc(calls->root, sizeof *calls->functions);
    for (uint32_t row = 0; row < calls->root; row++) {
        const string_id name = nodes->list.items[row].name;
        if (!name || by_name[name] == NO_INDEX)
            by_name[name] = row;
        else
            join_row(calls, by_name[name], row);
        calls->functions[row] = by_name[name];
    }
}

const struct change *function_change(const struct calls *calls, uint32_t function,
                                     enum measure measure)
{
    if (function == calls->root)
        return &calls->comparison->total;
    const uint32_t at = key_set_find(&calls->joined_functions, function);
    return at == NO_INDEX ? compared_change(calls->comparison, function, measure)
                          : &calls->joined.items[at].changes[measure];
}

static void add_call(struct calls *calls, uint32_t caller, uint32_t callee, int side, double cost)
{
    if (caller == callee)
        return;
    const uint32_t call = key_set_add(&calls->pairs, key_of_pair(caller, callee));
    if (call >= calls->list.len)
        vec_push(&calls->list, (struct call){caller, callee});
    calls->list.items[call].costs[side] += cost;
}

static uint32_t outermost_node(const struct nodes *nodes, const struct sample *sample)
{
    const uint32_t *frames = nodes->view->profile.frames.items + sample->stack.first;
    for (uint32_t at = sample->stack.count; at-- > 0;) {
        const struct location_entries *location = &nodes->map.locations.items[frames[at]];
        if (location->count)
            return entry_id(stack_map_entries(&nodes->map, location)[location->count - 1]);
    }
    return NO_INDEX;
}

/* A copy of the run's stack map in which one node stands for all those of its function. */
static void map_to_functions(const struct calls *calls, const struct matched_run *run,
                             struct stack_map *map)
{
    AUTO_FREE uint32_t *stand_ins = new_index_map(calls->root);
    AUTO_VEC index_vec entries = {0};
    vec_reserve(&map->locations, run->nodes.map.locations.len);
    vec_for_each (location, &run->nodes.map.locations) {
        entries.len = 0;
        for (uint32_t at = 0; at < location->count; at++) {
            const uint32_t node = entry_id(stack_map_entries(&run->nodes.map, location)[at]);
            uint32_t *stand_in = &stand_ins[calls->functions[run->rows[node]]];
            *stand_in = *stand_in == NO_INDEX ? node : *stand_in;
            vec_push(&entries, entry_of(*stand_in, 0));
        }
        stack_map_add(map, &entries);
    }
}

static void add_run(void *context, const struct matched_run *run, int side, double scale)
{
    struct calls *calls = context;
    const size_t count = run->nodes.list.len;
    struct nodes functions = run->nodes;
    AUTO_STACK_MAP struct stack_map map = {0};
    if (calls->joined.len) {
        map_to_functions(calls, run, &map);
        functions.map = map;
    }
    AUTO_FREE uint8_t *roles = memset(mem_alloc(count, sizeof *roles), ROLE_WANTED, count);
    AUTO_VEC edge_vec edges = {0};
    edges_find(&functions, (struct edge_search){.roles = roles}, &edges);
    table_reserve(&calls->pairs.table, edges.len);
    vec_for_each (edge, &edges)
        add_call(calls, calls->functions[run->rows[edge->caller]],
                 calls->functions[run->rows[edge->callee]], side, (double)edge->weight.sum * scale);

    AUTO_FREE int64_t *roots = mem_zeroed(count, sizeof *roots);
    for (size_t i = 0; i < run->view.profile.samples.len; i++) {
        const uint32_t node = outermost_node(&run->nodes, &run->view.profile.samples.items[i]);
        if (node != NO_INDEX)
            roots[node] += sample_weight(&run->view, i).sum;
    }
    for (size_t node = 0; node < count; node++)
        if (roots[node])
            add_call(calls, calls->root, calls->functions[run->rows[node]], side,
                     (double)roots[node] * scale);
}

/* What a closure's name has before its number, as "main.f.func" in "main.f.func2"; or else empty.
 */
static struct str closure_family(struct str name)
{
    static const char *const marks[] = {".func", ".gowrap", ".deferwrap", "$", "$_", "#"};
    size_t end = name.len;
    while (end && (name.ptr[end - 1] < '0' || name.ptr[end - 1] > '9'))
        end--;
    size_t start = end;
    while (start && name.ptr[start - 1] >= '0' && name.ptr[start - 1] <= '9')
        start--;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (str_ends_with(str_take(name, start), str_of(marks[i])))
            return str_take(name, start);
    return STR("");
}

static bool came_or_went(const struct comparison *c, uint32_t row)
{
    const struct compared_row *compared = &c->rows.items[row];
    return compared->present[OLD] != compared->present[NEW] &&
           compared->changes[MEASURE_CUM].beyond_noise;
}

/* Closures are numbered in order, so adding one gives those after it each other's names. */
static bool *find_renumbered(const struct comparison *c)
{
    const struct nodes *nodes = compared_nodes(c);
    CLEANUP(pool_deinit) struct pool families;
    pool_init(&families);
    for (uint32_t row = 0; row < c->rows.len; row++)
        if (came_or_went(c, row))
            pool_intern(&families,
                        closure_family(nodes_string(nodes, nodes->list.items[row].name)));
    bool *renumbered = mem_zeroed(c->rows.len, sizeof *renumbered);
    for (uint32_t row = 0; pool_size(&families) > 1 && row < c->rows.len; row++) {
        const struct str family = closure_family(nodes_string(nodes, nodes->list.items[row].name));
        renumbered[row] = family.len && pool_find(&families, family) != NO_INDEX;
    }
    return renumbered;
}

bool calls_init(struct calls *calls, struct comparison *c, struct error *err)
{
    *calls = (struct calls){c, .root = (uint32_t)c->rows.len};
    group_rows(calls);
    if (!sides_revisit(c, add_run, calls, err))
        return false;
    AUTO_FREE bool *renumbered = find_renumbered(c);
    calls->has_changed_calls = mem_zeroed(c->rows.len + 1, sizeof(bool));
    vec_for_each (call, &calls->list) {
        call->is_changed =
            call->costs[OLD] == 0 || call->costs[NEW] == 0 || renumbered[call->callee];
        calls->has_changed_calls[call->caller] |= call->is_changed;
        calls->any_changed |= call->is_changed;
    }
    return true;
}

void calls_deinit(struct calls *calls)
{
    free(calls->functions);
    key_set_deinit(&calls->joined_functions);
    vec_deinit(&calls->joined);
    vec_deinit(&calls->list);
    key_set_deinit(&calls->pairs);
    free(calls->has_changed_calls);
}
