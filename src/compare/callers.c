/* Through which caller most of a row's growth came. */
#include "compare/compare.h"
#include "query/edges.h"
#include "util/os/parallel.h"

struct caller_pass {
    const struct comparison *comparison;
    enum measure measure;
    const bool *wanted; /* by row */
    edge_vec *edges;    /* by run */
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
            leaf = leaf == NO_INDEX ? entry_id(entries[0]) : leaf;
            for (uint32_t at = 0; at < location->count && caller == NO_INDEX; at++)
                caller = entry_id(entries[at]) == leaf ? NO_INDEX : entry_id(entries[at]);
            if (caller != NO_INDEX || roles[leaf] != ROLE_WANTED)
                break;
        }
        if (caller == NO_INDEX || roles[leaf] != ROLE_WANTED)
            continue;
        const uint32_t edge = key_set_add(&pairs, key_of_pair(caller, leaf));
        if (edge == edges->len)
            vec_push(edges, (struct edge){.caller = caller, .callee = leaf});
        weight_add(&edges->items[edge].weight, sample_weight(nodes->view, i));
    }
}

static void find_run_edges(void *context, unsigned worker, size_t index, size_t end)
{
    (void)worker, (void)end;
    const struct caller_pass *pass = context;
    const struct compared_run *run = &pass->comparison->runs.items[index];
    AUTO_FREE uint8_t *roles = mem_alloc(run->nodes.list.len, sizeof *roles);
    for (size_t node = 0; node < run->nodes.list.len; node++)
        roles[node] = pass->wanted[run->rows[node]] ? ROLE_WANTED : ROLE_KEEP;
    if (pass->measure == MEASURE_FLAT)
        find_leaf_edges(&run->nodes, roles, &pass->edges[index]);
    else
        edges_find(&run->nodes, (struct edge_search){.roles = roles}, &pass->edges[index]);
}

static void choose_callers(struct comparison *c, const edge_vec *edges)
{
    CLEANUP(key_set_deinit) struct key_set calls = {0};
    size_t most = 0;
    for (size_t i = 0; i < c->runs.len; i++)
        most += edges[i].len;
    AUTO_FREE amount *growths = mem_zeroed(most, sizeof *growths);
    vec_for_each (run, &c->runs) {
        const int side = run->source.side;
        const amount scale = (side == NEW ? run->scale : -run->scale) / c->sides[side].runs;
        vec_for_each (edge, &edges[run - c->runs.items]) {
            const uint32_t call =
                key_set_add(&calls, key_of_pair(run->rows[edge->caller], run->rows[edge->callee]));
            growths[call] += edge->weight.sum * scale;
        }
    }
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

void comparison_find_callers(struct comparison *c, const index_vec *rows, enum measure measure)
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
        return;
    AUTO_FREE edge_vec *edges = mem_zeroed(c->runs.len, sizeof *edges);
    struct caller_pass pass = {c, measure, wanted, edges};
    parallel_for(c->runs.len, 1, comparison_workers(c), find_run_edges, &pass);
    choose_callers(c, edges);
    for (size_t i = 0; i < c->runs.len; i++)
        vec_deinit(&edges[i]);
}
