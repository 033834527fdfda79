/*
 * Runs a command, and writes its seconds and its peak memory in bytes to a file:
 * timed FILE COMMAND... It exits as the command did.
 *
 * A process's peak includes that of the parent which it was forked from, so the parent has to be
 * much smaller than Python.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
enum { PEAK_UNIT = 1 };
#else
enum { PEAK_UNIT = 1024 };
#endif

enum { FAILED = 127 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return FAILED;
    /* A server is ended by a signal to the whole process group, which this process outlives. */
    signal(SIGTERM, SIG_IGN);
    const double start = now();
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGTERM, SIG_DFL);
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        _exit(FAILED);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        return FAILED;
    const double seconds = now() - start;
    FILE *file = fopen(argv[1], "w");
    if (!file)
        return FAILED;
    fprintf(file, "%f %lld\n", seconds, (long long)usage.ru_maxrss * PEAK_UNIT);
    return fclose(file) == 0 && WIFEXITED(status) ? WEXITSTATUS(status) : FAILED;
}
