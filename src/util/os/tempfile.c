#include "util/os/tempfile.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* A fixed array, because a signal handler reads it. */
static _Atomic(const char *) live_paths[256];

void tempfile_remove_all(void)
{
    for (size_t i = 0; i < COUNT_OF(live_paths); i++) {
        const char *path = atomic_exchange(&live_paths[i], NULL);
        if (path)
            unlink(path);
    }
}

static void remove_all_and_die(int signal_number)
{
    tempfile_remove_all();
    raise(signal_number); /* SA_RESETHAND has restored the default action. */
}

/* Takes over the signals that would end the process; one that is handled or ignored will not. */
static void catch_fatal_signals(sigset_t *fatal)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ};
    const struct sigaction ours = {.sa_handler = remove_all_and_die, .sa_flags = SA_RESETHAND};
    sigemptyset(fatal);
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction current;
        if (sigaction(signals[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(signals[i], &ours, NULL);
        sigaddset(fatal, signals[i]);
    }
}

static void swap_live_path(const char *from, const char *to)
{
    for (size_t i = 0; i < COUNT_OF(live_paths); i++) {
        const char *expected = from;
        if (atomic_compare_exchange_strong(&live_paths[i], &expected, to))
            return;
    }
}

const char *tempfile_directory(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

bool tempfile_create(struct tempfile *file, const char *directory, const char *prefix,
                     const char *suffix, struct error *err)
{
    char *path = mem_printf("%s/%sXXXXXX%s", directory, prefix, suffix);
    sigset_t fatal, before;
    catch_fatal_signals(&fatal);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    const int fd = mkostemps(path, (int)strlen(suffix), O_CLOEXEC);
    if (fd >= 0) {
        swap_live_path(NULL, path);
    } else {
        error_set(err, "cannot create a file in %s: %s", directory, strerror(errno));
        free(path);
        path = NULL;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    *file = (struct tempfile){path, fd};
    return fd >= 0;
}

bool tempfile_rename(struct tempfile *file, const char *path, struct error *err)
{
    const int fd = file->fd;
    file->fd = -1;
    if (close(fd) != 0 || rename(file->path, path) != 0)
        return fail(err, "cannot write: %s", strerror(errno));
    tempfile_keep(file);
    return true;
}

void tempfile_keep(struct tempfile *file)
{
    if (!file->path)
        return;
    if (file->fd >= 0)
        close(file->fd);
    swap_live_path(file->path, NULL);
    free(file->path);
    *file = (struct tempfile){NULL, -1};
}

void tempfile_remove(struct tempfile *file)
{
    if (file->path)
        unlink(file->path);
    tempfile_keep(file);
}
