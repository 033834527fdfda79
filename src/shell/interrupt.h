/* Ctrl-C at a terminal, which ends what the shell is doing but not the shell. */
#pragma once

#include <signal.h>

#include "util/base.h"
#include "util/interrupted.h"

/* From now on SIGINT sets `interrupted`. The prompt clears it. */
void interrupt_catch(void);
/*
 * Waits for input on `fd`, or for any signal; `interrupted` or a true `is_pending()`, which may be
 * NULL, counts as one. Returns whether a read would now return at once.
 */
bool interrupt_wait(int fd, int (*is_pending)(void));
