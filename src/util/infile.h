/* The files that a user names as input. */
#pragma once

#include "util/base.h"

/* Opens a file for reading, or standard input for "-". Gives a descriptor, or -1 and errno. */
int infile_open(const char *path);
/* Whether infile_open() has opened standard input, under any name. */
bool infile_took_stdin(void);
