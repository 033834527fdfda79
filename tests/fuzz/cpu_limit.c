/*
 * libFuzzer counts only time by the clock. This makes it finish its input and end in good order
 * when the process reaches its soft limit on CPU time.
 */
#include <signal.h>

static void ask_to_end(int number)
{
    (void)number;
    raise(SIGUSR1);
}

static __attribute__((constructor)) void watch_limit(void)
{
    signal(SIGXCPU, ask_to_end);
}
