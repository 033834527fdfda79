/* The call tree: a branch for each distinct path from a root. A parent precedes its children. */
#pragma once

#include "query/nodes.h"

struct branch {
    uint32_t parent; /* NO_INDEX for a root */
    uint32_t node;
    struct cost cost;
    bool inlined; /* in every sample */
};

struct call_tree {
    VEC(struct branch) branches;
    uint32_t *leaves; /* for each sample, the branch at which it ends, or NO_INDEX */
};

void call_tree_init(struct call_tree *tree, const struct nodes *nodes);
/* Accepts all zeros. */
void call_tree_deinit(struct call_tree *tree);
