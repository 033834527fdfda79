#include "query/call_tree.h"

void call_tree_init(struct call_tree *tree, const struct nodes *nodes)
{
    const struct view *view = nodes->view;
    *tree = (struct call_tree){.leaves = new_index_map(view->profile.samples.len)};
    CLEANUP(key_set_deinit) struct key_set paths = {0};
    AUTO_VEC index_vec stack = {0};
    for (size_t sample = 0; sample < view->profile.samples.len; sample++) {
        const struct weight weight = sample_weight(view, sample);
        if (!weight.sum && !weight.count)
            continue;
        stack_expand(&nodes->map, &view->profile, sample, &stack);
        uint32_t at = NO_INDEX;
        for (size_t i = stack.len; i-- > 0;) {
            const uint32_t parent = at, node = entry_id(stack.items[i]);
            at = key_set_add(&paths, key_of_pair(parent, node));
            if (at == tree->branches.len)
                vec_push(&tree->branches, (struct branch){parent, node, .inlined = true});
            weight_add(&tree->branches.items[at].cost.cum, weight);
            tree->branches.items[at].inlined &= (stack.items[i] & ENTRY_INLINED) != 0;
        }
        if (at != NO_INDEX)
            weight_add(&tree->branches.items[at].cost.flat, weight);
        tree->leaves[sample] = at;
    }
}

void call_tree_deinit(struct call_tree *tree)
{
    vec_deinit(&tree->branches);
    free(tree->leaves);
}
