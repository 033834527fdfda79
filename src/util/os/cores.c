#include "util/os/cores.h"

#include <sched.h>
#include <unistd.h>

#include "config.h"

unsigned cores_available(void)
{
#ifdef HAVE_SCHED_GETAFFINITY
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)MAX(online, 1);
}

bool cores_start_thread(pthread_t *thread, pthread_attr_t *attributes, void *(*run)(void *argument),
                        void *argument)
{
#ifdef HAVE_PTHREAD_ATTR_SETAFFINITY_NP
    /*
     * Linux tends to queue a new thread behind its creator, where it waits for milliseconds while
     * another core idles. So it is born on the other cores, and then set free.
     */
    cpu_set_t allowed;
    const int here = sched_getcpu();
    if (here >= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        CPU_COUNT(&allowed) > 1) {
        cpu_set_t others = allowed;
        CPU_CLR(here, &others);
        pthread_attr_setaffinity_np(attributes, sizeof others, &others);
        const bool started = pthread_create(thread, attributes, run, argument) == 0;
        if (started)
            pthread_setaffinity_np(*thread, sizeof allowed, &allowed);
        return started;
    }
#endif
    return pthread_create(thread, attributes, run, argument) == 0;
}
