/*
 * Tells another build of a binary from the right one, for profiles that record no build ID, as
 * those of gperftools and jemalloc do not. In the right one, a caller's address is at a call.
 */
#pragma once

#include "symbols/binary.h"

/* Fails, naming the file, if most callers in the mapping are at no call. In doubt it passes. */
MUST_CHECK bool call_sites_check(const struct binary *binary, const struct profile *profile,
                                 uint32_t mapping, struct error *err);
