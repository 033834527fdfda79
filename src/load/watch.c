#include "load/watch.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile/merge.h"
#include "profile/stretch.h"
#include "util/os/clock.h"
#include "util/os/descriptor.h"
#include "util/os/parallel.h"
#include "util/task.h"

enum {
    DEFAULT_SECONDS = 5,
    /* Past either bound the kept rounds are thinned out, but never to fewer than show a trend. */
    MAX_SNAPSHOTS = 240,
    MAX_SNAPSHOT_BYTES = 64 << 20,
    MIN_SNAPSHOTS = 12,
};

/* The sum of one round, which all later rounds that keep it share. */
struct snapshot {
    atomic_uint references;
    int64_t number, loaded_at;
    struct profile profile;
};

struct watch {
    struct load_plan plan;
    int64_t interval;
    struct helper *helper;
    /* A byte in `ready` announces `waiting`. One in `wake` says that it was taken, or to stop. */
    int ready[2], wake[2];
    _Atomic(struct round *) waiting;
    atomic_bool stopping;
    VEC(struct snapshot *) snapshots; /* the oldest first; only the helper uses them */
};

static void snapshot_release(struct snapshot *snapshot)
{
    if (atomic_fetch_sub(&snapshot->references, 1) > 1)
        return;
    profile_deinit(&snapshot->profile);
    free(snapshot);
}

void round_destroy(struct round **round)
{
    if (!*round)
        return;
    dataset_deinit(&(*round)->data);
    vec_for_each (snapshot, &(*round)->snapshots)
        snapshot_release(*snapshot);
    vec_deinit(&(*round)->snapshots);
    free(*round);
    *round = NULL;
}

static bool take_snapshot(struct watch *watch, const struct round *round, struct error *err)
{
    struct snapshot made = {1, round->number, clock_nanos(CLOCK_REALTIME)};
    AUTO_PROFILE struct profile sum;
    AUTO_MERGER struct merger copier;
    profile_init_view(&sum, &round->data.profile);
    profile_forget_times(&sum);
    merger_init(&copier);
    if (!merger_add(&copier, &sum, round->data.subject.runs.items->name, MERGE_ADD, err) ||
        !merger_finish(&copier, &made.profile, err))
        return false;
    /* Text has no time of its own, and a file that has not changed has the one that it had. */
    const struct snapshot *previous = watch->snapshots.len ? vec_last(&watch->snapshots) : NULL;
    if (previous && (!sum.time_nanos || sum.time_nanos <= previous->profile.time_nanos))
        made.profile.time_nanos =
            add_clamped(previous->profile.time_nanos, MAX(made.loaded_at - previous->loaded_at, 1));
    else if (!sum.time_nanos)
        made.profile.time_nanos = made.loaded_at;
    vec_push(&watch->snapshots, memcpy(mem_alloc(1, sizeof made), &made, sizeof made));
    return true;
}

static bool has_too_much(const struct watch *watch)
{
    size_t size = 0;
    vec_for_each (snapshot, &watch->snapshots)
        size += profile_size(&(*snapshot)->profile);
    return watch->snapshots.len > (size > MAX_SNAPSHOT_BYTES ? MIN_SNAPSHOTS : MAX_SNAPSHOTS);
}

/* Drops the rounds that leave the smallest gaps, so that the rest still span the whole time. */
static void thin_snapshots(struct watch *watch)
{
    struct snapshot **kept = watch->snapshots.items;
    while (has_too_much(watch)) {
        size_t best = 1;
        for (size_t i = 2; i + 1 < watch->snapshots.len; i++)
            if (kept[i + 1]->number - kept[i - 1]->number <
                kept[best + 1]->number - kept[best - 1]->number)
                best = i;
        snapshot_release(kept[best]);
        memmove(kept + best, kept + best + 1, (--watch->snapshots.len - best) * sizeof(void *));
    }
}

static bool keep_round(struct watch *watch, struct round *round, struct error *err)
{
    if (!(watch->plan.needs & NEED_ROUNDS))
        return true;
    if (!take_snapshot(watch, round, err))
        return false;
    thin_snapshots(watch);
    vec_for_each (snapshot, &watch->snapshots) {
        struct run run = {.name = mem_printf("round %jd", (intmax_t)(*snapshot)->number),
                          .is_held = true};
        profile_init_view(&run.profile, &(*snapshot)->profile);
        vec_push(&round->data.rounds.runs, run);
        atomic_fetch_add(&(*snapshot)->references, 1);
        vec_push(&round->snapshots, *snapshot);
    }
    return true;
}

static struct round *load_round(struct watch *watch, int64_t number)
{
    struct round *round = mem_zeroed(1, sizeof *round);
    round->number = number;
    round->is_last = number == watch->plan.options->rounds;
    round->ok = dataset_load(&round->data, watch->plan, &round->error) &&
                task_check(&round->error) && keep_round(watch, round, &round->error);
    return round;
}

