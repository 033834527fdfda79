/* The names in perf's text, which perf has demangled in its own way. */
#pragma once

#include "input/perf/line.h"
#include "profile/builder.h"

/* The frame's function, named as it would be from perf.data, and its line if the name has one. */
struct line perf_frame_line(struct builder *builder, const struct perf_frame *frame);
