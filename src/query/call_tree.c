/*
 * The tree is built as a radix sort would be: the samples under a branch each take one step along
 * their stacks, and are then partitioned by the node that they reached. No path is hashed, and the
 * frames below a pruned branch, which are most of a large profile, are never read.
 */
#include "query/call_tree.h"

#include <math.h>

#include "query/quota.h"
#include "query/walkers.h"
#include "util/task.h"

/* A branch whose children are yet to be found. */
struct bud {
    uint32_t branch, depth;
    struct crowd crowd;
    uint32_t siblings_end; /* in `branches`; all after that lies below its earlier siblings */
};

/* A bud that is left for any thread to grow. */
struct cutting {
    struct branch branch;
    struct bud bud;
};

struct grower {
    struct call_tree *tree;
    struct nodes *nodes;
    struct tree_params params;
    struct splitter splitter;
    index_vec kept; /* of the splitter's groups */
    VEC(struct bud) buds;
    struct quota *quota; /* or NULL */

    /* If there is a visitor, a branch is dropped once all below it has been visited. */
    branch_visitor *visit;
    void *context;
    enum visit_order order;
    unsigned worker;
    uint32_t cutting_size; /* a bud that has fewer samples than this becomes a cutting */
    VEC(struct cutting) cuttings;
};

static void grower_deinit(struct grower *g)
{
    splitter_deinit(&g->splitter);
    vec_deinit(&g->kept);
    vec_deinit(&g->buds);
    vec_deinit(&g->cuttings);
}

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

static int compare_groups(const void *left, const void *right, void *context)
{
    const struct grower *g = context;
    const struct group *a = &g->splitter.groups.items[*(const uint32_t *)left];
    const struct group *b = &g->splitter.groups.items[*(const uint32_t *)right];
    if (group_width(a) != group_width(b))
        return COMPARE(group_width(b), group_width(a));
    const int by_label = nodes_compare(g->nodes, a->node, b->node);
    return by_label ? by_label : COMPARE(a->node, b->node);
}

