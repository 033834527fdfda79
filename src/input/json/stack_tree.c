#include "input/json/stack_tree.h"

#include "input/format.h"

void stack_tree_deinit(struct stack_tree *tree)
{
    vec_deinit(&tree->branches);
    table_deinit(&tree->children);
    vec_deinit(&tree->wholes);
    table_deinit(&tree->whole_table);
    vec_deinit(&tree->whole_frames);
}

static bool is_whole_stack(const struct stack_tree *tree, const struct whole_stack *whole,
                           uint32_t root, const uint32_t *stack, size_t depth)
{
    return whole->root == root && whole->frames.count == depth &&
           !memcmp(tree->whole_frames.items + whole->frames.first, stack, depth * sizeof *stack);
}

uint32_t stack_tree_whole(struct stack_tree *tree, uint32_t root, const uint32_t *stack,
                          size_t depth)
{
    if (!depth)
        return root;
    const uint32_t hash = sample_hash(stack, depth, root);
    const uint32_t found =
        table_find(&tree->whole_table, hash, at,
                   is_whole_stack(tree, &tree->wholes.items[at], root, stack, depth));
    if (found != NO_INDEX)
        return tree->wholes.items[found].branch;
    if (tree->whole_frames.len + depth > MAX_SHARED_FRAMES) {
        tree->builder->fault = SHARED_FRAMES_FAULT;
        return root;
    }
    table_add(&tree->whole_table, hash, tree->wholes.len);
    vec_push(&tree->wholes,
             (struct whole_stack){stack_tree_grow(tree, root, NO_INDEX),
                                  root,
                                  {(uint32_t)tree->whole_frames.len, (uint32_t)depth}});
    vec_append(&tree->whole_frames, stack, depth);
    return vec_last(&tree->wholes).branch;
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
    uint64_t frames = tree->whole_frames.len;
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
    /* The whole stacks stay where they are, and the others are written after them. */
    vec_deinit(&p->frames);
    p->frames = tree->whole_frames;
    tree->whole_frames = (index_vec){0};
    vec_reserve(&p->frames, frames - p->frames.len);
    for (size_t i = 0; i < p->samples.len; i++) {
        const uint32_t branch = branch_of[i];
        p->samples.items[i].stack = (struct span){(uint32_t)p->frames.len, stacks[branch].count};
        write_stack(tree, stacks, branch);
    }
    vec_for_each (whole, &tree->wholes) {
        const uint32_t sample = tree->branches.items[whole->branch].sample;
        if (sample != NO_INDEX)
            p->samples.items[sample].stack = whole->frames;
    }
    return true;
}
