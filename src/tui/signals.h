/* The signals that matter while the terminal is in the screen's hands. */
#pragma once

#include "util/base.h"

enum terminal_signal { SIGNAL_END, SIGNAL_SUSPEND, SIGNAL_RESIZE, TERMINAL_SIGNALS };

/*
 * Notes those signals instead of obeying them. If the process is about to die of a fault or of a
 * lack of memory, it first calls `rescue`, which must be safe in a signal handler.
 */
void signals_catch(void (*rescue)(void));
/* Puts back the handlers that were there before. */
void signals_release(void);

/* These two are safe on any thread. */
bool signal_is_pending(enum terminal_signal which);
/* Waits for input on either descriptor, or for a signal. A negative number means none, or no limit.
 */
bool signals_wait(int fd, int other_fd, int milliseconds);

/* Whether the signal was pending, which it then no longer is. */
bool signal_take(enum terminal_signal which);
/* Stops the process, as Ctrl-Z would have, and returns when it is continued. */
void signals_suspend(void);
