/* The nearest of a terminal's numbered colours. */
#pragma once

#include "util/base.h"

/* Of xterm's 256, without the first 16, which themes change. */
int palette_nearest_of_256(uint32_t rgb);
/* Of the 8 that ANSI names, by hue, so that pale colours stay apart. */
int palette_nearest_of_8(uint32_t rgb);
