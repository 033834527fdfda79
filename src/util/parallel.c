#include "util/parallel.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "util/str.h"

enum { THREAD_STACK_SIZE = 4 << 20 };

struct loop {
    size_t count, batch;
    parallel_body *body;
    void *context;
    atomic_size_t next_item;
    atomic_uint next_worker;
};

static _Thread_local bool inside_loop;

unsigned parallel_width(void)
{
    if (inside_loop)
        return 1;
    int64_t width;
    if (!str_to_int(str_of(getenv("CPROF_THREADS")), &width) || width < 1) {
        cpu_set_t allowed;
        width = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    }
    return (unsigned)MIN(width, MAX_WORKERS);
}

unsigned parallel_workers_for(size_t work, size_t least_each)
{
    const size_t deserved = work / least_each;
    if (deserved < 2)
        return 1;
    const unsigned width = parallel_width();
    return (unsigned)MIN(deserved, width);
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /*
     * Linux tends to queue a new thread behind its creator, where it waits for milliseconds while
     * another core idles. So it is born on the other cores, and then set free.
     */
    cpu_set_t allowed;
    const int here = sched_getcpu();
    const bool steer =
        here >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) > 1;
    if (steer) {
        cpu_set_t others = allowed;
        CPU_CLR(here, &others);
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    }
    const bool started = pthread_create(thread, &attributes, run, argument) == 0;
    if (started && steer)
        pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static void take_batches(struct loop *loop)
{
    const unsigned worker = atomic_fetch_add(&loop->next_worker, 1);
    for (size_t begin; (begin = atomic_fetch_add(&loop->next_item, loop->batch)) < loop->count;)
        loop->body(loop->context, worker, begin, MIN(begin + loop->batch, loop->count));
}

static void *run_worker(void *loop)
{
    inside_loop = true;
    take_batches(loop);
    inside_loop = false;
    return NULL;
}

void parallel_for(size_t count, size_t batch, unsigned workers, parallel_body *body, void *context)
{
    struct loop loop = {.count = count, .batch = batch, .body = body, .context = context};
    pthread_t threads[MAX_WORKERS];
    unsigned started = 0;
    while (started + 1 < MIN(workers, MAX_WORKERS) && (started + 1) * batch < count &&
           thread_start(&threads[started], run_worker, &loop))
        started++;
    if (started)
        run_worker(&loop);
    else
        take_batches(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
}
