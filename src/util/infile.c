#include "util/infile.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
