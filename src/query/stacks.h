/*
 * A table from each location to the ids that it stands for, the innermost first. Filters and
 * granularity all end up here, so a pass over the samples is nothing but array look-ups.
 */
#pragma once

#include "query/view.h"
#include "util/os/parallel.h"

/* An entry is an id and these flags. */
enum {
    ENTRY_INLINED = 1, /* into the next entry */
    ENTRY_MARKED = 2,  /* free for a pass to use */
    ENTRY_FLAG_BITS = 2,
};

static inline uint32_t entry_of(uint32_t id, uint32_t flags)
{
    return id << ENTRY_FLAG_BITS | flags;
}

static inline uint32_t entry_id(uint32_t entry)
{
    return entry >> ENTRY_FLAG_BITS;
}

enum { ENTRIES_IN_PLACE = 3 };

struct location_entries {
    uint32_t entries[ENTRIES_IN_PLACE]; /* if there are more, [0] is their place in `overflow` */
    uint32_t count;
};

struct stack_map {
    VEC(struct location_entries) locations;
    index_vec overflow;
};

#define AUTO_STACK_MAP CLEANUP(stack_map_deinit)

void stack_map_deinit(struct stack_map *map);

/* Gives the next location these entries. */
static inline void stack_map_add(struct stack_map *map, const index_vec *entries)
{
    struct location_entries added = {.count = (uint32_t)entries->len};
    if (unlikely(entries->len > ENTRIES_IN_PLACE)) {
        added.entries[0] = (uint32_t)map->overflow.len;
        vec_append(&map->overflow, entries->items, entries->len);
    } else {
        for (size_t i = 0; i < entries->len; i++)
            added.entries[i] = entries->items[i];
    }
    vec_push(&map->locations, added);
}

static inline const uint32_t *stack_map_entries(const struct stack_map *map,
                                                const struct location_entries *location)
{
    return location->count > ENTRIES_IN_PLACE ? map->overflow.items + location->entries[0]
                                              : location->entries;
}

/*
 * The hot loops take this many items at a time, and start all their loads before any store. That
 * doubles their speed where loads may not overtake stores, as in many containers.
 */
enum { LANES = 4 };
#define for_each_lane(lane) _Pragma("GCC unroll 4") for (size_t lane = 0; lane < LANES; lane++)

/*
 * For stack_expand_frames(): replaces the location that was just copied to `next` with its entries,
 * and returns their end.
 */
uint32_t *stack_append_overflow(const struct stack_map *map, const uint32_t *next, index_vec *stack,
                                size_t room);

/*
 * Replaces the contents of `stack` with the entries of some frames, the leaf first, and leaves room
 * for LANES more. Inlining is too random to predict, so each location is copied whole and the
 * position then moves by its count.
 */
static ALWAYS_INLINE void stack_expand_frames(const struct stack_map *map, const uint32_t *frames,
                                              size_t depth, index_vec *stack)
{
    const struct location_entries *locations = map->locations.items;
    const size_t room = depth * ENTRIES_IN_PLACE + 2 * LANES;
    stack->len = 0;
    vec_reserve(stack, room);
    uint32_t *next = stack->items;
    for (size_t i = 0; i < depth; i += LANES) {
        struct location_entries loaded[LANES];
        size_t counts[LANES];
        for_each_lane (lane) {
            const struct location_entries *location = &locations[frames[MIN(i + lane, depth - 1)]];
            loaded[lane] = *location;
            counts[lane] = location->count & -(uint32_t)(i + lane < depth);
        }
        for_each_lane (lane) {
            memcpy(next, &loaded[lane], sizeof loaded[lane]);
            if (unlikely(counts[lane] > ENTRIES_IN_PLACE))
                next = stack_append_overflow(map, next, stack, room);
            else
                next += counts[lane];
        }
    }
    stack->len = (size_t)(next - stack->items);
}

/* The same for a sample's whole stack. */
static ALWAYS_INLINE void stack_expand(const struct stack_map *map, const struct profile *profile,
                                       size_t sample, index_vec *stack)
{
    const struct span span = profile->samples.items[sample].stack;
    stack_expand_frames(map, profile->frames.items + span.first, span.count, stack);
}

/*
 * Calls `body` on ranges of the view's samples, on as many cores as they deserve. Once the task is
 * cancelled, the remaining samples are left out.
 */
void stack_pass(const struct view *view, parallel_body *body, void *context);
unsigned stack_pass_workers(const struct view *view);

struct cost {
    struct weight flat; /* of the samples whose leaf this is */
    struct weight cum;  /* of the samples that hold it, each counted once */
};

/* The cost of each of the ids below `id_count`, in an array that the caller frees. */
struct cost *stack_costs(const struct view *view, const struct stack_map *map, size_t id_count);
