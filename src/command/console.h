/* Standard error, as the front ends use it. Nothing below them prints. */
#pragma once

#include "util/task.h"

/*
 * A task's `show`. A note is one line, "cprof: text", with control bytes escaped. Progress appears
 * only on a terminal, where the next message replaces it.
 */
void console_show(enum message_kind kind, const char *text);
