#include "query/walkers.h"

/* A smaller profile stays in the cache. */
enum { SAMPLES_PER_WORKER = 100000 };

/* Whether each location holds a pivot, in an array that the caller frees. */
static bool *find_pivot_locations(const struct stack_map *map, const bool *pivots)
{
    bool *holds = mem_zeroed(map->locations.len, sizeof *holds);
    for (size_t at = 0; at < map->locations.len; at++) {
        const struct location_entries *location = &map->locations.items[at];
        for (uint32_t i = 0; i < location->count; i++)
            holds[at] |= pivots[entry_id(stack_map_entries(map, location)[i])];
    }
    return holds;
}

/* Moves a walker from the root of its stack to just before its first pivot. False if it has none.
 */
static bool seek_pivot(const struct nodes *nodes, const struct tree_params *params,
                       const bool *pivot_locations, struct walker *walker)
{
    const uint32_t *frames = nodes->view->profile.frames.items;
    const uint32_t root = walker->frame;
    for (; walker->frames_left && !pivot_locations[frames[walker->frame]]; walker->frame--)
        walker->frames_left--;
    if (!walker->frames_left)
        return false;
    for (struct walker ahead = *walker;
         !params->pivots[entry_id(walker_step(&ahead, nodes, false))];)
        *walker = ahead;
    if (params->inverted) {
        walker->used = nodes->map.locations.items[frames[walker->frame]].count - 1 - walker->used;
        walker->frames_left = root + 1 - walker->frame;
    }
    return true;
}

struct crowd walkers_init(struct walkers *walkers, const struct nodes *nodes,
                          const struct tree_params *params, struct call_tree *tree)
{
    const struct profile *profile = &nodes->view->profile;
    const size_t samples = profile->samples.len;
    struct walker *const buffer = mem_alloc(samples, 2 * sizeof *buffer);
    const bool from_leaf = params->inverted && !params->pivots;
    AUTO_FREE bool *pivot_locations =
        params->pivots ? find_pivot_locations(&nodes->map, params->pivots) : NULL;
    uint32_t count = 0;
    for (uint32_t sample = 0; sample < samples; sample++) {
        const struct weight weight = sample_weight(nodes->view, sample);
        const struct span stack = profile->samples.items[sample].stack;
        struct walker walker = {weight.sum, sample, stack.first + (from_leaf ? 0 : stack.count - 1),
                                stack.count, 0};
        if ((!weight.sum && !weight.count) ||
            (params->pivots && !seek_pivot(nodes, params, pivot_locations, &walker)))
            continue;
        weight_add(&tree->all.cost.cum, weight);
        tree->all.cum_loss -= MIN(weight.sum, 0);
        buffer[count++] = walker;
    }
    *walkers = (struct walkers){nodes,
                                params->inverted,
                                {buffer, buffer + count},
                                mem_alloc(count, sizeof *walkers->groups),
                                tree->leaves};
    return (struct crowd){{0, count}};
}

void walkers_deinit(struct walkers *walkers)
{
    free(walkers->buffers[0]);
    free(walkers->groups);
}

void splitter_init(struct splitter *splitter, const struct walkers *walkers)
{
    const struct nodes *nodes = walkers->nodes;
    *splitter = (struct splitter){
        walkers, .node_groups = new_index_map(nodes->list.len),
        .workers = parallel_workers_for(nodes->view->profile.samples.len, SAMPLES_PER_WORKER)};
}

void splitter_deinit(struct splitter *splitter)
{
    vec_deinit(&splitter->groups);
    free(splitter->node_groups);
}

struct stride {
    const struct walkers *all;
    struct walker *walkers;
    uint32_t *entries; /* what each walker has reached, or NO_INDEX if its stack has ended */
};

static void step_walkers(void *context, unsigned worker, size_t begin, size_t end)
{
    (void)worker;
    enum { PREFETCH_DISTANCE = 32 };
    const struct stride s = *(const struct stride *)context;
    const struct nodes *nodes = s.all->nodes;
    const bool inverted = s.all->inverted;
    const uint32_t *frames = nodes->view->profile.frames.items;
    for (size_t i = begin; i < end; i++) {
        struct walker *walker = &s.walkers[i];
        if (i + PREFETCH_DISTANCE < end && walker[PREFETCH_DISTANCE].frames_left)
            prefetch(&frames[walker[PREFETCH_DISTANCE].frame]);
        s.entries[i] = walker->frames_left ? walker_step(walker, nodes, inverted) : NO_INDEX;
    }
}

/* Each step misses the cache, which is half of a large tree's time, so all cores take them. */
static void step_all(struct stride stride, uint32_t count, unsigned workers)
{
    enum { WALKERS_PER_BATCH = 4096 };
    if (workers > 1 && count >= 2 * WALKERS_PER_BATCH)
        parallel_for(count, WALKERS_PER_BATCH, MIN(workers, count / WALKERS_PER_BATCH),
                     step_walkers, &stride);
    else
        step_walkers(&stride, 0, 0, count);
}

void splitter_form_groups(struct splitter *s, struct crowd crowd, struct branch *branch,
                          uint32_t index)
{
    const struct walkers *all = s->walkers;
    const struct view *view = all->nodes->view;
    const bool mean = view->query->mean;
    struct walker *const walkers = crowd_first(all, crowd);
    uint32_t *const reached = all->groups + crowd.places.first;
    step_all((struct stride){all, walkers, reached}, crowd.places.count, s->workers);
    s->groups.len = 0;
    for (uint32_t i = 0; i < crowd.places.count; i++) {
        const struct walker *walker = &walkers[i];
        const struct weight weight =
            unlikely(mean) ? sample_weight(view, walker->sample) : (struct weight){walker->value};
        const uint32_t entry = reached[i], node = entry_id(entry);
        if (entry == NO_INDEX) {
            weight_add(&branch->cost.flat, weight);
            branch->flat_loss -= MIN(weight.sum, 0);
            if (all->leaves)
                all->leaves[walker->sample] = index;
            continue;
        }
        if (s->node_groups[node] == NO_INDEX) {
            s->node_groups[node] = (uint32_t)s->groups.len;
            vec_push(&s->groups, (struct group){.node = node, .place = NO_INDEX, .inlined = true});
        }
        struct group *group = &s->groups.items[reached[i] = s->node_groups[node]];
        weight_add(&group->weight, weight);
        group->loss -= MIN(weight.sum, 0);
        group->size++;
        group->inlined &= (entry & ENTRY_INLINED) != 0;
    }
    vec_for_each (group, &s->groups)
        s->node_groups[group->node] = NO_INDEX;
}

void splitter_partition(const struct splitter *s, struct crowd crowd, uint32_t rest)
{
    const struct walkers *all = s->walkers;
    const struct walker *from = crowd_first(all, crowd);
    const uint32_t *reached = all->groups + crowd.places.first;
    struct walker *const to = all->buffers[!crowd.buffer];
    struct group *const groups = s->groups.items;
    for (uint32_t i = 0; i < crowd.places.count; i++) {
        const uint32_t group = reached[i];
        if (group != NO_INDEX && groups[group].place != NO_INDEX)
            to[groups[group].place++] = from[i];
        else if (group != NO_INDEX && all->leaves)
            all->leaves[from[i].sample] = rest;
    }
}
