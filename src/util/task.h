/*
 * A task is one piece of work, such as a load or a report, as seen by whoever started it. Through
 * it the lower layers hand up what they have to say, and learn that the work is no longer wanted.
 *
 * Each thread has a current task, and the pool's threads work within the task that called on them,
 * so no function needs a parameter for it. Tasks nest. With no task at all, messages are dropped.
 */
#pragma once

#include "util/error.h"
#include "util/vec.h"

enum message_kind {
    MESSAGE_NOTE,     /* a warning, or news such as "Saved profile in ..." */
    MESSAGE_PROGRESS, /* replaces the last of its kind; an empty text removes that */
};

struct task {
    /* A front end's task shows messages with this. Any other task collects its warnings. */
    void (*show)(enum message_kind kind, const char *text);
    /* Whether to give up. It may be NULL. It is called often, and on any thread. */
    bool (*is_cancelled)(void *context);
    void *context;

    struct task *outer;
    string_list warnings; /* in the order given, each text once */
};

/* Makes `task` the current one, inside the one that was. */
void task_enter(struct task *task);
/* Returns to the outer task. The warnings stay in `task` for the caller to pass on or to free. */
void task_leave(struct task *task);

/* For the thread pool: the calling thread's task, which may be NULL, and joining another's. */
struct task *task_current(void);
void task_adopt(struct task *task);

/* Something that the user should know about the result. Safe on any thread, as are all below. */
void warning(const char *format, ...) PRINTF_LIKE(1);
/* Warns of each text, after "`about`: " unless that is NULL. */
void warnings_repeat(const string_list *texts, const char *about);
/* News of the work itself. It is shown at once, and is no part of the result. */
void tell(const char *format, ...) PRINTF_LIKE(1);
void progress_show(const char *format, ...) PRINTF_LIKE(1);
void progress_clear(void);

/* Paces the progress of long work: it is shown after a second, and then ten times a second. */
struct progress {
    int64_t next_ms;
    bool was_shown;
};

struct progress progress_begin(void);
/* Whether to call progress_show() now. One thread at a time may ask. */
bool progress_is_due(struct progress *progress);
void progress_end(const struct progress *progress);

/*
 * Whether this task or one around it has been cancelled. A long loop may then stop early, leaving
 * a result that is safe to use and to free but wrong. Whoever would hand that result to the user
 * calls task_check() first.
 */
bool task_cancelled(void);
MUST_CHECK bool task_check(struct error *err);
/* Waits until reading `fd` would not block. False if the task is cancelled first. */
MUST_CHECK bool task_await_input(int fd, struct error *err);
