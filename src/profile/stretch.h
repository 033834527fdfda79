/* Stretches of time, and what of a recording falls into one. */
#pragma once

#include "profile/profile.h"

/* Nanoseconds since the start of a recording: `from`, and all before `to`. */
struct stretch {
    int64_t from, to;
};

#define ALL_TIME ((struct stretch){INT64_MIN, INT64_MAX})

/* "1.5s", "250ms" or "2m30s". The units are ns, us, ms, s, m and h; only 0 needs none. */
MUST_CHECK bool duration_parse(struct str text, int64_t *nanos, struct error *err);
/* FROM:TO, either of which may be left out. */
MUST_CHECK bool stretch_parse(struct str text, struct stretch *stretch, struct error *err);

/* Whether it is known when each sample happened. */
static inline bool profile_has_times(const struct profile *profile)
{
    return profile->recordings.len || !profile->samples.len;
}

/* The part of an event's `value` that falls into the stretch. The parts of adjacent ones add up. */
int64_t event_share(const struct event *event, int64_t value, struct stretch stretch);

/*
 * Cuts a profile that has times, and may be a view, down to a stretch of each of its recordings.
 * Times still count from the old start. Samples that are left without a value go.
 */
void profile_keep_stretch(struct profile *profile, struct stretch stretch);
void profile_drop_events(struct profile *profile);
/* The same, and leaves the samples of a profile, which may be a view, as if times had never been
 * asked for. */
void profile_forget_times(struct profile *profile);
/* Makes each sample's values the sums of its events'. */
void profile_sum_events(struct profile *profile);
