#include "query/edges.h"

#include "query/marks.h"
#include "util/os/parallel.h"

/* Stands in a stack for a run of skipped nodes. No real entry has this id, and it is not marked. */
#define GAP (UINT32_MAX & ~(uint32_t)ENTRY_MARKED)

enum { SPARSE_TABLE_LIMIT = 1 << 15, EDGE_CALLED = ENTRY_INLINED, EDGE_INDIRECT = ENTRY_MARKED };

struct edge_tally {
    struct weight weight;
    uint32_t last_sample; /* plus one */
    uint32_t flags;       /* EDGE_CALLED and EDGE_INDIRECT, among other bits */
};

struct edge_table {
    struct key_set pairs;
    VEC(struct edge_tally) tallies;
} __attribute__((aligned(64))); /* so that two workers never share a cache line */

struct edge_pass {
    const struct view *view;
    struct stack_map map;  /* without the skipped nodes, and with the wanted ones marked */
    uint8_t *holds_wanted; /* by location */
    uint32_t caller_mask;
    struct edge_table tables[MAX_WORKERS];
};

static void restrict_map(const struct stack_map *full, struct edge_search search,
                         struct edge_pass *pass)
{
    struct stack_map *map = &pass->map;
    AUTO_VEC index_vec entries = {0};
    vec_reserve(&map->locations, full->locations.len);
    vec_for_each (location, &full->locations) {
        const uint32_t *entry = stack_map_entries(full, location);
        entries.len = 0;
        for (const uint32_t *end = entry + location->count; entry < end; entry++) {
            const uint8_t role = search.roles[entry_id(*entry)];
            pass->holds_wanted[map->locations.len] |= role == ROLE_WANTED;
            if (role != ROLE_SKIP)
                vec_push(&entries, *entry | (role == ROLE_WANTED ? ENTRY_MARKED : 0));
            else if (search.mark_indirect && (!entries.len || vec_last(&entries) != GAP))
                vec_push(&entries, GAP);
        }
        stack_map_add(map, &entries);
    }
}

static ALWAYS_INLINE uint32_t edge_index(struct edge_table *table, uint64_t pair)
{
    const uint32_t index = key_set_add(&table->pairs, pair);
    if (unlikely(index == table->tallies.len)) {
        vec_push(&table->tallies, (struct edge_tally){0});
        /* While the table fits the cache, collisions cost more than empty slots do. */
        table_reserve(&table->pairs.table, MIN(table->tallies.len * 4, SPARSE_TABLE_LIMIT));
    }
    return index;
}

/*
 * Picks a stack's wanted calls, from the leaf up, as pairs of entries. In the callee's,
 * ENTRY_MARKED means that the call is indirect. Which calls are wanted is unpredictable, so there
 * are no branches.
 */
static ALWAYS_INLINE size_t wanted_calls(const index_vec *stack, uint32_t caller_mask,
                                         uint64_t *calls)
{
    uint32_t *const entries = stack->items;
    const size_t depth = stack->len;
    for_each_lane (lane)
        entries[depth + lane] = GAP;
    size_t count = 0;
    uint32_t callee = GAP, indirect = 0;
    for (size_t i = 0; i < depth; i += LANES) {
        uint32_t loaded[LANES];
        for_each_lane (lane)
            loaded[lane] = entries[i + lane];
        for_each_lane (lane) {
            const uint32_t caller = loaded[lane], real = -(uint32_t)(caller != GAP);
            calls[count] = key_of_pair(caller, (callee & ~(uint32_t)ENTRY_MARKED) | indirect);
            count += (callee != GAP) & (entry_id(caller ^ callee) != 0) &
                     (((callee | (caller & caller_mask)) & real & ENTRY_MARKED) != 0);
            callee ^= (callee ^ caller) & real;
            indirect = ~real & ENTRY_MARKED;
        }
    }
    return count;
}

static void tally_calls(void *context, unsigned worker, size_t begin, size_t end)
{
    struct edge_pass *pass = context;
    struct edge_table *table = &pass->tables[worker];
    AUTO_VEC index_vec stack = {0};
    AUTO_VEC VEC(uint64_t) calls = {0};
    /* A glance at a stack costs a fifth of expanding it, so it pays while enough stacks fail it. */
    enum { GLANCE_CREDIT = 32, SAVED_BY_A_SKIP = 2 };
    size_t credit = GLANCE_CREDIT;
    const struct profile *p = &pass->view->profile;
    for (size_t sample = begin; sample < end; sample++) {
        const struct weight weight = sample_weight(pass->view, sample);
        if (!weight.sum && !weight.count)
            continue;
        if (credit && !stack_marks(p, p->samples.items[sample].stack, pass->holds_wanted)) {
            credit += SAVED_BY_A_SKIP;
            continue;
        }
        credit -= credit > 0;
        stack_expand(&pass->map, p, sample, &stack);
        vec_reserve(&calls, stack.len + LANES);
        const size_t count = wanted_calls(&stack, pass->caller_mask, calls.items);
        /* The look-ups have a loop of their own, in which they overlap. */
        uint32_t *const edges = stack.items;
        for (size_t i = 0; i < count; i++)
            edges[i] = edge_index(table, key_of_pair(entry_id((uint32_t)(calls.items[i] >> 32)),
                                                     entry_id((uint32_t)calls.items[i])));
        /* Where a call recurs, the one nearest the root speaks for the sample. */
        for (size_t i = count; i-- > 0;) {
            struct edge_tally *tally = &table->tallies.items[edges[i]];
            const int64_t first = -(int64_t)(tally->last_sample != sample + 1);
            tally->last_sample = (uint32_t)sample + 1;
            weight_add(&tally->weight, (struct weight){weight.sum & first, weight.count & first});
            tally->flags |= (uint32_t)((calls.items[i] ^ ENTRY_INLINED) & first);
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
    AUTO_FREE uint8_t *holds_wanted = mem_zeroed(nodes->map.locations.len, 1);
    struct edge_pass pass = {view, .holds_wanted = holds_wanted,
                             .caller_mask = search.also_outgoing ? ENTRY_MARKED : 0};
    restrict_map(&nodes->map, search, &pass);
    stack_pass(view, tally_calls, &pass);
    stack_map_deinit(&pass.map);

    struct edge_table *all = &pass.tables[0];
    for (struct edge_table *table = all + 1; table < all + MAX_WORKERS; table++) {
        for (size_t i = 0; i < table->tallies.len; i++) {
            const uint32_t index = edge_index(all, table->pairs.keys.items[i]);
            struct edge_tally *tally = &all->tallies.items[index];
            weight_add(&tally->weight, table->tallies.items[i].weight);
            tally->flags |= table->tallies.items[i].flags;
        }
        edge_table_deinit(table);
    }
    for (size_t i = 0; i < all->tallies.len; i++) {
        const uint64_t pair = all->pairs.keys.items[i];
        const struct edge_tally *tally = &all->tallies.items[i];
        vec_push(edges, (struct edge){(uint32_t)(pair >> 32), (uint32_t)pair, tally->weight,
                                      !(tally->flags & EDGE_CALLED), tally->flags & EDGE_INDIRECT});
    }
    edge_table_deinit(all);
}
