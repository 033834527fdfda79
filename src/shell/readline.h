/* Readline loads on first use, because linking it would add a tenth to the time of a short run. */
#pragma once

#include <stdio.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "util/os/dynlib.h"

#define READLINE_DIGITS(number) #number
#define READLINE_OF_VERSION(major, SYMBOLS)                                                        \
    DYNLIB(rl, "libreadline.so." READLINE_DIGITS(major), "libreadline" READLINE_DIGITS(major),     \
           SYMBOLS)

/* Defines `rl` and rl_load(), as DYNLIB does. */
#define READLINE(SYMBOLS) READLINE_OF_VERSION(RL_VERSION_MAJOR, SYMBOLS)
