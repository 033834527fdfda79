/*
 * The call tree: a branch for each distinct path from a root. A parent precedes its children, and
 * siblings are adjacent, the widest first. Only as much of it is built as the caller will show.
 */
#pragma once

#include "query/nodes.h"

/* The node of a branch that stands for those of its siblings that were pruned. It comes last. */
#define PRUNED_NODES NO_INDEX

struct branch {
    uint32_t parent; /* NO_INDEX for a root */
    uint32_t node;
    struct span children;
    struct cost cost;
    int64_t flat_loss, cum_loss; /* the magnitude of the negative samples: a diff's old side */
    bool inlined;                /* in every sample */
};

/* All zeros asks for the whole tree. */
struct tree_params {
    bool inverted; /* follow each stack from callee to caller */
    /* If set, has a flag for each node: a stack starts at its outermost flagged one, or is left
     * out. */
    const bool *pivots;
    double least_share;  /* prune the branches that are narrower than this share of the whole */
    int64_t least_width; /* or else than this */
    uint32_t max_depth;  /* and those that are deeper than this, unless it is 0 */
    /* And, unless this is 0, the narrowest of the others until no more than so many are left. */
    size_t max_branches;
    /* A path of call_tree_key()s. Only it is followed, and its end counts as the whole. */
    const uint32_t *zoom;
    uint32_t zoom_depth;
    bool with_leaves;
};

struct call_tree {
    struct branch all; /* its children are the roots, and its flat is that of the empty stacks */
    VEC(struct branch) branches;
    uint32_t *leaves; /* for each sample, the branch at which it ends or is pruned, or NO_INDEX */
    int64_t least;    /* the width under which branches were pruned */
    bool pruned;
};

#define AUTO_CALL_TREE CLEANUP(call_tree_deinit)

void call_tree_init(struct call_tree *tree, struct nodes *nodes, struct tree_params params);
/* Accepts all zeros. */
void call_tree_deinit(struct call_tree *tree);

/* A parent is always visited before its children. */
enum visit_order {
    VISIT_WIDEST_FIRST,    /* the reading order */
    VISIT_NARROWEST_FIRST, /* that in which call_tree_init() gives branches their children */
    VISIT_ANY,             /* the fastest, on all cores at once */
};

struct visit {
    const struct branch *branch; /* of its links, only the count of its children is for use */
    uint32_t depth;              /* 0 for a root */
    unsigned worker;
};

typedef void branch_visitor(void *context, struct visit visit);

/*
 * Calls `visit` for each branch of the whole tree without keeping it, so memory follows its depth
 * and not its size. Returns the branch that stands for all of it.
 */
struct branch call_tree_visit(struct nodes *nodes, bool inverted, enum visit_order order,
                              branch_visitor *visit, void *context);

/*
 * Prunes under `least`, which has been raised. What goes stays in `branches`, out of a walk's
 * reach. Returns how many branches are left.
 */
size_t call_tree_prune(struct call_tree *tree);
/* The same at twice the width, or more if that would change nothing. */
size_t call_tree_coarsen(struct call_tree *tree);
/* The same as far as `max_branches` of struct tree_params would. */
void call_tree_limit(struct call_tree *tree, size_t max_branches);

/* A short name for a node that, unlike its index, does not change with the filters. */
uint32_t call_tree_key(struct nodes *nodes, uint32_t node);
/* A hash that is the same on every run. */
uint32_t stable_hash(struct str text);

/* The magnitude of the positive samples: a diff's new side. */
static inline int64_t branch_gain(const struct branch *branch)
{
    return branch->cost.cum.sum + branch->cum_loss;
}

/* The room that a branch takes in a picture. Both sides of a diff count, so nothing cancels out. */
static inline int64_t branch_width(const struct branch *branch)
{
    return branch_gain(branch) + branch->cum_loss;
}

/* A walk in reading order: a branch, then its children. Zeros but for `tree` starts one. */
struct tree_walk {
    const struct call_tree *tree;
    const struct branch *branch;
    uint32_t depth; /* 0 for a root */
    int64_t offset; /* the width of all that lies to the branch's left */
    VEC(int64_t) parent_offsets;
};

#define AUTO_TREE_WALK CLEANUP(tree_walk_deinit)

/* Moves to the next branch. False after the last. */
bool tree_walk_next(struct tree_walk *walk);
void tree_walk_deinit(struct tree_walk *walk);

/* NO_INDEX gives `all`. */
static inline struct branch *call_tree_branch(struct call_tree *tree, uint32_t index)
{
    return index == NO_INDEX ? &tree->all : &tree->branches.items[index];
}

static inline const struct branch *branch_parent(const struct call_tree *tree,
                                                 const struct branch *branch)
{
    return branch->parent == NO_INDEX ? &tree->all : &tree->branches.items[branch->parent];
}

static inline bool branch_is_last(const struct call_tree *tree, const struct branch *branch)
{
    const struct span siblings = branch_parent(tree, branch)->children;
    return branch == &tree->branches.items[siblings.first + siblings.count - 1];
}
