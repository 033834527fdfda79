/* Ctrl-C at a terminal, which ends what the shell is doing but not the shell. */
#pragma once

#include <signal.h>
#include <stdatomic.h>

#include "util/base.h"

/* Ctrl-C has been pressed since the prompt last cleared this. It cancels the shell's task. */
extern atomic_bool interrupted;

/* `interrupted`, as a task's is_cancelled(). */
bool interrupt_has_come(void *unused);
/* From now on SIGINT sets `interrupted`. */
void interrupt_catch(void);
/*
 * Waits for input on `fd`, or for any signal; `interrupted` or a true `is_pending()`, which may be
 * NULL, counts as one. Returns whether a read would now return at once.
 */
bool interrupt_wait(int fd, int (*is_pending)(void));
