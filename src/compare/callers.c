/* Through which caller most of a row's growth came. */
#include "compare/sides.h"
#include "query/edges.h"

struct caller_pass {
    const struct comparison *comparison;
    enum measure measure;
    const bool *wanted; /* by row */
    struct key_set calls;
    VEC(amount) growths; /* by call */
};

/* The calls into wanted nodes where they are the leaf, which are those behind their flat cost. */
static void find_leaf_edges(const struct nodes *nodes, const uint8_t *roles, edge_vec *edges)
{
    const struct profile *p = &nodes->view->profile;
    CLEANUP(key_set_deinit) struct key_set pairs = {0};
    for (size_t i = 0; i < p->samples.len; i++) {
        uint32_t leaf = NO_INDEX, caller = NO_INDEX;
        for_each_frame (frame, p, &p->samples.items[i]) {
            const struct location_entries *location = &nodes->map.locations.items[*frame];
            const uint32_t *entries = stack_map_entries(&nodes->map, location);
            if (!location->count)
                continue;
            leaf = leaf == NO_INDEX ? entry_id(entries[0]) : leaf;
            for (uint32_t at = 0; at < location->count && caller == NO_INDEX; at++)
                caller = entry_id(entries[at]) == leaf ? NO_INDEX : entry_id(entries[at]);
            if (caller != NO_INDEX || roles[leaf] != ROLE_WANTED)
                break;
        }
        if (caller == NO_INDEX || roles[leaf] != ROLE_WANTED)
            continue;
        const uint32_t edge = key_set_add(&pairs, key_of_pair(caller, leaf));
        if (edge >= edges->len)
            vec_push(edges, (struct edge){.caller = caller, .callee = leaf});
        weight_add(&edges->items[edge].weight, sample_weight(nodes->view, i));
    }
}

static void add_calls(void *context, const struct matched_run *run, int side, amount scale)
{
    struct caller_pass *pass = context;
    AUTO_FREE uint8_t *roles = mem_alloc(run->nodes.list.len, sizeof *roles);
    for (size_t node = 0; node < run->nodes.list.len; node++)
        roles[node] = pass->wanted[run->rows[node]] ? ROLE_WANTED : ROLE_KEEP;
    AUTO_VEC edge_vec edges = {0};
    if (pass->measure == MEASURE_FLAT)
        find_leaf_edges(&run->nodes, roles, &edges);
    else
        edges_find(&run->nodes, (struct edge_search){.roles = roles}, &edges);
    vec_for_each (edge, &edges) {
        const uint32_t call = key_set_add(
            &pass->calls, key_of_pair(run->rows[edge->caller], run->rows[edge->callee]));
        if (call >= pass->growths.len)
            vec_push(&pass->growths, 0);
        pass->growths.items[call] += edge->weight.sum * (side == NEW ? scale : -scale);
    }
}

static void choose_callers(struct comparison *c, struct key_set calls, const amount *growths)
{
    for (size_t call = 0; call < calls.keys.len; call++) {
        const uint32_t caller = (uint32_t)(calls.keys.items[call] >> 32);
        struct compared_row *row = &c->rows.items[(uint32_t)calls.keys.items[call]];
        const double growth = (double)growths[call];
        if (growth > row->caller_growth ||
            (growth == row->caller_growth && row->caller != NO_INDEX &&
             comparison_order(c, caller, row->caller) < 0)) {
            row->caller = caller;
            row->caller_growth = growth;
        }
    }
}

bool comparison_find_callers(struct comparison *c, const index_vec *rows, enum measure measure,
                             struct error *err)
{
    AUTO_FREE bool *wanted = mem_zeroed(c->rows.len, sizeof *wanted);
    bool any = false;
    vec_for_each (row, rows) {
        const struct change *change = compared_change(c, *row, measure);
        wanted[*row] = change->beyond_noise && change_growth(change) > 0;
        any |= wanted[*row];
    }
    /* A mean is not the sum of its callers' parts. */
    if (!any || c->params.query->mean)
        return true;
    struct caller_pass pass = {c, measure, wanted};
    const bool ok = sides_revisit(c, add_calls, &pass, err);
    choose_callers(c, pass.calls, pass.growths.items);
    key_set_deinit(&pass.calls);
    vec_deinit(&pass.growths);
    return ok;
}
