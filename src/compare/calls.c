#include "compare/calls.h"

#include "compare/sides.h"
#include "query/edges.h"

static void group_rows(struct calls *calls, const struct comparison *c)
{
    const struct nodes *nodes = compared_nodes(c);
    AUTO_FREE uint32_t *by_name = new_index_map(pool_size(&nodes->strings));
    calls->functions = mem_alloc(c->rows.len, sizeof *calls->functions);
    calls->changes = mem_zeroed(c->rows.len + 1, sizeof *calls->changes);
    calls->changes[calls->root][MEASURE_CUM] = c->total;
    for (uint32_t row = 0; row < c->rows.len; row++) {
        const string_id name = nodes->list.items[row].name;
        if (!name || by_name[name] == NO_INDEX)
            by_name[name] = row;
        const uint32_t function = calls->functions[row] = by_name[name];
        for (enum measure measure = 0; measure < MEASURES; measure++)
            for (int side = 0; side < SIDES; side++)
                estimate_join(&calls->changes[function][measure].sides[side],
                              &compared_change(c, row, measure)->sides[side]);
    }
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

static int compare_edges(const void *left, const void *right, void *context)
{
    (void)context;
    const struct edge *a = left, *b = right;
    return COMPARE(key_of_pair(a->caller, a->callee), key_of_pair(b->caller, b->callee));
}

static void add_run(void *context, const struct matched_run *run, int side, amount scale)
{
    struct calls *calls = context;
    const size_t count = run->nodes.list.len;
    AUTO_FREE uint8_t *roles = memset(mem_alloc(count, sizeof *roles), ROLE_WANTED, count);
    AUTO_VEC edge_vec edges = {0};
    edges_find(&run->nodes, (struct edge_search){.roles = roles}, &edges);
    /* Sums round, so those of several edges must not follow the order in which threads found them.
     */
    if (run->query.granularity != BY_DEFAULT && run->query.granularity != BY_FUNCTIONS)
        vec_sort(&edges, compare_edges, NULL);
    vec_for_each (edge, &edges)
        add_call(calls, calls->functions[run->rows[edge->caller]],
                 calls->functions[run->rows[edge->callee]], side,
                 (double)(edge->weight.sum * scale));

    AUTO_FREE int64_t *roots = mem_zeroed(count, sizeof *roots);
    for (size_t i = 0; i < run->view.profile.samples.len; i++) {
        const uint32_t node = outermost_node(&run->nodes, &run->view.profile.samples.items[i]);
        if (node != NO_INDEX)
            roots[node] += sample_weight(&run->view, i).sum;
    }
    for (size_t node = 0; node < count; node++)
        if (roots[node])
            add_call(calls, calls->root, calls->functions[run->rows[node]], side,
                     (double)(roots[node] * scale));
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
    *calls = (struct calls){.root = (uint32_t)c->rows.len};
    group_rows(calls, c);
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
    free(calls->changes);
    vec_deinit(&calls->list);
    key_set_deinit(&calls->pairs);
    free(calls->has_changed_calls);
}
