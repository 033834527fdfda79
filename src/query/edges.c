/*
 * The processor cannot predict where a stack ends, so the stacks are copied into blocks, and each
 * step is then one loop over a whole block.
 */
#include "query/edges.h"

#include "query/callees.h"
#include "util/os/parallel.h"

/* No node has the id of these entries. One follows each stack, and one is a run of skipped nodes.
 */
#define STACK_END entry_of(UINT32_MAX, 0)
#define GAP entry_of(UINT32_MAX, ENTRY_INLINED)

enum { EDGE_CALLED = ENTRY_INLINED, EDGE_INDIRECT = ENTRY_MARKED };
enum { CACHED_SLOTS = 1 << 14, BLOCK_FRAMES = 1024, SHORT_STACK = 32 };

/* The calls of more nodes than this are sorted instead, which takes less memory and time. */
enum { MOST_HASHED_NODES = 8192 };

struct block {
    index_vec frames, entries;
    VEC(struct weight) weights; /* by stack */
    uint32_t first_stamp;       /* one more for each stack */
};

struct edge_tally {
    uint64_t key; /* the complement of the pair of caller and callee; 0 in a free slot */
    struct weight weight;
    uint32_t stamp; /* of the last stack that had this call */
    uint32_t flags; /* EDGE_CALLED and EDGE_INDIRECT, among other bits */
};

/* A hash table that holds the tallies themselves, so that a call costs one visit to memory. */
struct edge_table {
    struct edge_tally *slots;
    size_t size, count;
} __attribute__((aligned(64))); /* so that two workers never share a cache line */

struct edge_pass {
    const struct view *view;
    struct edge_search search;
    struct stack_map map;    /* without the skipped nodes; its last location is STACK_END */
    uint8_t *location_roles; /* the highest role among each location's nodes */
    uint32_t caller_mask;    /* ENTRY_MARKED if the calls out of a wanted node are wanted too */
    bool wants_all;          /* otherwise the wanted nodes are marked in `map` */
    struct edge_table tables[MAX_WORKERS];
};

static void restrict_map(const struct stack_map *full, struct edge_pass *pass)
{
    struct stack_map *map = &pass->map;
    AUTO_VEC index_vec entries = {0};
    vec_reserve(&map->locations, full->locations.len + 1);
    const uint32_t mark = pass->wants_all ? 0 : ENTRY_MARKED;
    vec_for_each (location, &full->locations) {
        const uint32_t *entry = stack_map_entries(full, location);
        uint8_t highest = ROLE_SKIP;
        entries.len = 0;
        for (const uint32_t *end = entry + location->count; entry < end; entry++) {
            const uint8_t role = pass->search.roles[entry_id(*entry)];
            highest = MAX(highest, role);
            if (role != ROLE_SKIP)
                vec_push(&entries, *entry | (role == ROLE_WANTED ? mark : 0));
            else if (pass->search.mark_indirect && (!entries.len || vec_last(&entries) != GAP))
                vec_push(&entries, GAP);
        }
        pass->location_roles[map->locations.len] = highest;
        stack_map_add(map, &entries);
    }
}

static ALWAYS_INLINE uint64_t key_of_call(uint32_t caller, uint32_t callee)
{
    return ~key_of_pair(entry_id(caller), entry_id(callee));
}

static ALWAYS_INLINE size_t first_slot(const struct edge_table *table, uint64_t key)
{
    return hash_mix(key, 0) & (table->size - 1);
}

static ALWAYS_INLINE struct edge_tally *slot_for(const struct edge_table *table, uint64_t key)
{
    size_t at = first_slot(table, key);
    while (unlikely(table->slots[at].key != key) && table->slots[at].key)
        at = (at + 1) & (table->size - 1);
    return &table->slots[at];
}

