/* Deflate on whole buffers: by zlib or, where it is installed, by the faster ISA-L. */
#pragma once

#include "util/out.h"

enum { MAX_DEFLATE_INPUT = 1 << 30 };

/*
 * Appends raw deflate blocks that refer to no earlier data and end on a byte, so that the results
 * of several calls join into one stream. `last` ends that stream.
 */
void deflate_piece(struct str input, bool last, struct out *out);

/* False unless `packed` is a sound zlib stream of exactly `size` bytes. Safe on any thread. */
MUST_CHECK bool inflate_exactly(struct str packed, void *bytes, uint32_t size);
