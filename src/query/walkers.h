/*
 * For call_tree.c: samples on their way along their stacks. Those under one branch are a crowd.
 * Each of them takes one step, and the crowd is then partitioned by the nodes that they reached.
 */
#pragma once

#include "query/call_tree.h"

struct walker {
    int64_t value;
    uint32_t sample;
    uint32_t frame, frames_left;
    uint32_t used; /* how many entries of that frame's location are behind it */
};

/* A crowd moves to the same places in the other buffer, so crowds can be split side by side. */
struct walkers {
    const struct nodes *nodes;
    bool inverted;
    struct walker *buffers[2];
    uint32_t *groups; /* by place in a buffer; NO_INDEX if the stack has ended */
    uint32_t *leaves; /* as in struct call_tree, or NULL */
};

struct crowd {
    struct span places;
    uint32_t buffer;
};

#define AUTO_WALKERS CLEANUP(walkers_deinit)

/* Puts the samples at their starts, and adds them to the tree's `all`. Returns their crowd. */
struct crowd walkers_init(struct walkers *walkers, const struct nodes *nodes,
                          const struct tree_params *params, struct call_tree *tree);
void walkers_deinit(struct walkers *walkers);

/* Returns the next entry of a stack that has not ended. */
static ALWAYS_INLINE uint32_t walker_step(struct walker *walker, const struct nodes *nodes,
                                          bool inverted)
{
    const struct location_entries *location =
        &nodes->map.locations.items[nodes->view->profile.frames.items[walker->frame]];
    const uint32_t entry = stack_map_entries(
        &nodes->map, location)[inverted ? walker->used : location->count - 1 - walker->used];
    const uint32_t spent = walker->used + 1 == location->count;
    walker->used = (walker->used + 1) & (spent - 1);
    walker->frame += inverted ? spent : -spent;
    walker->frames_left -= spent;
    return entry;
}

/* Starts to fetch the rest of a stack's locations, which its steps would wait for one by one. */
static inline void walker_prefetch(struct walker walker, const struct nodes *nodes, bool inverted)
{
    const uint32_t *frames = nodes->view->profile.frames.items;
    for (uint32_t i = 0; i < walker.frames_left; i++)
        prefetch(
            &nodes->map.locations.items[frames[inverted ? walker.frame + i : walker.frame - i]]);
}

static inline struct walker *crowd_first(const struct walkers *walkers, struct crowd crowd)
{
    return &walkers->buffers[crowd.buffer][crowd.places.first];
}

/* The walkers that reached one node, before it is known whether they deserve a branch. */
struct group {
    struct weight weight;
    int64_t loss;
    uint32_t node, size;
    uint32_t place; /* where its next walker goes, or NO_INDEX if they go no further */
    bool inlined;
};

static inline int64_t group_width(const struct group *group)
{
    return group->weight.sum + group->loss + group->loss;
}

/* What one thread needs to split crowds, one after another. */
struct splitter {
    const struct walkers *walkers;
    VEC(struct group) groups;
    uint32_t *node_groups; /* NO_INDEX between crowds */
    unsigned workers;
};

void splitter_init(struct splitter *splitter, const struct walkers *walkers);
/* Accepts all zeros. */
void splitter_deinit(struct splitter *splitter);

/* Steps a crowd, and sets `groups`. The stacks that end there are the flat of branch `index`. */
void splitter_form_groups(struct splitter *splitter, struct crowd crowd, struct branch *branch,
                          uint32_t index);
/* Moves each group that has a place to the other buffer. The others end at branch `rest`. */
void splitter_partition(const struct splitter *splitter, struct crowd crowd, uint32_t rest);
