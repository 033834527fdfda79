#include "util/os/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <unistd.h>

#include "config.h"
#include "util/os/tempfile.h"

bool descriptor_pipe(int ends[2])
{
#ifdef HAVE_PIPE2
    return pipe2(ends, O_CLOEXEC) == 0;
#else
    return pipe(ends) == 0 && fcntl(ends[0], F_SETFD, FD_CLOEXEC) == 0 &&
           fcntl(ends[1], F_SETFD, FD_CLOEXEC) == 0;
#endif
}

int descriptor_scratch(void)
{
#ifdef HAVE_MEMFD_CREATE
    return memfd_create("cprof", MFD_CLOEXEC); /* which needs no folder that can be written */
#else
    AUTO_FREE char *path = mem_printf("%s/cprof-XXXXXX", tempfile_directory());
    const int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0)
        unlink(path);
    return fd;
#endif
}

int descriptor_wait(int fd, int other_fd, int milliseconds, const sigset_t *blocked)
{
    const struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    const struct timespec *limit = milliseconds < 0 ? NULL : &time;
#ifdef HAVE_PPOLL
    return ppoll((struct pollfd[]){{fd, POLLIN, 0}, {other_fd, POLLIN, 0}}, 2, limit, blocked);
#else
    if (MAX(fd, other_fd) >= FD_SETSIZE)
        return 1; /* so the read itself waits */
    fd_set readable;
    FD_ZERO(&readable);
    if (fd >= 0)
        FD_SET(fd, &readable);
    if (other_fd >= 0)
        FD_SET(other_fd, &readable);
    return pselect(MAX(fd, other_fd) + 1, &readable, NULL, NULL, limit, blocked);
#endif
}
