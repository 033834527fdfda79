#include "shell/interrupt.h"

#include <pthread.h>

#include "util/os/descriptor.h"

atomic_bool interrupted;

static void note_interrupt(int signal_number)
{
    (void)signal_number;
    interrupted = true;
}

bool interrupt_has_come(void *unused)
{
    (void)unused;
    return interrupted;
}

void interrupt_catch(void)
{
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
}

bool interrupt_wait(int fd, int (*is_pending)(void))
{
    /* Signals are held from the test until the wait, so that none can slip in between. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool ready = !interrupted && !(is_pending && is_pending()) &&
                       (descriptor_wait(fd, -1, -1, &before) > 0 || errno != EINTR);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return ready;
}
