#include "util/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/os/descriptor.h"
#include "util/path.h"
#include "util/task.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has no header for it */

enum { FIRST_PAUSE_NANOS = 20000, LONGEST_PAUSE_NANOS = 50000000 };

static bool is_on_path(const char *name, int access_mode)
{
    if (strchr(name, '/'))
        return access(name, access_mode) == 0;
    for (struct str rest = str_of(getenv("PATH")), folder; str_next_field(&rest, ':', &folder);) {
        AUTO_FREE char *path = path_join(folder.len ? folder : STR("."), str_of(name));
        if (access(path, access_mode) == 0)
            return true;
    }
    return false;
}

bool process_exists(const char *name)
{
    return is_on_path(name, X_OK);
}

const char *process_browsers(void)
{
#ifdef __APPLE__
    return "open";
#else
    /* Without a display, a browser would start, fail and say nothing. */
    const bool has_desktop = str_of(getenv("DISPLAY")).len || str_of(getenv("WAYLAND_DISPLAY")).len;
    return has_desktop ? "xdg-open:sensible-browser:google-chrome:chromium:firefox" : "";
#endif
}

bool process_start(const struct command *command, pid_t *pid, struct error *err)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (command->input)
        posix_spawn_file_actions_adddup2(&actions, command->input, STDIN_FILENO);
    if (command->output)
        posix_spawn_file_actions_adddup2(&actions, command->output, STDOUT_FILENO);
    if (command->errors)
        posix_spawn_file_actions_adddup2(&actions, command->errors, STDERR_FILENO);
    if (command->quiet)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

    /* The child must not inherit the signals that this thread blocks or ignores. */
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    const char *name = command->argv[0];
    /* POSIX lets posix_spawnp() succeed for a missing program, as it does under an emulator. */
    const int code =
        getenv("PATH") && !is_on_path(name, F_OK)
            ? ENOENT
            : posix_spawnp(pid, name, &actions, &attributes, (char *const *)command->argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (code == ENOENT && command->package)
        return fail(err, "%s is not installed; it comes with the %s package", name,
                    command->package);
    return code == 0 || fail(err, "cannot run %s: %s", name, strerror(code));
}

/* waitpid() has no time limit, so it is polled, at intervals that grow. Returns what it does. */
static pid_t await_exit(pid_t pid, int *status)
{
    for (long pause = FIRST_PAUSE_NANOS; !task_cancelled();
         pause = MIN(pause + pause / 4, LONGEST_PAUSE_NANOS)) {
        const pid_t ended = waitpid(pid, status, WNOHANG);
        if (ended)
            return ended;
        nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
    }
    kill(pid, SIGKILL);
    return UNINTERRUPTED(waitpid(pid, status, 0));
}

bool process_wait(const struct command *command, pid_t pid, struct error *err)
{
    const char *name = command->argv[0];
    int status;
    if (await_exit(pid, &status) < 0)
        return fail(err, "cannot wait for %s: %s", name, strerror(errno));
    if (!task_check(err))
        return false;
    if (WIFSIGNALED(status))
        return fail(err, "%s was stopped: %s", name, strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 ||
           fail(err, "%s failed with exit status %d", name, WEXITSTATUS(status));
}

bool process_capture(struct command command, struct out *out, struct error *err)
{
    int ends[2];
    if (!descriptor_pipe(ends))
        return fail(err, "cannot make a pipe: %s", strerror(errno));
    command.output = ends[1];
    pid_t pid;
    const bool started = process_start(&command, &pid, err);
    close(ends[1]);
    char chunk[16 << 10];
    for (ssize_t size; started && task_await_input(ends[0], err) &&
                       (size = UNINTERRUPTED(read(ends[0], chunk, sizeof chunk))) > 0;)
        out_write(out, chunk, (size_t)size);
    close(ends[0]);
    return started && process_wait(&command, pid, err);
}
