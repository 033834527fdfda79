#include "util/os/parallel.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "util/os/cores.h"
#include "util/os/monitor.h"
#include "util/str.h"
#include "util/task.h"

enum { THREAD_STACK_SIZE = 4 << 20 };

enum helper_state { HELPER_WAITING, HELPER_CALLED, HELPER_RUNNING, HELPER_DISMISSED };

/* `monitor` guards the state and the call. */
struct helper {
    pthread_t thread;
    struct monitor monitor;
    enum helper_state state;
    void (*run)(void *argument);
    void *argument;
    struct task *task;
    struct helper *next_idle;
};

struct loop {
    size_t count, batch;
    parallel_body *body;
    void *context;
    atomic_size_t next_item;
    atomic_uint next_worker;
    bool may_nest;
};

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static struct helper *idle_helpers;
static _Thread_local bool inside_loop;

unsigned parallel_width(void)
{
    if (inside_loop)
        return 1;
    int64_t width;
    if (!str_to_int(str_of(getenv("CPROF_THREADS")), &width) || width < 1)
        width = cores_available();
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

static void *serve_calls(void *argument)
{
    struct helper *self = argument;
    monitor_enter(&self->monitor);
    while (self->state != HELPER_DISMISSED) {
        if (self->state != HELPER_CALLED) {
            monitor_wait(&self->monitor);
            continue;
        }
        self->state = HELPER_RUNNING;
        monitor_leave(&self->monitor);
        task_adopt(self->task);
        self->run(self->argument);
        monitor_enter(&self->monitor);
        self->state = HELPER_WAITING;
        monitor_notify(&self->monitor);
    }
    monitor_leave(&self->monitor);
    return NULL;
}

static bool start_thread(struct helper *helper)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = cores_start_thread(&helper->thread, &attributes, serve_calls, helper);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static struct helper *take_idle_helper(void)
{
    pthread_mutex_lock(&idle_lock);
    struct helper *helper = idle_helpers;
    if (helper)
        idle_helpers = helper->next_idle;
    pthread_mutex_unlock(&idle_lock);
    return helper;
}

struct helper *helper_start(void (*run)(void *argument), void *argument)
{
    struct helper *helper = take_idle_helper();
    const bool is_new = !helper;
    if (is_new) {
        helper = mem_alloc(1, sizeof *helper);
        *helper = (struct helper){.monitor = MONITOR_INITIALIZER};
    }
    monitor_enter(&helper->monitor);
    helper->run = run;
    helper->argument = argument;
    helper->task = task_current();
    helper->state = HELPER_CALLED;
    monitor_notify(&helper->monitor);
    monitor_leave(&helper->monitor);
    if (!is_new || start_thread(helper))
        return helper;
    free(helper);
    return NULL;
}

/* With `withdraw`, a call that has not begun is not made at all. */
static void release(struct helper *helper, bool withdraw)
{
    monitor_enter(&helper->monitor);
    if (withdraw && helper->state == HELPER_CALLED)
        helper->state = HELPER_WAITING;
    while (helper->state != HELPER_WAITING)
        monitor_wait(&helper->monitor);
    monitor_leave(&helper->monitor);

    pthread_mutex_lock(&idle_lock);
    helper->next_idle = idle_helpers;
    idle_helpers = helper;
    pthread_mutex_unlock(&idle_lock);
}

void helper_finish(struct helper *helper)
{
    release(helper, false);
}

void parallel_stop(void)
{
    for (struct helper *helper; (helper = take_idle_helper());) {
        monitor_enter(&helper->monitor);
        helper->state = HELPER_DISMISSED;
        monitor_notify(&helper->monitor);
        monitor_leave(&helper->monitor);
        pthread_join(helper->thread, NULL);
        free(helper);
    }
}

static void take_batches(struct loop *loop)
{
    const unsigned worker = atomic_fetch_add(&loop->next_worker, 1);
    for (size_t begin; (begin = atomic_fetch_add(&loop->next_item, loop->batch)) < loop->count;)
        loop->body(loop->context, worker, begin, MIN(begin + loop->batch, loop->count));
}

static void share_loop(void *loop)
{
    const bool was_inside = inside_loop;
    inside_loop |= !((struct loop *)loop)->may_nest;
    take_batches(loop);
    inside_loop = was_inside;
}

static void run_loop(struct loop *loop, unsigned workers)
{
    struct helper *helpers[MAX_WORKERS];
    unsigned started = 0;
    while (started + 1 < MIN(workers, MAX_WORKERS) && (started + 1) * loop->batch < loop->count &&
           (helpers[started] = helper_start(share_loop, loop)))
        started++;
    if (started)
        share_loop(loop);
    else
        take_batches(loop);
    /* Every batch has been taken, so a helper that has not woken yet need not be waited for. */
    while (started)
        release(helpers[--started], true);
}

void parallel_for(size_t count, size_t batch, unsigned workers, parallel_body *body, void *context)
{
    run_loop(&(struct loop){count, batch, body, context}, workers);
}

void parallel_jobs(size_t count, unsigned workers, parallel_body *body, void *context)
{
    run_loop(&(struct loop){count, 1, body, context, .may_nest = true}, workers);
}
