#include "input/json/stack_tree.h"

#include "input/format.h"

void stack_tree_deinit(struct stack_tree *tree)
{
    vec_deinit(&tree->branches);
    table_deinit(&tree->children);
}

/*
 * Walks up only as far as a branch that an earlier stack went through, and copies the rest from
 * that one. `stacks` has each branch's depth and, once it is written, its place.
 */
static void write_stack(const struct stack_tree *tree, struct span *stacks, uint32_t branch)
{
    index_vec *frames = &tree->builder->profile.frames;
    for (; branch != NO_INDEX && stacks[branch].first == NO_INDEX;
         branch = tree->branches.items[branch].parent) {
        stacks[branch].first = (uint32_t)frames->len;
        if (tree->branches.items[branch].location != NO_INDEX)
            frames->items[frames->len++] = tree->branches.items[branch].location;
    }
    if (branch == NO_INDEX)
        return;
    memcpy(frames->items + frames->len, frames->items + stacks[branch].first,
           stacks[branch].count * sizeof *frames->items);
    frames->len += stacks[branch].count;
}

bool stack_tree_finish(struct stack_tree *tree, struct error *err)
{
    struct profile *p = &tree->builder->profile;
    AUTO_FREE struct span *stacks = mem_alloc(tree->branches.len, sizeof *stacks);
    AUTO_FREE uint32_t *branch_of = mem_alloc(p->samples.len, sizeof *branch_of);
    uint64_t frames = 0;
    for (uint32_t i = 0; i < tree->branches.len; i++) {
        const struct stack_branch *branch = &tree->branches.items[i];
        const uint32_t above = branch->parent == NO_INDEX ? 0 : stacks[branch->parent].count;
        stacks[i] = (struct span){NO_INDEX, above + (branch->location != NO_INDEX)};
        if (branch->sample == NO_INDEX)
            continue;
        if (stacks[i].count > MAX_STACK_DEPTH)
            return fail(err, DEPTH_FAULT);
        branch_of[branch->sample] = i;
        frames += stacks[i].count;
    }
    if (frames > MAX_SHARED_FRAMES)
        return fail(err, SHARED_FRAMES_FAULT);
    vec_reserve(&p->frames, frames);
    for (size_t i = 0; i < p->samples.len; i++) {
        const uint32_t branch = branch_of[i];
        p->samples.items[i].stack = (struct span){(uint32_t)p->frames.len, stacks[branch].count};
        write_stack(tree, stacks, branch);
    }
    return true;
}
