/* `perf record --threads` and `--kcore` make a folder of a recording. */
#pragma once

#include "util/base.h"

/* The file to read for that recording, which the caller frees. NULL for any other folder. */
char *perf_folder_recording(const char *folder);
