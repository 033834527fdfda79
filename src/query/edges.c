#include "query/edges.h"

#include "util/parallel.h"

/* Stands in a stack for a run of skipped nodes. No real entry has this id, and it is not marked. */
#define GAP (UINT32_MAX & ~(uint32_t)ENTRY_MARKED)

struct edge_tally {
    struct weight weight;
    uint32_t last_sample; /* plus one */
    bool called, indirect;
};

struct edge_table {
    struct key_set pairs;
    VEC(struct edge_tally) tallies;
} __attribute__((aligned(64))); /* so that two workers never share a cache line */

struct call {
    uint32_t caller, callee; /* entries */
    bool indirect;
};

struct edge_pass {
    const struct view *view;
    struct stack_map map; /* without the skipped nodes, and with the wanted ones marked */
    uint32_t caller_mask;
    struct edge_table tables[MAX_WORKERS];
};

static void restrict_map(const struct stack_map *full, struct edge_search search,
                         struct stack_map *map)
{
    AUTO_VEC index_vec entries = {0};
    vec_reserve(&map->locations, full->locations.len);
    vec_for_each (location, &full->locations) {
        const uint32_t *entry = stack_map_entries(full, location);
        entries.len = 0;
        for (const uint32_t *end = entry + location->count; entry < end; entry++) {
            const uint8_t role = search.roles[entry_id(*entry)];
            if (role != ROLE_SKIP)
                vec_push(&entries, *entry | (role == ROLE_WANTED ? ENTRY_MARKED : 0));
            else if (search.mark_indirect && (!entries.len || vec_last(&entries) != GAP))
                vec_push(&entries, GAP);
        }
        stack_map_add(map, &entries);
    }
}

static ALWAYS_INLINE struct edge_tally *edge_tally(struct edge_table *table, uint64_t pair)
{
    const uint32_t index = key_set_add(&table->pairs, pair);
    if (unlikely(index == table->tallies.len))
        vec_push(&table->tallies, (struct edge_tally){0});
    return &table->tallies.items[index];
}

/* Picks a stack's wanted calls, from the root down. Which they are is unpredictable: no branches.
 */
static ALWAYS_INLINE size_t wanted_calls(const index_vec *stack, uint32_t caller_mask,
                                         struct call *calls)
{
    size_t count = 0;
    uint32_t caller = GAP;
    bool indirect = false;
    for (size_t i = stack->len; i-- > 0;) {
        const uint32_t callee = stack->items[i];
        calls[count] = (struct call){caller, callee, indirect};
        indirect = callee == GAP;
        count += !indirect & (caller != GAP) & (entry_id(caller ^ callee) != 0) &
                 (((callee | (caller & caller_mask)) & ENTRY_MARKED) != 0);
        caller ^= (caller ^ callee) & ((uint32_t)indirect - 1);
    }
    return count;
}

static void tally_calls(void *context, unsigned worker, size_t begin, size_t end)
{
    struct edge_pass *pass = context;
    struct edge_table *table = &pass->tables[worker];
    AUTO_VEC index_vec stack = {0};
    AUTO_VEC VEC(struct call) calls = {0};
    for (size_t sample = begin; sample < end; sample++) {
        const struct weight weight = sample_weight(pass->view, sample);
        if (!weight.sum && !weight.count)
            continue;
        stack_expand(&pass->map, &pass->view->profile, sample, &stack);
        vec_reserve(&calls, stack.len);
        const size_t count = wanted_calls(&stack, pass->caller_mask, calls.items);
        for (const struct call *call = calls.items; call < calls.items + count; call++) {
            struct edge_tally *tally =
                edge_tally(table, key_of_pair(entry_id(call->caller), entry_id(call->callee)));
            if (tally->last_sample == sample + 1)
                continue;
            tally->last_sample = (uint32_t)sample + 1;
            weight_add(&tally->weight, weight);
            tally->called |= !(call->callee & ENTRY_INLINED);
            tally->indirect |= call->indirect;
        }
    }
}

static void edge_table_deinit(struct edge_table *table)
{
    key_set_deinit(&table->pairs);
    vec_deinit(&table->tallies);
}

void edges_find(const struct nodes *nodes, struct edge_search search, edge_vec *edges)
{
    edges->len = 0;
    if (!memchr(search.roles, ROLE_WANTED, nodes->list.len))
        return;
    const struct view *view = nodes->view;
    struct edge_pass pass = {view, .caller_mask = search.also_outgoing ? ENTRY_MARKED : 0};
    restrict_map(&nodes->map, search, &pass.map);
    parallel_for(view->profile.samples.len, SAMPLES_PER_BATCH, stack_pass_workers(view),
                 tally_calls, &pass);
    stack_map_deinit(&pass.map);

    struct edge_table *all = &pass.tables[0];
    for (struct edge_table *table = all + 1; table < all + MAX_WORKERS; table++) {
        for (size_t i = 0; i < table->tallies.len; i++) {
            struct edge_tally *tally = edge_tally(all, table->pairs.keys.items[i]);
            weight_add(&tally->weight, table->tallies.items[i].weight);
            tally->called |= table->tallies.items[i].called;
            tally->indirect |= table->tallies.items[i].indirect;
        }
        edge_table_deinit(table);
    }
    for (size_t i = 0; i < all->tallies.len; i++) {
        const uint64_t pair = all->pairs.keys.items[i];
        const struct edge_tally *tally = &all->tallies.items[i];
        vec_push(edges, (struct edge){(uint32_t)(pair >> 32), (uint32_t)pair, tally->weight,
                                      !tally->called, tally->indirect});
    }
    edge_table_deinit(all);
}
