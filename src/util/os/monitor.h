/* A lock, with a way to wait until another thread has changed what the lock guards. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

struct monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
};

#define MONITOR_INITIALIZER                                                                        \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0                                     \
    }

void monitor_enter(struct monitor *monitor);
void monitor_leave(struct monitor *monitor);

/*
 * From inside: leaves, waits for monitor_notify(), and enters again. It may return early, so call
 * it in a loop.
 */
void monitor_wait(struct monitor *monitor);
/* From inside: ends the wait of every thread. */
void monitor_notify(struct monitor *monitor);
