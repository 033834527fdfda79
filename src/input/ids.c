#include "input/ids.h"

void id_space_deinit(struct id_space *space)
{
    vec_deinit(&space->references);
    vec_deinit(&space->dense);
    key_set_deinit(&space->large_ids);
    key_set_deinit(&space->sparse);
}

void id_declare_shuffled(struct id_space *space, uint64_t id)
{
    space->shuffled = true;
    while (space->references.len < space->count)
        vec_push(&space->references, (uint32_t)space->references.len);
    vec_push(&space->references, id_reference(space, id));
}

uintmax_t id_of_reference(const struct id_space *space, uint32_t reference)
{
    if (reference < FIRST_LARGE_REFERENCE || reference == NO_INDEX)
        return (uint32_t)(reference + 1);
    return space->large_ids.keys.items[reference - FIRST_LARGE_REFERENCE];
}

bool id_space_seal(struct id_space *space, struct error *err)
{
    if (!space->shuffled)
        return true;
    uint32_t highest = 0;
    vec_for_each (reference, &space->references)
        highest = MAX(highest, *reference);
    if (highest == NO_INDEX)
        return fail(err, "a %s has the reserved id 0", space->kind);
    if (highest / 8 <= space->count) {
        space->dense.len = space->dense.cap = (size_t)highest + 1;
        space->dense.items = new_index_map(space->dense.len);
    }
    for (uint32_t index = 0; index < space->count; index++) {
        const uint32_t reference = space->references.items[index];
        if (id_resolve(space, reference) != NO_INDEX)
            return fail(err, "two %ss have the id %ju", space->kind,
                        id_of_reference(space, reference));
        if (space->dense.len)
            space->dense.items[reference] = index;
        else
            key_set_add(&space->sparse, reference);
    }
    return true;
}
