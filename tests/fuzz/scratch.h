/* For a target whose code reads a file by its name: a folder of its own, which is also $HOME. */
#pragma once

#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../unit/check.h"
#include "util/os/tempfile.h"
#include "util/str.h"

#define AUTO_SCRATCH CLEANUP(scratch_destroy)

static inline char *scratch_create(void)
{
    /* setenv() keeps each new value for ever, which would set off a leak check for every input. */
    char *folder = mem_printf("%s/cprof-fuzz-%d", tempfile_directory(), (int)getpid());
    CHECK(mkdir(folder, S_IRWXU) == 0, "%s: %s", folder, strerror(errno));
    setenv("HOME", folder, true);
    unsetenv("PPROF_BINARY_PATH");
    unsetenv("DEBUGINFOD_URLS");
    return folder;
}

static inline int remove_entry(const char *path, const struct stat *status, int type,
                               struct FTW *at)
{
    (void)status, (void)type, (void)at;
    return remove(path);
}

static inline void scratch_destroy(char **folder)
{
    CHECK(nftw(*folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0, "cannot remove %s", *folder);
    free(*folder);
}

/* Makes the file and the folders above it. The caller frees its path. */
static inline char *scratch_write(const char *folder, const char *name, struct str bytes)
{
    char *path = mem_printf("%s/%s", folder, name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes.ptr, 1, bytes.len, file) == bytes.len && fclose(file) == 0,
          "cannot write %s", path);
    return path;
}
