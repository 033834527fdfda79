/*
 * Decodes the packed location ids of a stack, which are half of the work of reading a profile. Ids
 * vary in length at random, so their ends are found first, and no branch depends on a length.
 */
#pragma once

#include "util/base.h"

enum { SHORT_IDS_WINDOW = 64 };

struct decoded_ids {
    uint32_t size;  /* in bytes; 0 if an id is longer than four bytes, or none ends in the window */
    uint32_t count; /* of ids */
};

/*
 * Takes the whole ids among `size` bytes, from 1 to SHORT_IDS_WINDOW, stores each less one in
 * `indices`, and raises `*highest` to them. It may read as far as STREAM_PADDING allows, and may
 * write SHORT_IDS_WINDOW indices.
 */
typedef struct decoded_ids short_id_decoder(const uint8_t *bytes, size_t size, uint32_t *indices,
                                            uint32_t *highest);

short_id_decoder decode_short_ids;
/* That one, or its equal in vector instructions if this processor has them. */
short_id_decoder *fastest_short_id_decoder(void);
