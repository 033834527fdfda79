/*
 * A file's ids for its mappings, functions or locations. They may be any size, and used before
 * they are declared, so a reader stores 32-bit references and resolves them at the end. Most files
 * number their records 1, 2, 3..., and then each reference already is the record's index.
 */
#pragma once

#include "util/error.h"
#include "util/table.h"

#define FIRST_LARGE_REFERENCE (UINT32_C(1) << 31)

struct id_space {
    const char *kind; /* "location", for messages */
    bool allows_zero;
    size_t count;
    bool shuffled;
    index_vec references; /* of each record, once they are shuffled */
    struct key_set large_ids;
    /* After id_space_seal(), for shuffled ids: an array if they are dense, and otherwise a set. */
    index_vec dense;
    struct key_set sparse;
};

void id_space_deinit(struct id_space *space);

/* Id 0 becomes NO_INDEX or, where a record may have it, counts among the large ids. */
static inline uint32_t id_reference(struct id_space *space, uint64_t id)
{
    if (likely(id - 1 < FIRST_LARGE_REFERENCE) || (!id && !space->allows_zero))
        return (uint32_t)id - 1;
    return FIRST_LARGE_REFERENCE + key_set_add(&space->large_ids, id);
}

void id_declare_shuffled(struct id_space *space, uint64_t id);

/* Gives the next record this id. */
static inline void id_declare(struct id_space *space, uint64_t id)
{
    if (space->shuffled || id != space->count + 1)
        id_declare_shuffled(space, id);
    space->count++;
}

/* Call after the last record. Fails if an id is used twice, or is a 0 that is not allowed. */
MUST_CHECK bool id_space_seal(struct id_space *space, struct error *err);

/* The index of the record, or NO_INDEX if none has that id. */
static inline uint32_t id_resolve(const struct id_space *space, uint32_t reference)
{
    if (!space->shuffled)
        return reference < space->count ? reference : NO_INDEX;
    if (space->dense.len)
        return reference < space->dense.len ? space->dense.items[reference] : NO_INDEX;
    return key_set_find(&space->sparse, reference);
}

/* The id as the file has it. */
uintmax_t id_of_reference(const struct id_space *space, uint32_t reference);
