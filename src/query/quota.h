/*
 * Finds, while a call tree grows, the least width at which it has few enough branches.
 * Widths are counted in classes that are about a tenth apart, and that width rises class by class.
 */
#pragma once

#include "query/call_tree.h"

enum { WIDTH_BITS = 3, WIDTH_CLASSES = 64 << WIDTH_BITS };

/* Set `most`, and leave the rest zero. */
struct quota {
    int64_t most;
    int64_t count;   /* of the branches that are left */
    unsigned lowest; /* the class under which they are pruned */
    int64_t counts[WIDTH_CLASSES];
};

/* Counts `count` more branches of that width, which may be a negative number. */
void quota_add(struct quota *quota, int64_t width, int64_t count);
/* Counts a branch's children, and raises the tree's `least` as far as those so far require. */
void quota_count_children(struct quota *quota, struct call_tree *tree, const struct branch *parent);
