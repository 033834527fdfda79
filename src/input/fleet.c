#include "input/fleet.h"

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "util/interrupted.h"
#include "util/parallel.h"

enum {
    PROGRESS_AFTER_MS = 1000,
    PROGRESS_EVERY_MS = 100,
    WAITING_PER_WORKER = 2,
    LARGE_TOTAL_SIZE = 1 << 20
};

/* An input that has been read, and waits for its turn. */
struct arrival {
    bool present, ok;
    struct profile profile;
    struct error error;
};

/* `lock` guards all that follows it. */
struct loading {
    const struct fleet *fleet;
    struct arrival *window; /* input i waits in slot i % window_size */
    size_t window_size;
    struct error *err;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    size_t accepted, skipped;
    bool accepting, failed;
    int64_t next_progress_ms; /* INT64_MAX if standard error is no terminal */
    bool progress_shown;
};

static int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void show_progress(struct loading *l)
{
    if (now_ms() < l->next_progress_ms)
        return;
    fprintf(stderr, "\rRead %zu of %zu profiles", l->accepted, l->fleet->names->len);
    l->progress_shown = true;
    l->next_progress_ms = now_ms() + PROGRESS_EVERY_MS;
}

static void clear_progress(struct loading *l)
{
    if (l->progress_shown)
        fputs("\r\033[K", stderr);
    l->progress_shown = false;
}

/* Whoever finds the next input waiting accepts it, so the other workers go on reading. */
static void accept_arrivals(struct loading *l)
{
    const struct fleet *fleet = l->fleet;
    struct arrival *next;
    while (!l->accepting && !l->failed &&
           (next = &l->window[l->accepted % l->window_size])->present) {
        const size_t index = l->accepted;
        l->accepting = true;
        pthread_mutex_unlock(&l->lock);
        const bool ok =
            next->ok && fleet->accept(fleet->context, index, &next->profile, &next->error);
        profile_deinit(&next->profile);
        pthread_mutex_lock(&l->lock);
        if (!ok && fleet->skip_bad && !interrupted) {
            clear_progress(l);
            notice("skipped %s", next->error.message);
            l->skipped++;
        } else if (!ok) {
            *l->err = next->error;
            l->failed = true;
        }
        l->accepting = next->present = false;
        l->accepted++;
        show_progress(l);
        pthread_cond_broadcast(&l->advanced);
    }
}

static void load_one(void *context, unsigned worker, size_t index, size_t end)
{
    (void)worker, (void)end;
    struct loading *l = context;
    pthread_mutex_lock(&l->lock);
    while (!l->failed && index >= l->accepted + l->window_size)
        pthread_cond_wait(&l->advanced, &l->lock);
    const bool failed = l->failed;
    pthread_mutex_unlock(&l->lock);
    if (failed)
        return;

    struct arrival *slot = &l->window[index % l->window_size];
    slot->ok = l->fleet->read(l->fleet->context, index, &slot->profile, &slot->error);
    pthread_mutex_lock(&l->lock);
    slot->present = true;
    accept_arrivals(l);
    pthread_mutex_unlock(&l->lock);
}

static bool are_large(const string_list *names)
{
    off_t size = 0;
    struct stat status;
    for (size_t i = 0; i < names->len && size < LARGE_TOTAL_SIZE; i++)
        size += stat(names->items[i], &status) == 0 ? status.st_size : 0;
    return size >= LARGE_TOTAL_SIZE;
}

bool fleet_load(const struct fleet *fleet, struct error *err)
{
    if (are_large(fleet->names))
        mem_expect_much();
    const size_t count = fleet->names->len;
    const unsigned cores = parallel_workers_for(count, 1), workers = MAX(cores, fleet->min_workers);
    struct loading l = {
        .fleet = fleet,
        .window_size = (size_t)workers * WAITING_PER_WORKER,
        .err = err,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .advanced = PTHREAD_COND_INITIALIZER,
        .next_progress_ms =
            count > 1 && isatty(STDERR_FILENO) ? now_ms() + PROGRESS_AFTER_MS : INT64_MAX,
    };
    l.window = mem_zeroed(l.window_size, sizeof *l.window);
    parallel_for(count, 1, workers, load_one, &l);
    clear_progress(&l);
    for (size_t i = 0; i < l.window_size; i++)
        profile_deinit(&l.window[i].profile);
    free(l.window);
    if (l.skipped)
        notice("skipped %zu of %zu profiles", l.skipped, count);
    return !l.failed;
}
