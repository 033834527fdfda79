#include "util/os/infile.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "util/str.h"

static atomic_bool stdin_taken;

int infile_open(const char *path)
{
    const int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file, standard;
    if (fd > STDIN_FILENO && fstat(fd, &file) == 0 && fstat(STDIN_FILENO, &standard) == 0 &&
        file.st_dev == standard.st_dev && file.st_ino == standard.st_ino)
        stdin_taken = true;
    return fd;
}

bool infile_took_stdin(void)
{
    return stdin_taken;
}

int64_t file_modified_nanos(const struct stat *status)
{
    enum { NANOS_PER_SECOND = 1000000000 };
    const int64_t latest = INT64_MAX / NANOS_PER_SECOND - 1;
    return MAX(MIN(status->st_mtim.tv_sec, latest), 0) * NANOS_PER_SECOND + status->st_mtim.tv_nsec;
}

bool infile_is_descriptor(const char *path)
{
    const struct str name = str_of(path);
    return str_is(name, "-") || str_starts_with(name, STR("/dev/std")) ||
           str_starts_with(name, STR("/dev/fd/")) || str_starts_with(name, STR("/proc/self/fd/"));
}
