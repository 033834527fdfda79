#include "web/feed.h"

#include "report/report.h"
#include "util/os/parallel.h"
#include "util/task.h"

static struct edition *edition_create(const struct dataset *data, struct round *round)
{
    struct edition *edition = mem_alloc(1, sizeof *edition);
    *edition = (struct edition){data, round, 1};
    return edition;
}

static struct edition *edition_share(struct edition *edition)
{
    atomic_fetch_add(&edition->readers, 1);
    return edition;
}

void edition_release(struct edition **edition)
{
    if (*edition && atomic_fetch_sub(&(*edition)->readers, 1) == 1) {
        round_destroy(&(*edition)->round);
        free(*edition);
    }
    *edition = NULL;
}

/* A mistake on the command line is reported there, and not on every view of the page. */
static bool check_options(const struct dataset *data, const struct options *options,
                          struct error *err)
{
    AUTO_REPORT struct report report = {data, .options = options};
    return report_open_view(&report, err);
}

bool feed_init(struct feed *feed, const struct dataset *data, const struct options *options,
               struct error *err)
{
    *feed = (struct feed){options, PTHREAD_MUTEX_INITIALIZER, edition_create(data, NULL),
                          .has_ended = true};
    return check_options(data, options, err);
}

/* A round that fails, or that the options do not suit, leaves the last one on show. */
static void take_round(struct feed *feed, struct round *round)
{
    AUTO_EDITION struct edition *spare = edition_create(&round->data, round);
    const bool ok = round->ok && check_options(&round->data, feed->options, &round->error);
    pthread_mutex_lock(&feed->lock);
    feed->has_ended = round->is_last;
    feed->problem.message[0] = '\0';
    if (ok) {
        struct edition *fresh = spare;
        spare = feed->latest;
        feed->latest = fresh;
    } else {
        error_set(&feed->problem, "round %jd: %s", (intmax_t)round->number, round->error.message);
    }
    pthread_mutex_unlock(&feed->lock);
}

static bool is_stopping(void *feed)
{
    return ((struct feed *)feed)->stopping;
}

/* Rounds are taken even while no page is open, so that a trend has all of them. */
static void follow(void *context)
{
    struct feed *feed = context;
    struct task task = {.is_cancelled = is_stopping, .context = feed};
    task_enter(&task);
    for (struct error stopped; task_await_input(watch_descriptor(feed->watch), &stopped);) {
        struct round *round = watch_take(feed->watch);
        if (round)
            take_round(feed, round);
    }
    task_leave(&task);
    string_list_deinit(&task.warnings);
}

bool feed_init_watching(struct feed *feed, struct load_plan plan, const struct options *options,
                        struct error *err)
{
    *feed = (struct feed){options, PTHREAD_MUTEX_INITIALIZER, .watch = watch_start(plan, err)};
    struct round *first = feed->watch ? watch_await_first(feed->watch, err) : NULL;
    if (!first)
        return false;
    feed->latest = edition_create(&first->data, first);
    feed->has_ended = first->is_last;
    if (!check_options(&first->data, options, err))
        return false;
    feed->follower = helper_start(follow, feed);
    return feed->follower || fail(err, "cannot start a thread to follow the rounds");
}

void feed_deinit(struct feed *feed)
{
    feed->stopping = true;
    if (feed->follower)
        helper_finish(feed->follower);
    watch_stop(&feed->watch);
    edition_release(&feed->latest);
    edition_release(&feed->pinned);
}

struct edition *feed_read(struct feed *feed, int64_t round)
{
    AUTO_EDITION struct edition *unpinned = NULL; /* it is freed outside the lock */
    pthread_mutex_lock(&feed->lock);
    if (round && !(feed->pinned && edition_number(feed->pinned) == round)) {
        unpinned = feed->pinned;
        feed->pinned = edition_share(feed->latest);
    }
    struct edition *edition = edition_share(round ? feed->pinned : feed->latest);
    pthread_mutex_unlock(&feed->lock);
    return edition;
}

bool feed_status(struct feed *feed, const struct edition *edition, struct error *problem)
{
    pthread_mutex_lock(&feed->lock);
    *problem = feed->problem;
    const bool goes_on = !feed->has_ended || edition != feed->latest;
    pthread_mutex_unlock(&feed->lock);
    return goes_on;
}
