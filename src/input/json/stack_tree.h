/*
 * Stacks that share their callers, which is how most JSON formats have them. A sample costs the
 * same at any depth, and each stack is written out once, after their size in all has been checked.
 */
#pragma once

#include "profile/builder.h"

struct stack_branch {
    uint32_t parent;   /* an earlier branch, or NO_INDEX */
    uint32_t location; /* or NO_INDEX for one that is no frame, such as a root */
    uint32_t sample;   /* in the profile, or NO_INDEX until it has values */
};

/* A stack that the text listed in full. Its branch is a child of a root, and no frame itself. */
struct whole_stack {
    uint32_t branch, root;
    struct span frames; /* from the leaf */
};

struct stack_tree {
    struct builder *builder;
    VEC(struct stack_branch) branches;
    struct table children;
    VEC(struct whole_stack) wholes;
    struct table whole_table;
    index_vec whole_frames;
};

void stack_tree_deinit(struct stack_tree *tree);

/* A new branch, which stack_tree_child() will not find. */
static inline uint32_t stack_tree_grow(struct stack_tree *tree, uint32_t parent, uint32_t location)
{
    vec_push(&tree->branches, (struct stack_branch){parent, location, NO_INDEX});
    return (uint32_t)tree->branches.len - 1;
}

/* The branch of this parent and location, which is made on first use. */
static inline uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t location)
{
    const uint32_t hash = hash_int(key_of_pair(parent, location));
    const uint32_t found = table_find(&tree->children, hash, at,
                                      tree->branches.items[at].parent == parent &&
                                          tree->branches.items[at].location == location);
    return likely(found != NO_INDEX)
               ? found
               : table_add(&tree->children, hash, stack_tree_grow(tree, parent, location));
}

/*
 * The branch of a whole stack under `root`, which is made on first use. That takes one look-up,
 * where stack_tree_child() would take one for each frame. It can have no children, and the
 * caller keeps it within MAX_STACK_DEPTH.
 */
uint32_t stack_tree_whole(struct stack_tree *tree, uint32_t root, const uint32_t *stack,
                          size_t depth);

/* Starts to fetch what stack_tree_whole() will read first. */
static ALWAYS_INLINE void stack_tree_prefetch_whole(const struct stack_tree *tree, uint32_t root,
                                                    const uint32_t *stack, size_t depth)
{
    table_prefetch(&tree->whole_table, sample_hash(stack, depth, root));
}

/* Adds values to the stack that ends in `branch`, whose labels are the same every time. */
static inline uint32_t stack_tree_add(struct stack_tree *tree, uint32_t branch, uint32_t labels,
                                      const int64_t *values, size_t width)
{
    uint32_t *sample = &tree->branches.items[branch].sample;
    if (likely(*sample != NO_INDEX)) {
        builder_add_to_sample(tree->builder, *sample, values, width);
    } else {
        *sample = (uint32_t)tree->builder->profile.samples.len;
        builder_append_sample(tree->builder, NULL, 0, labels, values);
    }
    return *sample;
}

/* The same for values that built up over a stretch of time. */
static inline void stack_tree_add_timed(struct stack_tree *tree, uint32_t branch, uint32_t labels,
                                        const int64_t *values, size_t width, int64_t start,
                                        int64_t length)
{
    const uint32_t sample = stack_tree_add(tree, branch, labels, values, width);
    if (tree->builder->keeps_times)
        builder_event(tree->builder, sample, values, start, length);
}

/* Gives the samples their stacks. */
MUST_CHECK bool stack_tree_finish(struct stack_tree *tree, struct error *err);
