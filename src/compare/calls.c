#include "compare/calls.h"

#include "compare/sides.h"
#include "query/callees.h"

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

/* One run, on its way into the calls. */
struct run_adder {
    struct calls *calls;
    const struct matched_run *run;
    int side;
    double scale;
};

static uint32_t function_of(const struct run_adder *a, uint32_t node)
{
    return a->calls->functions[a->run->rows[node]];
}

/* The callees differ. There may be millions of calls, so each caller has just the room it needs. */
static void add_calls(const struct run_adder *a, struct caller *caller, const struct edge *edges,
                      size_t count)
{
    uint32_t *const places = a->calls->places;
    const uint32_t known = caller->count;
    for (uint32_t place = 0; place < known; place++)
        places[caller->calls[place].callee] = place;
    size_t added = 0;
    for (size_t i = 0; i < count; i++)
        added += places[function_of(a, edges[i].callee)] == NO_INDEX;
    if (added)
        caller->calls = mem_resize(caller->calls, known + added, sizeof *caller->calls);
    for (size_t i = 0; i < count; i++) {
        const uint32_t callee = function_of(a, edges[i].callee);
        uint32_t place = places[callee];
        if (place == NO_INDEX)
            caller->calls[place = caller->count++] = (struct call){.callee = callee};
        caller->calls[place].costs[a->side] += (double)edges[i].weight.sum * a->scale;
    }
    for (uint32_t place = 0; place < known; place++)
        places[caller->calls[place].callee] = NO_INDEX;
}

static void add_callees(void *context, uint32_t node, struct edge *edges, size_t count)
{
    const struct run_adder *a = context;
    if (count)
        add_calls(a, &a->calls->callers[function_of(a, node)], edges, count);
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

static void add_roots(const struct run_adder *a, const struct nodes *nodes)
{
    const struct view *view = nodes->view;
    AUTO_FREE int64_t *sums = mem_zeroed(nodes->list.len, sizeof *sums);
    for (size_t i = 0; i < view->profile.samples.len; i++) {
        const uint32_t node = outermost_node(nodes, &view->profile.samples.items[i]);
        if (node != NO_INDEX)
            sums[node] += sample_weight(view, i).sum;
    }
    AUTO_VEC edge_vec edges = {0};
    for (uint32_t node = 0; node < nodes->list.len; node++)
        if (sums[node])
            vec_push(&edges, (struct edge){.callee = node, {sums[node]}});
    add_calls(a, &a->calls->callers[a->calls->root], edges.items, edges.len);
}

static void add_run(void *context, const struct matched_run *run, int side, double scale)
{
    struct run_adder adder = {context, run, side, scale};
    struct nodes functions = run->nodes;
    AUTO_STACK_MAP struct stack_map map = {0};
    if (adder.calls->joined.len) {
        map_to_functions(adder.calls, run, &map);
        functions.map = map;
    }
    callees_visit(&functions, NULL, add_callees, &adder);
    add_roots(&adder, &functions);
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

static void judge_calls(struct calls *calls, uint32_t function, const bool *renumbered)
{
    struct caller *caller = &calls->callers[function];
    for (uint32_t i = 0; i < caller->count; i++) {
        struct call *call = &caller->calls[i];
        call->is_changed =
            call->costs[OLD] == 0 || call->costs[NEW] == 0 || renumbered[call->callee];
        caller->has_changed_calls |= call->is_changed;
    }
    for (uint32_t i = 0; caller->has_changed_calls && i < caller->count; i++)
        if (!caller->calls[i].is_changed)
            key_set_add(&calls->unchanged, key_of_pair(function, caller->calls[i].callee));
    calls->any_changed |= caller->has_changed_calls;
}

bool calls_init(struct calls *calls, struct comparison *c, struct error *err)
{
    *calls = (struct calls){c, .root = (uint32_t)c->rows.len,
                            .callers = mem_zeroed(c->rows.len + 1, sizeof *calls->callers),
                            new_index_map(c->rows.len)};
    group_rows(calls);
    if (!sides_revisit(c, add_run, calls, err))
        return false;
    AUTO_FREE bool *renumbered = find_renumbered(c);
    for (uint32_t function = 0; function <= calls->root; function++)
        judge_calls(calls, function, renumbered);
    return true;
}

void calls_deinit(struct calls *calls)
{
    free(calls->functions);
    key_set_deinit(&calls->joined_functions);
    vec_deinit(&calls->joined);
    for (uint32_t function = 0; calls->callers && function <= calls->root; function++)
        free(calls->callers[function].calls);
    free(calls->callers);
    free(calls->places);
    key_set_deinit(&calls->unchanged);
}
