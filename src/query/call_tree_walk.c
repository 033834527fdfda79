/* What is done with a call tree that has been built: walking it, and pruning it further. */
#include "query/call_tree.h"
#include "query/quota.h"

/* Merges a branch and its later siblings, which are narrower, into one. */
static void prune_from(struct call_tree *tree, struct branch *first)
{
    struct span *siblings = &call_tree_branch(tree, first->parent)->children;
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

size_t call_tree_prune(struct call_tree *tree)
{
    size_t count = 0;
    for (AUTO_TREE_WALK struct tree_walk walk = {.tree = tree}; tree_walk_next(&walk); count++)
        if (walk.branch->node != PRUNED_NODES &&
            (branch_width(walk.branch) < tree->least || tree->least == INT64_MAX))
            prune_from(tree, &tree->branches.items[walk.branch - tree->branches.items]);
    return count;
}

void call_tree_limit(struct call_tree *tree, size_t max_branches)
{
    struct quota quota = {(int64_t)max_branches};
    tree->least = 0;
    quota_count_children(&quota, tree, &tree->all);
    for (AUTO_TREE_WALK struct tree_walk walk = {.tree = tree}; tree_walk_next(&walk);)
        quota_count_children(&quota, tree, walk.branch);
    if (quota.lowest)
        call_tree_prune(tree);
}

size_t call_tree_coarsen(struct call_tree *tree)
{
    int64_t narrowest = INT64_MAX;
    for (AUTO_TREE_WALK struct tree_walk walk = {.tree = tree}; tree_walk_next(&walk);)
        if (walk.branch->node != PRUNED_NODES)
            narrowest = MIN(narrowest, branch_width(walk.branch));
    tree->least = MAX(add_clamped(tree->least, tree->least), add_clamped(narrowest, 1));
    return call_tree_prune(tree);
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
