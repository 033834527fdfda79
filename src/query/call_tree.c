/*
 * The tree is built as a radix sort would be: the samples under a branch each take one step along
 * their stacks, and are then partitioned by the node that they reached. No path is hashed, and the
 * frames below a pruned branch, which are most of a large profile, are never read.
 */
#include "query/call_tree.h"

#include <math.h>

#include "util/task.h"

/* A smaller profile stays in the cache. */
enum { SAMPLES_PER_WORKER = 100000 };

/* A sample on its way along its stack. */
struct walker {
    int64_t value;
    uint32_t sample;
    uint32_t frame, frames_left;
    uint32_t used; /* how many entries of that frame's location are behind it */
};

/* The walkers that reached one node, before it is known whether they deserve a branch. */
struct group {
    struct weight weight;
    int64_t loss;
    uint32_t node, size;
    uint32_t place; /* where its next walker goes, or NO_INDEX if they go no further */
    bool inlined;
};

/* A branch whose children are yet to be found. */
struct bud {
    uint32_t branch, depth;
    struct span walkers;   /* in buffer depth % 2 */
    uint32_t siblings_end; /* in `branches`; all after that lies below its earlier siblings */
};

struct grower {
    struct call_tree *tree;
    struct nodes *nodes;
    const struct profile *profile;
    struct tree_params params;
    struct walker *walkers[2];
    uint32_t *walker_groups; /* by place in a buffer; NO_INDEX if the stack has ended */
    uint32_t *node_groups;   /* NO_INDEX between buds */
    VEC(struct group) groups;
    index_vec kept; /* of `groups` */
    VEC(struct bud) buds;
    branch_visitor *visit; /* if set, a branch is dropped once all below it has been visited */
    void *context;
    unsigned workers;
};

uint32_t stable_hash(struct str text)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < text.len; i++)
        hash = (hash ^ (uint8_t)text.ptr[i]) * 16777619U;
    return hash;
}

uint32_t call_tree_key(struct nodes *nodes, uint32_t node)
{
    return stable_hash(nodes_label(nodes, node));
}

/* Returns the next entry of a stack that has not ended. */
static ALWAYS_INLINE uint32_t step(const struct grower *g, struct walker *walker, bool inverted)
{
    const struct stack_map *map = &g->nodes->map;
    const struct location_entries *location =
        &map->locations.items[g->profile->frames.items[walker->frame]];
    const uint32_t entry = stack_map_entries(
        map, location)[inverted ? walker->used : location->count - 1 - walker->used];
    const uint32_t spent = walker->used + 1 == location->count;
    walker->used = (walker->used + 1) & (spent - 1);
    walker->frame += inverted ? spent : -spent;
    walker->frames_left -= spent;
    return entry;
}

/* Moves a walker from the root of `stack` to just before its first pivot. False if it has none. */
static bool seek_pivot(const struct grower *g, struct walker *walker, struct span stack)
{
    for (struct walker ahead = *walker; ahead.frames_left; *walker = ahead) {
        if (!g->params.pivots[entry_id(step(g, &ahead, false))])
            continue;
        if (g->params.inverted) {
            const uint32_t location = g->profile->frames.items[walker->frame];
            walker->used = g->nodes->map.locations.items[location].count - 1 - walker->used;
            walker->frames_left = stack.first + stack.count - walker->frame;
        }
        return true;
    }
    return false;
}

static void place_walkers(struct grower *g)
{
    struct branch *all = &g->tree->all;
    const bool from_leaf = g->params.inverted && !g->params.pivots;
    uint32_t count = 0;
    for (uint32_t sample = 0; sample < g->profile->samples.len; sample++) {
        const struct weight weight = sample_weight(g->nodes->view, sample);
        const struct span stack = g->profile->samples.items[sample].stack;
        struct walker walker = {weight.sum, sample, stack.first + (from_leaf ? 0 : stack.count - 1),
                                stack.count, 0};
        if ((!weight.sum && !weight.count) || (g->params.pivots && !seek_pivot(g, &walker, stack)))
            continue;
        weight_add(&all->cost.cum, weight);
        all->cum_loss -= MIN(weight.sum, 0);
        g->walkers[0][count++] = walker;
    }
    vec_push(&g->buds, (struct bud){NO_INDEX, 0, {0, count}});
}

