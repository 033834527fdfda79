/* Calls on file descriptors that differ between systems. No other program inherits one made here.
 */
#pragma once

#include <errno.h>
#include <signal.h>

#include "util/base.h"

/* Makes a system call again for as long as a signal interrupts it. */
#define UNINTERRUPTED(call)                                                                        \
    ({                                                                                             \
        __typeof__(call) result_;                                                                  \
        while ((result_ = (call)) == -1 && errno == EINTR)                                         \
            continue;                                                                              \
        result_;                                                                                   \
    })

/* These two fail as system calls do, and set errno. */
MUST_CHECK bool descriptor_pipe(int ends[2]);
/* An empty file that has no name, or -1. */
int descriptor_scratch(void);

/*
 * Waits until a read from one of two descriptors would not block; a negative one is ignored, and so
 * is a negative time limit. `blocked`, if given, is the signal mask meanwhile. Returns what poll()
 * does, which on macOS cannot itself wait for a terminal.
 */
int descriptor_wait(int fd, int other_fd, int milliseconds, const sigset_t *blocked);
