/* The style sheets and scripts of this folder, which the build turns into arrays. */
#pragma once

#include "util/str.h"

extern const struct str page_style, page_body, page_script;
extern const struct str flamegraph_style, flamegraph_script;