static struct branch *branch_at(struct call_tree *tree, uint32_t index)
{
    return index == NO_INDEX ? &tree->all : &tree->branches.items[index];
}

static struct weight walker_weight(const struct grower *g, const struct walker *walker)
{
    const struct view *view = g->nodes->view;
    return unlikely(view->query->mean) ? sample_weight(view, walker->sample)
                                       : (struct weight){walker->value, 0};
}

static void end_stack(const struct grower *g, const struct bud *bud, const struct walker *walker)
{
    struct branch *branch = branch_at(g->tree, bud->branch);
    weight_add(&branch->cost.flat, walker_weight(g, walker));
    branch->flat_loss -= MIN(walker->value, 0);
    if (g->tree->leaves)
        g->tree->leaves[walker->sample] = bud->branch;
}

struct stride {
    const struct grower *grower;
    struct walker *walkers;
    uint32_t *entries; /* what each walker has reached, or NO_INDEX if its stack has ended */
};

static void step_walkers(void *context, unsigned worker, size_t begin, size_t end)
{
    (void)worker;
    enum { PREFETCH_DISTANCE = 32 };
    const struct stride s = *(const struct stride *)context;
    const bool inverted = s.grower->params.inverted;
    const uint32_t *frames = s.grower->profile->frames.items;
    for (size_t i = begin; i < end; i++) {
        struct walker *walker = &s.walkers[i];
        if (i + PREFETCH_DISTANCE < end && walker[PREFETCH_DISTANCE].frames_left)
            __builtin_prefetch(&frames[walker[PREFETCH_DISTANCE].frame]);
        s.entries[i] = walker->frames_left ? step(s.grower, walker, inverted) : NO_INDEX;
    }
}

/* Each step misses the cache, which is half of a large tree's time, so all cores take them. */
static void step_all(const struct grower *g, const struct bud *bud)
{
    enum { WALKERS_PER_BATCH = 4096 };
    const struct span span = bud->walkers;
    struct stride stride = {g, g->walkers[bud->depth % 2] + span.first,
                            g->walker_groups + span.first};
    if (g->workers > 1 && span.count >= 2 * WALKERS_PER_BATCH)
        parallel_for(span.count, WALKERS_PER_BATCH, MIN(g->workers, span.count / WALKERS_PER_BATCH),
                     step_walkers, &stride);
    else
        step_walkers(&stride, 0, 0, span.count);
}

static void form_groups(struct grower *g, const struct bud *bud)
{
    const struct walker *walkers = g->walkers[bud->depth % 2];
    g->groups.len = 0;
    step_all(g, bud);
    for (uint32_t i = bud->walkers.first; i < bud->walkers.first + bud->walkers.count; i++) {
        const struct walker *walker = &walkers[i];
        const uint32_t entry = g->walker_groups[i], node = entry_id(entry);
        if (entry == NO_INDEX) {
            end_stack(g, bud, walker);
            continue;
        }
        if (g->node_groups[node] == NO_INDEX) {
            g->node_groups[node] = (uint32_t)g->groups.len;
            vec_push(&g->groups, (struct group){.node = node, .place = NO_INDEX, .inlined = true});
        }
        struct group *group = &g->groups.items[g->walker_groups[i] = g->node_groups[node]];
        weight_add(&group->weight, walker_weight(g, walker));
        group->loss -= MIN(walker->value, 0);
        group->size++;
        group->inlined &= (entry & ENTRY_INLINED) != 0;
    }
    vec_for_each (group, &g->groups)
        g->node_groups[group->node] = NO_INDEX;
}

static int64_t group_width(const struct group *group)
{
    return group->weight.sum + group->loss + group->loss;
}

static int compare_groups(const void *left, const void *right, void *context)
{
    const struct grower *g = context;
    const struct group *a = &g->groups.items[*(const uint32_t *)left];
    const struct group *b = &g->groups.items[*(const uint32_t *)right];
    if (group_width(a) != group_width(b))
        return COMPARE(group_width(b), group_width(a));
    const int by_label = nodes_compare(g->nodes, a->node, b->node);
    return by_label ? by_label : COMPARE(a->node, b->node);
}

