#pragma once

#include "profile/profile.h"
#include "util/out.h"

/*
 * Writes the profile as gzipped profile.proto, with each value multiplied by `scale`. The format
 * has only integers, so each fraction is carried to the next sample and the totals stay right.
 */
MUST_CHECK bool profile_write(const struct profile *profile, double scale, struct out *out,
                              struct error *err);