/* Keeps only the group that the zoom goes through. If there is none, the zoom ends here. */
static bool follow_zoom(struct grower *g, uint32_t depth)
{
    for (uint32_t i = 0; depth < g->params.zoom_depth && i < g->splitter.groups.len; i++) {
        if (call_tree_key(g->nodes, g->splitter.groups.items[i].node) == g->params.zoom[depth]) {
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
            (double)branch_width(call_tree_branch(g->tree, bud->branch)) * params->least_share;
        g->tree->least = (int64_t)fmax(fmin(least, 0x1p62), 1);
    }
    if (params->max_depth && bud->depth - params->zoom_depth >= params->max_depth)
        return;
    for (uint32_t i = 0; i < g->splitter.groups.len; i++)
        if (group_width(&g->splitter.groups.items[i]) >= g->tree->least)
            vec_push(&g->kept, i);
    if (g->order != VISIT_ANY)
        vec_sort(&g->kept, compare_groups, g);
}

static void add_branch(struct grower *g, const struct bud *bud, const struct group *group)
{
    *vec_extend(&g->tree->branches, 1) =
        (struct branch){bud->branch, group->node, .cost.cum = group->weight,
                        .cum_loss = group->loss, .inlined = group->inlined};
}

/* Adds the branch for the groups that got no place, and returns its index. */
static uint32_t add_rest(struct grower *g, const struct bud *bud)
{
    struct group rest = {.node = PRUNED_NODES};
    vec_for_each (group, &g->splitter.groups) {
        if (group->place == NO_INDEX) {
            weight_add(&rest.weight, group->weight);
            rest.loss += group->loss;
        }
    }
    add_branch(g, bud, &rest);
    g->tree->pruned = true;
    return (uint32_t)g->tree->branches.len - 1;
}

static void add_children(struct grower *g, const struct bud *bud)
{
    struct group *const groups = g->splitter.groups.items;
    const uint32_t first = (uint32_t)g->tree->branches.len, count = (uint32_t)g->kept.len;
    /* Most calls have one callee, and then the crowd can stay where it is. */
    const bool stays = count == 1 && groups[g->kept.items[0]].size == bud->crowd.places.count;
    const uint32_t buffer = stays ? bud->crowd.buffer : !bud->crowd.buffer;
    uint32_t place = bud->crowd.places.first;
    struct bud *buds = vec_extend(&g->buds, count);
    for (uint32_t i = 0; i < count; i++) {
        struct group *group = &groups[g->kept.items[i]];
        /* The last bud is grown first. */
        buds[g->order == VISIT_WIDEST_FIRST ? count - 1 - i : i] =
            (struct bud){first + i, bud->depth + 1, {{place, group->size}, buffer}, first + count};
        add_branch(g, bud, group);
        group->place = place;
        place += group->size;
    }
    const uint32_t rest = count < g->splitter.groups.len ? add_rest(g, bud) : NO_INDEX;
    call_tree_branch(g->tree, bud->branch)->children =
        (struct span){first, (uint32_t)g->tree->branches.len - first};
    if (!stays && (count || g->tree->leaves))
        splitter_partition(&g->splitter, bud->crowd, rest);
}

static void show(const struct grower *g, const struct branch *branch, uint32_t depth)
{
    g->visit(g->context, (struct visit){branch, depth - 1, g->worker});
}

/*
 * Most branches of a large tree have one sample. The rest of its stack needs no groups, so this
 * moves the bud along it, to the last branch that the tree has room for.
 */
static void follow_lone_sample(struct grower *g, struct bud *bud)
{
    struct call_tree *tree = g->tree;
    struct walker *const kept = crowd_first(g->splitter.walkers, bud->crowd);
    struct walker walker = *kept;
    const uint32_t start = bud->depth, deepest = g->params.max_depth
                                                     ? g->params.zoom_depth + g->params.max_depth
                                                     : NO_INDEX;
    walker_prefetch(walker, g->nodes, g->params.inverted);
    struct branch *branch = &tree->branches.items[bud->branch];
    for (; walker.frames_left && bud->depth < deepest; bud->depth++) {
        branch->children = (struct span){(uint32_t)tree->branches.len, 1};
        if (g->visit) {
            show(g, branch, bud->depth);
        } else {
            vec_push(&tree->branches, *branch);
            branch = &vec_last(&tree->branches);
            branch->parent = bud->branch;
            bud->branch = branch->children.first;
        }
        const uint32_t entry = walker_step(&walker, g->nodes, g->params.inverted);
        branch->node = entry_id(entry);
        branch->inlined = entry & ENTRY_INLINED;
    }
    *kept = walker;
    if (g->quota)
        quota_add(g->quota, branch_width(branch), bud->depth - start);
}

static void grow_bud(struct grower *g, struct bud bud)
{
    struct call_tree *tree = g->tree;
    if (bud.crowd.places.count == 1 && bud.depth > g->params.zoom_depth)
        follow_lone_sample(g, &bud);
    splitter_form_groups(&g->splitter, bud.crowd, call_tree_branch(tree, bud.branch), bud.branch);
    choose_groups(g, &bud);
    add_children(g, &bud);
    if (g->quota && bud.depth >= g->params.zoom_depth)
        quota_count_children(g->quota, tree, call_tree_branch(tree, bud.branch));
    if (g->visit && bud.depth)
        show(g, &tree->branches.items[bud.branch], bud.depth);
}

static void grow(struct grower *g, struct bud first)
{
    enum { BUDS_PER_CHECK = 1024 };
    struct call_tree *tree = g->tree;
    grow_bud(g, first);
    for (size_t grown = 1; g->buds.len && (grown % BUDS_PER_CHECK || !task_cancelled()); grown++) {
        const struct bud bud = g->buds.items[--g->buds.len];
        const struct branch *branch = &tree->branches.items[bud.branch];
        if (g->visit)
            tree->branches.len = bud.siblings_end;
        if (bud.crowd.places.count < g->cutting_size && bud.crowd.places.count > 1)
            vec_push(&g->cuttings, (struct cutting){*branch, bud});
        else if (!g->quota || branch_width(branch) >= tree->least)
            grow_bud(g, bud);
    }
}

/* Every thread has a grower of its own, and a tree to hold the branches that it is among. */
struct nursery {
    const struct grower *top;
    struct plot {
        struct grower grower;
        struct call_tree tree;
    } __attribute__((aligned(64))) plots[MAX_WORKERS];
};

static void grow_cuttings(void *context, unsigned worker, size_t begin, size_t end)
{
    struct nursery *nursery = context;
    const struct grower *top = nursery->top;
    struct plot *plot = &nursery->plots[worker];
    if (!plot->grower.tree) {
        plot->grower = (struct grower){&plot->tree,  top->nodes, top->params, .visit = top->visit,
                                       top->context, top->order, worker};
        splitter_init(&plot->grower.splitter, top->splitter.walkers);
    }
    for (size_t i = begin; i < end && !task_cancelled(); i++) {
        const struct cutting *cutting = &top->cuttings.items[i];
        plot->tree.branches.len = 0;
        vec_push(&plot->tree.branches, cutting->branch);
        grow(&plot->grower, (struct bud){0, cutting->bud.depth, cutting->bud.crowd});
    }
}

static void share_cuttings(const struct grower *top)
{
    struct nursery nursery = {top};
    parallel_for(top->cuttings.len, 1, top->splitter.workers, grow_cuttings, &nursery);
    for (struct plot *plot = nursery.plots; plot < nursery.plots + MAX_WORKERS; plot++) {
        grower_deinit(&plot->grower);
        call_tree_deinit(&plot->tree);
    }
}

/* Takes a grower that has only been told what to do. */
static void grow_tree(struct grower *g)
{
    enum { CUTTINGS_PER_WORKER = 4 };
    const size_t samples = g->nodes->view->profile.samples.len;
    *g->tree = (struct call_tree){.all = {NO_INDEX, PRUNED_NODES},
                                  .least = g->params.least_width,
                                  .leaves = g->params.with_leaves ? new_index_map(samples) : NULL};
    AUTO_WALKERS struct walkers walkers;
    const struct crowd all = walkers_init(&walkers, g->nodes, &g->params, g->tree);
    splitter_init(&g->splitter, &walkers);
    if (g->order == VISIT_ANY && g->splitter.workers > 1)
        g->cutting_size = all.places.count / g->splitter.workers / CUTTINGS_PER_WORKER;
    grow(g, (struct bud){NO_INDEX, 0, all});
    if (g->cuttings.len)
        share_cuttings(g);
    grower_deinit(g);
}

void call_tree_init(struct call_tree *tree, struct nodes *nodes, struct tree_params params)
{
    struct quota quota = {(int64_t)params.max_branches};
    grow_tree(&(struct grower){tree, nodes, params, .quota = params.max_branches ? &quota : NULL,
                               .order = VISIT_NARROWEST_FIRST});
    if (quota.lowest)
        call_tree_prune(tree);
}

struct branch call_tree_visit(struct nodes *nodes, bool inverted, enum visit_order order,
                              branch_visitor *visit, void *context)
{
    AUTO_CALL_TREE struct call_tree tree;
    grow_tree(&(struct grower){&tree, nodes, {inverted}, .visit = visit, context, order});
    return tree.all;
}

void call_tree_deinit(struct call_tree *tree)
{
    vec_deinit(&tree->branches);
    free(tree->leaves);
}
