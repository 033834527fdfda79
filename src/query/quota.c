#include "query/quota.h"

/* A class is a floating-point number: the highest bits of a width, and how far they are shifted. */
static unsigned class_of(int64_t width)
{
    const int shift = MAX(63 - __builtin_clzll((uint64_t)width | 1) - WIDTH_BITS, 0);
    return ((unsigned)shift << WIDTH_BITS) + (unsigned)(width >> shift);
}

static int64_t narrowest_of(unsigned class)
{
    const unsigned shift = MAX(class >> WIDTH_BITS, 1) - 1;
    return (int64_t)MIN((uint64_t)(class - (shift << WIDTH_BITS)) << shift, INT64_MAX);
}

void quota_add(struct quota *quota, int64_t width, int64_t count)
{
    const unsigned class = class_of(width);
    if (class >= quota->lowest) {
        quota->counts[class] += count;
        quota->count += count;
    }
}

/* A branch for the rest is needed from the width at which the last child goes, to the parent's. */
void quota_count_children(struct quota *quota, struct call_tree *tree, const struct branch *parent)
{
    int64_t narrowest = branch_width(parent);
    span_for_each (child, &tree->branches, parent->children) {
        narrowest = child->node == PRUNED_NODES ? -1 : branch_width(child);
        if (narrowest >= 0)
            quota_add(quota, narrowest, 1);
    }
    quota_add(quota, branch_width(parent), 1);
    if (narrowest >= 0)
        quota_add(quota, narrowest, -1);
    while (quota->count > quota->most)
        quota->count -= quota->counts[quota->lowest++];
    tree->least = MAX(tree->least, narrowest_of(quota->lowest));
}