static void make_room(struct edge_table *table, size_t count)
{
    /* While the table fits the cache, collisions cost more than empty slots do. */
    const size_t least = MAX(MIN(count * 4, CACHED_SLOTS), count * 3 / 2);
    if (least <= table->size)
        return;
    const struct edge_table old = *table;
    for (table->size = MAX(table->size, 16); table->size < least;)
        table->size *= 2;
    table->slots = mem_zeroed(table->size, sizeof *table->slots);
    for (size_t i = 0; i < old.size; i++)
        if (old.slots[i].key)
            *slot_for(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

/* The table must have had room made. */
static ALWAYS_INLINE struct edge_tally *tally_of(struct edge_table *table, uint64_t key)
{
    struct edge_tally *tally = slot_for(table, key);
    if (unlikely(!tally->key)) {
        make_room(table, ++table->count);
        (tally = slot_for(table, key))->key = key;
    }
    return tally;
}

/* The part of a stack that holds its wanted nodes and their neighbours. It is often empty. */
static struct span wanted_part(const struct edge_pass *pass, struct span stack)
{
    const uint32_t *frames = pass->view->profile.frames.items + stack.first;
    const uint8_t *roles = pass->location_roles;
    uint32_t low = 0, high = stack.count;
    while (low < high && roles[frames[low]] != ROLE_WANTED)
        low++;
    if (low == high)
        return (struct span){0};
    while (roles[frames[high - 1]] != ROLE_WANTED)
        high--;
    while (high < stack.count && roles[frames[high++]] == ROLE_SKIP)
        continue;
    while (pass->search.also_outgoing && low > 0 && roles[frames[--low]] == ROLE_SKIP)
        continue;
    return (struct span){stack.first + low, high - low};
}

/* Returns the first sample that the block had no room for. */
static size_t fill_block(const struct edge_pass *pass, size_t sample, size_t end,
                         struct block *block)
{
    const struct profile *p = &pass->view->profile;
    block->frames.len = block->weights.len = 0;
    block->first_stamp = (uint32_t)sample + 1;
    for (; sample < end && block->frames.len < BLOCK_FRAMES; sample++) {
        const struct weight weight = sample_weight(pass->view, sample);
        if (!weight.sum && !weight.count)
            continue;
        const struct span whole = p->samples.items[sample].stack;
        const struct span part = pass->wants_all ? whole : wanted_part(pass, whole);
        if (!part.count)
            continue;
        vec_push(&block->weights, weight);
        vec_reserve(&block->frames, part.count + SHORT_STACK);
        const uint32_t *from = p->frames.items + part.first;
        uint32_t *to = vec_extend(&block->frames, part.count + 1);
        /* A copy of a fixed size has no loop, so a short stack is copied with what follows it. */
        if (likely(part.count <= SHORT_STACK && part.first + SHORT_STACK <= p->frames.len))
            memcpy(to, from, SHORT_STACK * sizeof *from);
        else
            memcpy(to, from, part.count * sizeof *from);
        to[part.count] = (uint32_t)pass->map.locations.len - 1;
    }
    stack_expand_frames(&pass->map, block->frames.items, block->frames.len, &block->entries);
    return sample;
}

/* Removes the gaps, and marks the callee below each with EDGE_INDIRECT. */
static void close_gaps(index_vec *entries)
{
    uint32_t *const items = entries->items;
    const size_t length = entries->len;
    size_t kept = 0;
    items[length] = STACK_END;
    for (size_t i = 0; i < length; i++) {
        const uint32_t entry = items[i];
        items[kept] = entry | (items[i + 1] == GAP ? EDGE_INDIRECT : 0);
        kept += entry != GAP;
    }
    entries->len = kept;
}

/* For a table that has outgrown the cache: starts to fetch the slots that the block will need. */
static void prefetch_slots(const struct edge_pass *pass, const index_vec *entries,
                           const struct edge_table *table)
{
    const uint32_t always = pass->wants_all ? ENTRY_MARKED : 0;
    for (size_t i = entries->len; i-- > 1;) {
        const uint32_t caller = entries->items[i], callee = entries->items[i - 1];
        const bool wanted = (callee | (caller & pass->caller_mask) | always) & ENTRY_MARKED;
        prefetch(&table->slots[first_slot(table, key_of_call(caller, callee)) * wanted]);
    }
}

/*
 * Goes from the root down, since the call nearest the root speaks for a sample in which it recurs.
 * Pairs that are no edge, of a node and itself or STACK_END, are tallied too, to spare a branch.
 */
static ALWAYS_INLINE void tally_block(const struct block *block, bool wants_all,
                                      uint32_t caller_mask, struct edge_table *table)
{
    const uint32_t *const entries = block->entries.items, first_stamp = block->first_stamp;
    const struct weight *const weights = block->weights.items;
    uint32_t caller = STACK_END, stack = (uint32_t)block->weights.len;
    for (size_t i = block->entries.len; i-- > 0; caller = entries[i]) {
        const uint32_t callee = entries[i];
        stack -= callee >= STACK_END;
        if (!wants_all && !((callee | (caller & caller_mask)) & ENTRY_MARKED))
            continue;
        struct edge_tally *tally = tally_of(table, key_of_call(caller, callee));
        const int64_t first = -(int64_t)(tally->stamp != first_stamp + stack);
        tally->stamp = first_stamp + stack;
        tally->weight.sum += weights[stack].sum & first;
        tally->weight.count += weights[stack].count & first;
        tally->flags |= (callee ^ ENTRY_INLINED) & (uint32_t)first;
    }
}

static void tally_calls(void *context, unsigned worker, size_t begin, size_t end)
{
    struct edge_pass *pass = context;
    struct edge_table *table = &pass->tables[worker];
    make_room(table, 1);
    struct block block = {0};
    while (begin < end) {
        begin = fill_block(pass, begin, end, &block);
        if (pass->search.mark_indirect)
            close_gaps(&block.entries);
        if (table->size > CACHED_SLOTS)
            prefetch_slots(pass, &block.entries, table);
        if (pass->wants_all)
            tally_block(&block, true, 0, table);
        else
            tally_block(&block, false, pass->caller_mask, table);
    }
    vec_deinit(&block.frames);
    vec_deinit(&block.entries);
    vec_deinit(&block.weights);
}

static void merge_table(struct edge_table *all, struct edge_table *table)
{
    make_room(all, table->count);
    for (size_t i = 0; i < table->size; i++) {
        const struct edge_tally *part = &table->slots[i];
        if (!part->key)
            continue;
        struct edge_tally *tally = tally_of(all, part->key);
        weight_add(&tally->weight, part->weight);
        tally->flags |= part->flags;
    }
    free(table->slots);
}

static void list_edges(const struct edge_table *table, bool mark_indirect, edge_vec *edges)
{
    vec_reserve(edges, table->count);
    for (size_t i = 0; i < table->size; i++) {
        const struct edge_tally *tally = &table->slots[i];
        const uint32_t caller = (uint32_t)(~tally->key >> 32), callee = (uint32_t)~tally->key;
        if (caller != callee && MAX(caller, callee) < entry_id(STACK_END))
            vec_push(edges,
                     (struct edge){caller, callee, tally->weight, !(tally->flags & EDGE_CALLED),
                                   mark_indirect && tally->flags & EDGE_INDIRECT});
    }
}

static void hash_edges(struct edge_pass *pass, edge_vec *edges)
{
    stack_pass(pass->view, tally_calls, pass);
    for (size_t worker = 1; worker < MAX_WORKERS; worker++)
        merge_table(&pass->tables[0], &pass->tables[worker]);
    list_edges(&pass->tables[0], pass->search.mark_indirect, edges);
    free(pass->tables[0].slots);
}

struct edge_sieve {
    struct edge_search search;
    edge_vec *edges;
};

static void keep_wanted(void *context, uint32_t caller, struct edge *edges, size_t count)
{
    const struct edge_sieve *sieve = context;
    const uint8_t *roles = sieve->search.roles;
    const bool keeps_all = sieve->search.also_outgoing && roles[caller] == ROLE_WANTED;
    for (size_t i = 0; i < count; i++)
        if (keeps_all || roles[edges[i].callee] == ROLE_WANTED)
            vec_push(sieve->edges, edges[i]);
}

void edges_find(const struct nodes *nodes, struct edge_search search, edge_vec *edges)
{
    edges->len = 0;
    size_t wanted = 0;
    for (size_t node = 0; node < nodes->list.len; node++)
        wanted += search.roles[node] == ROLE_WANTED;
    if (!wanted)
        return;
    AUTO_FREE uint8_t *location_roles = mem_alloc(nodes->map.locations.len, 1);
    struct edge_pass pass = {nodes->view, search, .location_roles = location_roles,
                             .caller_mask = search.also_outgoing ? ENTRY_MARKED : 0,
                             .wants_all = !memchr(search.roles, ROLE_KEEP, nodes->list.len)};
    restrict_map(&nodes->map, &pass);
    if (wanted <= MOST_HASHED_NODES || search.mark_indirect) {
        vec_push(&pass.map.locations, (struct location_entries){{STACK_END}, 1});
        hash_edges(&pass, edges);
    } else {
        struct nodes restricted = *nodes;
        restricted.map = pass.map;
        callees_visit(&restricted, NULL, keep_wanted, &(struct edge_sieve){search, edges});
    }
    stack_map_deinit(&pass.map);
}
