/* Inflates a compressed section: by zlib or, where it is installed, by the faster ISA-L. */
#pragma once

#include "util/str.h"

/* False unless `packed` is a sound zlib stream of exactly `size` bytes. Safe on any thread. */
MUST_CHECK bool inflate_exactly(struct str packed, void *bytes, uint32_t size);