static void send_byte(int fd)
{
    (void)!write(fd, "", 1); /* the pipe never holds more than two */
}

static bool receive_byte(int fd, int timeout_ms)
{
    char byte;
    return descriptor_wait(fd, -1, timeout_ms, NULL) > 0 && read(fd, &byte, 1) == 1;
}

static void wait_for_turn(struct watch *watch, int64_t due)
{
    while (!watch->stopping && !receive_byte(watch->wake[0], -1))
        continue;
    for (int64_t left; !watch->stopping && (left = due - clock_nanos(CLOCK_MONOTONIC)) > 0;)
        receive_byte(watch->wake[0], (int)MIN(left / 1000000 + 1, INT32_MAX));
}

static void show_nothing(enum message_kind kind, const char *text)
{
    (void)kind, (void)text;
}

static bool is_stopping(void *watch)
{
    return ((struct watch *)watch)->stopping;
}

static void run_rounds(void *context)
{
    struct watch *watch = context;
    /* The task that started the watch may end before it does. */
    struct task task = {show_nothing, is_stopping, watch};
    task_adopt(&task);
    bool is_last = false;
    for (int64_t number = 1; !is_last && !watch->stopping; number++) {
        const int64_t due = clock_nanos(CLOCK_MONOTONIC) + watch->interval;
        struct round *round = load_round(watch, number);
        is_last = round->is_last;
        watch->waiting = round;
        send_byte(watch->ready[1]);
        if (!is_last)
            wait_for_turn(watch, due);
    }
    task_adopt(NULL);
}

bool watch_interval(const char *setting, int64_t *nanos, struct error *err)
{
    const struct str text = str_of(setting);
    *nanos = DEFAULT_SECONDS * INT64_C(1000000000);
    if (!text.len || str_is(text, "true"))
        return true;
    /* As for watch(1), a number alone is seconds. */
    AUTO_FREE char *with_unit =
        mem_printf("%s%s", text.ptr, strspn(text.ptr, "0123456789.") == text.len ? "s" : "");
    return duration_parse(str_of(with_unit), nanos, err) || fail_within(err, "watch");
}

/* A folder is a series already, such as one that a collector adds to. */
static unsigned needs_under_watch(const struct load_plan *plan)
{
    struct stat status;
    vec_for_each (source, plan->sources)
        if (stat(*source, &status) == 0 && S_ISDIR(status.st_mode))
            return plan->needs & ~(unsigned)NEED_ROUNDS;
    return plan->needs | (plan->needs & NEED_ROUNDS ? NEED_SUM : 0);
}

struct watch *watch_start(struct load_plan plan, struct error *err)
{
    int64_t interval;
    if (!watch_interval(plan.options->watch, &interval, err) || !plan_can_repeat(&plan, err))
        return NULL;
    plan.needs = needs_under_watch(&plan);
    struct watch *watch = mem_alloc(1, sizeof *watch);
    *watch = (struct watch){plan, interval, .ready = {-1, -1}, .wake = {-1, -1}};
    if (!descriptor_pipe(watch->ready) || !descriptor_pipe(watch->wake))
        error_set(err, "cannot make a pipe: %s", strerror(errno));
    else if (!(watch->helper = helper_start(run_rounds, watch)))
        error_set(err, "cannot start a thread to load with");
    if (!watch->helper)
        watch_stop(&watch);
    return watch;
}

void watch_stop(struct watch **stopped)
{
    struct watch *watch = *stopped;
    if (!watch)
        return;
    watch->stopping = true;
    if (watch->helper) {
        send_byte(watch->wake[1]);
        helper_finish(watch->helper);
    }
    struct round *untaken = watch->waiting;
    round_destroy(&untaken);
    vec_for_each (snapshot, &watch->snapshots)
        snapshot_release(*snapshot);
    vec_deinit(&watch->snapshots);
    for (size_t end = 0; end < 2; end++) {
        close(watch->ready[end]);
        close(watch->wake[end]);
    }
    free(watch);
    *stopped = NULL;
}

int watch_descriptor(const struct watch *watch)
{
    return watch->ready[0];
}

struct round *watch_take(struct watch *watch)
{
    if (!receive_byte(watch->ready[0], 0))
        return NULL;
    struct round *round = atomic_exchange(&watch->waiting, NULL);
    send_byte(watch->wake[1]);
    return round;
}

struct round *watch_await_first(struct watch *watch, struct error *err)
{
    struct round *round = NULL;
    progress_show("Loading the first round");
    for (bool is_last = false; !is_last && task_await_input(watch_descriptor(watch), err);) {
        round = watch_take(watch);
        if (!round)
            continue;
        if (round->ok)
            break;
        is_last = round->is_last;
        *err = round->error;
        if (!is_last)
            tell("round %jd: %s", (intmax_t)round->number, err->message);
        round_destroy(&round);
    }
    progress_clear();
    return round;
}
