#include "input/trace/step_list.h"

/* Chunks start small, since a trace may have thousands of idle threads. */
enum { SLAB_SIZE = 2 << 20, FIRST_CHUNK_STEPS = 4, MAX_CHUNK_STEPS = 1024 };

void slabs_deinit(struct slabs *slabs)
{
    vec_for_each (slab, &slabs->all)
        free(*slab);
    vec_deinit(&slabs->all);
}

static void *slabs_take(struct slabs *slabs, size_t size)
{
    if (size > slabs->room) {
        if (slabs->used++ == slabs->all.len)
            vec_push(&slabs->all, mem_alloc(SLAB_SIZE, 1));
        slabs->room = SLAB_SIZE;
    }
    char *taken = slabs->all.items[slabs->used - 1] + (SLAB_SIZE - slabs->room);
    slabs->room -= size;
    return taken;
}

void step_list_grow(struct step_list *list, struct slabs *slabs)
{
    const size_t count = list->last
                             ? MIN(2 * (size_t)(list->limit - list->last->steps), MAX_CHUNK_STEPS)
                             : FIRST_CHUNK_STEPS;
    struct chunk *chunk = slabs_take(slabs, sizeof *chunk + count * sizeof *chunk->steps);
    if (list->last)
        *list->last = (struct chunk){chunk, list->next};
    *list = (struct step_list){chunk->steps, chunk->steps + count,
                               list->first ? list->first : chunk, chunk};
}

const struct chunk *step_list_finish(struct step_list *list)
{
    if (list->last)
        *list->last = (struct chunk){NULL, list->next};
    return list->first;
}
