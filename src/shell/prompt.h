/* Reading lines from a person, through readline. Its state is global, so there is one prompt. */
#pragma once

#include <stdio.h>

#include "profile/profile.h"

/* Tab completes from `profile`, as it is at the time. Starts to catch Ctrl-C. */
MUST_CHECK bool prompt_init(FILE *terminal, const struct profile *profile, struct error *err);
/*
 * What was entered, which the caller frees: empty after Ctrl-C, several lines after a paste, and
 * NULL at the end of input.
 */
char *prompt_read(void);