/* Keeps only the group that the zoom goes through. If there is none, the zoom ends here. */
static bool follow_zoom(struct grower *g, uint32_t depth)
{
    for (uint32_t i = 0; depth < g->params.zoom_depth && i < g->groups.len; i++) {
        if (call_tree_key(g->nodes, g->groups.items[i].node) == g->params.zoom[depth]) {
            vec_push(&g->kept, i);
            return true;
        }
    }
    g->params.zoom_depth = MIN(g->params.zoom_depth, depth);
    return false;
}

static void choose_groups(struct grower *g, const struct bud *bud)
{
    const struct tree_params *params = &g->params;
    g->kept.len = 0;
    if (follow_zoom(g, bud->depth))
        return;
    if (bud->depth == params->zoom_depth && params->least_share > 0) {
        const double least =
            (double)branch_width(branch_at(g->tree, bud->branch)) * params->least_share;
        g->tree->least = (int64_t)fmax(fmin(least, 0x1p62), 1);
    }
    if (params->max_depth && bud->depth - params->zoom_depth >= params->max_depth)
        return;
    for (uint32_t i = 0; i < g->groups.len; i++)
        if (group_width(&g->groups.items[i]) >= g->tree->least)
            vec_push(&g->kept, i);
    vec_sort(&g->kept, compare_groups, g);
}

static void add_branch(struct grower *g, const struct bud *bud, const struct group *group)
{
    *vec_extend(&g->tree->branches, 1) =
        (struct branch){bud->branch, group->node, .cost.cum = group->weight,
                        .cum_loss = group->loss, .inlined = group->inlined};
}

static void add_children(struct grower *g, const struct bud *bud)
{
    const uint32_t first = (uint32_t)g->tree->branches.len;
    uint32_t place = bud->walkers.first;
    const uint32_t count = (uint32_t)g->kept.len;
    struct bud *buds = vec_extend(&g->buds, count);
    for (uint32_t i = 0; i < count; i++) {
        struct group *group = &g->groups.items[g->kept.items[i]];
        /* The last bud is grown first, and a visit must start with the widest. */
        buds[g->visit ? count - 1 - i : i] =
            (struct bud){first + i, bud->depth + 1, {place, group->size}, first + count};
        add_branch(g, bud, group);
        group->place = place;
        place += group->size;
    }
    if (g->kept.len < g->groups.len) {
        struct group rest = {.node = PRUNED_NODES};
        vec_for_each (group, &g->groups) {
            if (group->place == NO_INDEX) {
                weight_add(&rest.weight, group->weight);
                rest.loss += group->loss;
            }
        }
        add_branch(g, bud, &rest);
        g->tree->pruned = true;
    }
    branch_at(g->tree, bud->branch)->children =
        (struct span){first, (uint32_t)g->tree->branches.len - first};
}

static void partition_walkers(const struct grower *g, const struct bud *bud)
{
    const struct walker *from = g->walkers[bud->depth % 2];
    struct walker *to = g->walkers[(bud->depth + 1) % 2];
    for (uint32_t i = bud->walkers.first; i < bud->walkers.first + bud->walkers.count; i++) {
        const uint32_t group = g->walker_groups[i];
        if (group != NO_INDEX && g->groups.items[group].place != NO_INDEX)
            to[g->groups.items[group].place++] = from[i];
        else if (group != NO_INDEX && g->tree->leaves)
            g->tree->leaves[from[i].sample] = (uint32_t)g->tree->branches.len - 1;
    }
}

