#include "util/task.h"

#include <errno.h>
#include <pthread.h>

#include "util/os/clock.h"
#include "util/os/descriptor.h"
#include "util/out.h"

enum {
    PROGRESS_AFTER_MS = 1000,
    PROGRESS_EVERY_MS = 100,
    CANCEL_POLL_MS = 50,
    MAX_CHECKED_WARNINGS = 256, /* past this, repeats are not looked for, so time stays linear */
};

static _Thread_local struct task *current;
/* Messages are rare, so one lock serves every task. */
static pthread_mutex_t message_lock = PTHREAD_MUTEX_INITIALIZER;

void task_enter(struct task *task)
{
    task->outer = current;
    current = task;
}

void task_leave(struct task *task)
{
    current = task->outer;
}

struct task *task_current(void)
{
    return current;
}

void task_adopt(struct task *task)
{
    current = task;
}

static void collect(string_list *warnings, const char *text)
{
    if (warnings->len > MAX_CHECKED_WARNINGS || !string_list_has(warnings, text))
        string_list_add(warnings, text);
}

static void deliver(struct task *task, enum message_kind kind, const char *text)
{
    if (!task)
        return;
    pthread_mutex_lock(&message_lock);
    if (task->show)
        task->show(kind, text);
    else
        collect(&task->warnings, text);
    pthread_mutex_unlock(&message_lock);
}

static struct task *front_end(void)
{
    struct task *task = current;
    while (task && !task->show)
        task = task->outer;
    return task;
}

#define DELIVER_FORMATTED(task, kind, format)                                                      \
    do {                                                                                           \
        AUTO_OUT struct out text = {0};                                                            \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        out_vprintf(&text, format, args);                                                          \
        va_end(args);                                                                              \
        deliver(task, kind, out_contents(&text).ptr);                                              \
    } while (0)

void warning(const char *format, ...)
{
    DELIVER_FORMATTED(current, MESSAGE_NOTE, format);
}

void warnings_repeat(const string_list *texts, const char *about)
{
    vec_for_each (text, texts)
        warning("%s%s%s", about ? about : "", about ? ": " : "", *text);
}

void tell(const char *format, ...)
{
    DELIVER_FORMATTED(front_end(), MESSAGE_NOTE, format);
}

void progress_show(const char *format, ...)
{
    DELIVER_FORMATTED(front_end(), MESSAGE_PROGRESS, format);
}

void progress_clear(void)
{
    deliver(front_end(), MESSAGE_PROGRESS, "");
}

static int64_t now_ms(void)
{
    return clock_nanos(CLOCK_MONOTONIC) / 1000000;
}

struct progress progress_begin(void)
{
    return (struct progress){now_ms() + PROGRESS_AFTER_MS};
}

bool progress_is_due(struct progress *progress)
{
    const int64_t now = now_ms();
    if (now < progress->next_ms)
        return false;
    *progress = (struct progress){now + PROGRESS_EVERY_MS, true};
    return true;
}

void progress_end(const struct progress *progress)
{
    if (progress->was_shown)
        progress_clear();
}

bool task_cancelled(void)
{
    for (const struct task *task = current; task; task = task->outer)
        if (task->is_cancelled && task->is_cancelled(task->context))
            return true;
    return false;
}

bool task_check(struct error *err)
{
    return !task_cancelled() || fail(err, "interrupted");
}

bool task_await_input(int fd, struct error *err)
{
    while (task_check(err)) {
        const int ready = descriptor_wait(fd, -1, CANCEL_POLL_MS, NULL);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true; /* any fault is for the read to report */
    }
    return false;
}
