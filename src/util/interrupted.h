/* Ctrl-C in the shell, which also gives up whatever is being read. */
#pragma once

#include <stdatomic.h>

/* Only the shell sets and clears it. */
extern atomic_bool interrupted;
