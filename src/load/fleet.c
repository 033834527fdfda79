#include "load/fleet.h"

#include "util/os/monitor.h"
#include "util/os/parallel.h"
#include "util/task.h"

enum { WAITING_PER_WORKER = 2 };

/* An input that has been read, and waits for its turn. */
struct arrival {
    bool present, ok;
    struct profile profile;
    struct error error;
    string_list warnings;
};

/* `monitor` guards all that follows it. */
struct loading {
    const struct fleet *fleet;
    struct arrival *window; /* input i waits in slot i % window_size */
    size_t window_size;
    struct error *err;
    struct monitor monitor;
    size_t accepted, skipped;
    bool accepting, failed;
    struct progress progress;
};

static void arrival_deinit(struct arrival *arrival)
{
    profile_deinit(&arrival->profile);
    string_list_deinit(&arrival->warnings);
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
        monitor_leave(&l->monitor);
        if (next->ok)
            warnings_repeat(&next->warnings, NULL);
        const bool ok =
            next->ok && fleet->accept(fleet->context, index, &next->profile, &next->error);
        arrival_deinit(next);
        monitor_enter(&l->monitor);
        if (!ok && fleet->skip_bad && !task_cancelled()) {
            warning("skipped %s", next->error.message);
            l->skipped++;
        } else if (!ok) {
            *l->err = next->error;
            l->failed = true;
        }
        l->accepting = next->present = false;
        l->accepted++;
        if (l->fleet->count > 1 && progress_is_due(&l->progress))
            progress_show("Read %zu of %zu profiles", l->accepted, l->fleet->count);
        monitor_notify(&l->monitor);
    }
}

static void load_one(void *context, unsigned worker, size_t index, size_t end)
{
    (void)worker, (void)end;
    struct loading *l = context;
    monitor_enter(&l->monitor);
    while (!l->failed && index >= l->accepted + l->window_size)
        monitor_wait(&l->monitor);
    const bool failed = l->failed;
    monitor_leave(&l->monitor);
    if (failed)
        return;

    struct arrival *slot = &l->window[index % l->window_size];
    struct task reading = {0};
    task_enter(&reading);
    slot->ok = l->fleet->read(l->fleet->context, index, &slot->profile, &slot->error);
    task_leave(&reading);
    slot->warnings = reading.warnings;
    monitor_enter(&l->monitor);
    slot->present = true;
    accept_arrivals(l);
    monitor_leave(&l->monitor);
}

bool fleet_load(const struct fleet *fleet, struct error *err)
{
    const size_t count = fleet->count;
    const unsigned cores = parallel_workers_for(count, 1),
                   workers = MAX(cores, MIN(fleet->min_workers, MAX_WORKERS));
    struct loading l = {
        .fleet = fleet,
        .window_size = (size_t)workers * WAITING_PER_WORKER,
        .err = err,
        .monitor = MONITOR_INITIALIZER,
        .progress = progress_begin(),
    };
    l.window = mem_zeroed(l.window_size, sizeof *l.window);
    parallel_for(count, 1, workers, load_one, &l);
    progress_end(&l.progress);
    for (size_t i = 0; i < l.window_size; i++)
        arrival_deinit(&l.window[i]);
    free(l.window);
    if (l.skipped)
        warning("skipped %zu of %zu profiles", l.skipped, count);
    return !l.failed &&
           (!count || l.skipped < count || fail(err, "none of the profiles could be read"));
}
