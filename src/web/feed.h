/* What the server shows: one dataset, or the rounds of a watch. Safe on several threads at once. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "load/watch.h"
#include "options/options.h"

/* A dataset that stays until its last reader has let go of it. */
struct edition {
    const struct dataset *data;
    struct round *round; /* it owns `data`; NULL without a watch */
    atomic_uint readers;
};

struct feed {
    const struct options *options;
    pthread_mutex_t lock; /* for the next four */
    struct edition *latest;
    struct edition
        *pinned;          /* the last that a page asked for, so that its views stay of one round */
    struct error problem; /* why the newest round is not `latest`, or an empty message */
    bool has_ended;

    struct watch *watch;
    struct helper *follower;
    atomic_bool stopping;
};

#define AUTO_FEED CLEANUP(feed_deinit)
#define AUTO_EDITION CLEANUP(edition_release)

/* These fail if the options do not suit the profile. Call feed_deinit() even then. */
MUST_CHECK bool feed_init(struct feed *feed, const struct dataset *data,
                          const struct options *options, struct error *err);
/* Waits for the first round that loads. */
MUST_CHECK bool feed_init_watching(struct feed *feed, struct load_plan plan,
                                   const struct options *options, struct error *err);
void feed_deinit(struct feed *feed);

/* That of this round if it is still there, and otherwise the latest. Any round but 0 pins it. */
struct edition *feed_read(struct feed *feed, int64_t round);
/* `*edition` may be NULL. */
void edition_release(struct edition **edition);

static inline int64_t edition_number(const struct edition *edition)
{
    return edition->round ? edition->round->number : 0;
}

/* Whether there is or may be an edition after this one. `problem` gets the feed's. */
bool feed_status(struct feed *feed, const struct edition *edition, struct error *problem);
