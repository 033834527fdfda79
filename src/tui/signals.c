#include "tui/signals.h"

#include <signal.h>
#include <stdatomic.h>

#include "util/os/descriptor.h"
#include "util/os/memory.h"

enum {
    FATAL = TERMINAL_SIGNALS,
    /* A signal that comes just before a wait begins is noticed within this time. */
    LONGEST_WAIT_MS = 250,
};

static const struct {
    int number, meaning;
} caught[] = {
    {SIGINT, SIGNAL_END},      {SIGTERM, SIGNAL_END},     {SIGHUP, SIGNAL_END},
    {SIGTSTP, SIGNAL_SUSPEND}, {SIGWINCH, SIGNAL_RESIZE}, {SIGQUIT, FATAL},
    {SIGSEGV, FATAL},          {SIGBUS, FATAL},           {SIGABRT, FATAL},
    {SIGFPE, FATAL},
};

static struct sigaction previous[COUNT_OF(caught)];
static atomic_bool pending[TERMINAL_SIGNALS];
static void (*rescue_terminal)(void);

static void on_signal(int number)
{
    size_t i = 0;
    while (caught[i].number != number)
        i++;
    if (caught[i].meaning != FATAL) {
        pending[caught[i].meaning] = true;
        return;
    }
    rescue_terminal();
    sigaction(number, &previous[i], NULL);
    raise(number);
}

void signals_catch(void (*rescue)(void))
{
    rescue_terminal = rescue;
    before_out_of_memory(rescue);
    for (size_t i = 0; i < COUNT_OF(pending); i++)
        pending[i] = false;
    for (size_t i = 0; i < COUNT_OF(caught); i++) {
        sigaction(caught[i].number, NULL, &previous[i]);
        /* A signal that is ignored will not end the process, so the terminal needs no rescue. */
        if (caught[i].meaning != FATAL || previous[i].sa_handler != SIG_IGN)
            sigaction(caught[i].number, &(struct sigaction){.sa_handler = on_signal}, NULL);
    }
}

void signals_release(void)
{
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        sigaction(caught[i].number, &previous[i], NULL);
    before_out_of_memory(NULL);
}

bool signal_is_pending(enum terminal_signal which)
{
    return pending[which];
}

bool signals_wait(int fd, int other_fd, int milliseconds)
{
    for (;;) {
        for (size_t i = 0; i < COUNT_OF(pending); i++)
            if (pending[i])
                return true;
        const int wait = milliseconds < 0 ? LONGEST_WAIT_MS : MIN(milliseconds, LONGEST_WAIT_MS);
        if (descriptor_wait(fd, other_fd, wait, NULL) != 0)
            return true;
        if (milliseconds >= 0 && (milliseconds -= wait) == 0)
            return false;
    }
}

bool signal_take(enum terminal_signal which)
{
    return atomic_exchange(&pending[which], false);
}

void signals_suspend(void)
{
    struct sigaction ours;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &ours);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &ours, NULL);
}
