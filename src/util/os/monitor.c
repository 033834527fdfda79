/*
 * A waiting thread stays awake for a millisecond before it sleeps. Most waits here are far shorter,
 * and sleep is dear: a virtual machine must wake the core first, and Linux often wakes the thread
 * on the core of the one that woke it, where the two then take turns while another core idles.
 */
#include "util/os/monitor.h"

#include <sched.h>

#include "util/os/clock.h"

enum { WAKEFUL_NANOS = 1000000, LOCK_TRIES = 200 };

void monitor_enter(struct monitor *monitor)
{
    for (int i = 0; i < LOCK_TRIES; i++)
        if (pthread_mutex_trylock(&monitor->lock) == 0)
            return;
    pthread_mutex_lock(&monitor->lock);
}

void monitor_leave(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

void monitor_wait(struct monitor *monitor)
{
    const unsigned seen = monitor->changes;
    monitor_leave(monitor);
    const int64_t bedtime = clock_nanos(CLOCK_MONOTONIC) + WAKEFUL_NANOS;
    while (monitor->changes == seen && clock_nanos(CLOCK_MONOTONIC) < bedtime)
        sched_yield();
    monitor_enter(monitor);
    if (monitor->changes == seen)
        pthread_cond_wait(&monitor->changed, &monitor->lock);
}

void monitor_notify(struct monitor *monitor)
{
    monitor->changes++;
    pthread_cond_broadcast(&monitor->changed);
}
