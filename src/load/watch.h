/*
 * Loading the same sources again and again, on a thread of its own, so that whoever shows one round
 * goes on doing so while the next is loaded. No copies of fetched profiles are saved.
 *
 *     watch = watch_start(plan, err);
 *     whenever watch_descriptor(watch) is readable:
 *         round = watch_take(watch);
 *         show round->data, or else round->error; round_destroy() it when nothing reads it any more
 *     watch_stop(&watch);
 */
#pragma once

#include "load/dataset.h"

/* One load. It may outlive the watch, and any thread may destroy it. */
struct round {
    int64_t number; /* from 1; those that failed count */
    bool is_last;   /* of as many as the option `rounds` asks for */
    bool ok;
    struct error error;  /* if it is not ok */
    struct dataset data; /* if it is. Its warnings have not been shown: they are in its sides. */
    VEC(struct snapshot *) snapshots; /* private: what `data.rounds` borrows from */
};

#define AUTO_ROUND CLEANUP(round_destroy)

/* Frees `*round`, which may be NULL. */
void round_destroy(struct round **round);

/* The nanoseconds from the start of one round to that of the next, for a value of -watch. */
MUST_CHECK bool watch_interval(const char *setting, int64_t *nanos, struct error *err);

struct watch;

#define AUTO_WATCH CLEANUP(watch_stop)

/*
 * Begins the first round at once. The plan's options give the interval and the number of rounds,
 * and must not change until the watch has stopped. Returns NULL on failure.
 */
struct watch *watch_start(struct load_plan plan, struct error *err);
/* Cancels any load, and frees `*watch`, which may be NULL. */
void watch_stop(struct watch **watch);

/* It is readable while a round waits to be taken. Do not read from it. */
int watch_descriptor(const struct watch *watch);
/* The round that waits, or NULL. The next one does not begin before this one has been taken. */
struct round *watch_take(struct watch *watch);
/* Waits for the first round that loads, and tells of those that fail. NULL if none will. */
struct round *watch_await_first(struct watch *watch, struct error *err);