static void grow(struct call_tree *tree, struct nodes *nodes, struct tree_params params,
                 branch_visitor *visit, void *context)
{
    const struct profile *profile = &nodes->view->profile;
    const size_t count = profile->samples.len;
    *tree = (struct call_tree){.all = {NO_INDEX, PRUNED_NODES},
                               .least = params.least_width,
                               .leaves = params.with_leaves ? new_index_map(count) : NULL};
    AUTO_FREE struct walker *walkers = mem_alloc(count, 2 * sizeof *walkers);
    AUTO_FREE uint32_t *walker_groups = mem_alloc(count, sizeof *walker_groups);
    AUTO_FREE uint32_t *node_groups = new_index_map(nodes->list.len);
    struct grower g = {tree,
                       nodes,
                       profile,
                       params,
                       .walkers = {walkers, walkers + count},
                       .walker_groups = walker_groups,
                       .node_groups = node_groups,
                       .visit = visit,
                       .context = context,
                       .workers = parallel_workers_for(count, SAMPLES_PER_WORKER)};
    place_walkers(&g);
    enum { BUDS_PER_CHECK = 1024 };
    for (size_t grown = 0; g.buds.len && (grown % BUDS_PER_CHECK || !task_cancelled()); grown++) {
        const struct bud bud = g.buds.items[--g.buds.len];
        if (visit)
            tree->branches.len = bud.siblings_end;
        form_groups(&g, &bud);
        if (visit && bud.depth)
            visit(context, branch_at(tree, bud.branch), bud.depth - 1);
        choose_groups(&g, &bud);
        add_children(&g, &bud);
        if (g.kept.len || tree->leaves)
            partition_walkers(&g, &bud);
    }
    vec_deinit(&g.groups);
    vec_deinit(&g.kept);
    vec_deinit(&g.buds);
}

void call_tree_init(struct call_tree *tree, struct nodes *nodes, struct tree_params params)
{
    grow(tree, nodes, params, NULL, NULL);
}

struct branch call_tree_visit(struct nodes *nodes, struct tree_params params, branch_visitor *visit,
                              void *context)
{
    AUTO_CALL_TREE struct call_tree tree;
    grow(&tree, nodes, params, visit, context);
    return tree.all;
}

void call_tree_deinit(struct call_tree *tree)
{
    vec_deinit(&tree->branches);
    free(tree->leaves);
}

/* Merges a branch and its later siblings, which are narrower, into one. */
static void prune_from(struct call_tree *tree, struct branch *first)
{
    struct span *siblings = &branch_at(tree, first->parent)->children;
    struct branch rest = {first->parent, .node = PRUNED_NODES};
    span_for_each (branch, &tree->branches, *siblings) {
        if (branch >= first) {
            weight_add(&rest.cost.cum, branch->cost.cum);
            rest.cum_loss += branch->cum_loss;
        }
    }
    siblings->count = (uint32_t)(first - tree->branches.items) - siblings->first + 1;
    *first = rest;
    tree->pruned = true;
}

size_t call_tree_coarsen(struct call_tree *tree)
{
    int64_t narrowest = INT64_MAX;
    for (AUTO_TREE_WALK struct tree_walk walk = {.tree = tree}; tree_walk_next(&walk);)
        if (walk.branch->node != PRUNED_NODES)
            narrowest = MIN(narrowest, branch_width(walk.branch));
    tree->least = MAX(add_clamped(tree->least, tree->least), add_clamped(narrowest, 1));
    size_t count = 0;
    for (AUTO_TREE_WALK struct tree_walk walk = {.tree = tree}; tree_walk_next(&walk); count++)
        if (walk.branch->node != PRUNED_NODES &&
            (branch_width(walk.branch) < tree->least || tree->least == INT64_MAX))
            prune_from(tree, &tree->branches.items[walk.branch - tree->branches.items]);
    return count;
}

bool tree_walk_next(struct tree_walk *walk)
{
    const struct call_tree *tree = walk->tree;
    const struct branch *at = walk->branch ? walk->branch : &tree->all;
    if (at->children.count) {
        vec_push(&walk->parent_offsets, walk->offset);
        walk->branch = &tree->branches.items[at->children.first];
    } else {
        for (; at != &tree->all && branch_is_last(tree, at); at = branch_parent(tree, at))
            walk->offset = walk->parent_offsets.items[--walk->parent_offsets.len];
        if (at == &tree->all)
            return false;
        walk->offset += branch_width(at);
        walk->branch = at + 1;
    }
    walk->depth = (uint32_t)walk->parent_offsets.len - 1;
    return true;
}

void tree_walk_deinit(struct tree_walk *walk)
{
    vec_deinit(&walk->parent_offsets);
}
