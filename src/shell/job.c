#include "shell/job.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "shell/interrupt.h"
#include "util/os/descriptor.h"
#include "util/os/parallel.h"
#include "util/os/process.h"
#include "util/task.h"

enum { CHUNK_SIZE = 64 << 10, DEFAULT_ROWS = 24, TAB_WIDTH = 8, SH_CANNOT_RUN = 126 };

struct child {
    const struct job *job;
    pid_t pid;   /* 0 once it has been waited for */
    int output;  /* the pipe from it, or -1 once that has ended */
    int notices; /* its standard error, held back so as not to land on the pager's screen */
    int status;  /* from waitpid() */
    bool ended;  /* all of its output has been read */
};

static _Noreturn void be_child(const struct child *child, int output, struct out *out)
{
    if (child->job->attended)
        signal(SIGINT, SIG_DFL);
    if (interrupted)
        raise(SIGINT);
    if (child->job->opens_window)
        setsid();
    close(child->output);
    dup2(child->notices, STDERR_FILENO);
    out->fd = output;
    struct error err;
    const enum exit_status status = child->job->write(child->job->context, out, &err);
    if (status == EXIT_ERROR)
        tell("%s", err.message);
    _exit((int)status);
}

static bool child_start(struct child *child, struct out *out, struct error *err)
{
    int ends[2];
    child->notices = descriptor_scratch();
    if (child->notices < 0 || !descriptor_pipe(ends))
        return fail(err, "cannot start the command: %s", strerror(errno));
    child->output = ends[0];
    parallel_stop();
    const pid_t pid = fork();
    if (pid == 0)
        be_child(child, ends[1], out);
    if (pid < 0)
        error_set(err, "cannot start the command: %s", strerror(errno));
    close(ends[1]);
    child->pid = MAX(pid, 0);
    return pid > 0;
}

/* Closes the child's pipe, which it takes as a reader that has seen enough, and waits for it. */
static void child_finish(struct child *child)
{
    if (child->output >= 0)
        close(child->output);
    child->output = -1;
    /* The terminal's signal does not reach a child that has left its session. */
    if (child->pid && interrupted && child->job->opens_window)
        kill(-child->pid, SIGINT);
    if (child->pid)
        UNINTERRUPTED(waitpid(child->pid, &child->status, 0));
    child->pid = 0;
}

/* Appends some more of the child's output. False, with the child finished, if there is no more. */
static bool child_read(struct child *child, struct out *out)
{
    while (child->output >= 0 && !interrupted) {
        if (!interrupt_wait(child->output, NULL))
            continue;
        char chunk[CHUNK_SIZE];
        const ssize_t size = UNINTERRUPTED(read(child->output, chunk, sizeof chunk));
        child->ended = size <= 0;
        if (child->ended)
            break;
        out_write(out, chunk, (size_t)size);
        return true;
    }
    child_finish(child);
    return false;
}

static bool child_succeeded(const struct child *child)
{
    return WIFEXITED(child->status) && WEXITSTATUS(child->status) != EXIT_ERROR;
}

/* Writes `head`, and then whatever else the child has to say. */
static bool relay(struct child *child, struct str head, struct out *out, struct error *err)
{
    out_str(out, head);
    while (out_flush(out, err) && !out->write_errno && child_read(child, out))
        continue;
    child_finish(child);
    return out_flush(out, err);
}

static bool relay_to_command(struct child *child, struct str head, const char *command_line,
                             struct error *err)
{
    /* Without the trap, Ctrl-C would end sh and leave a pager to fight the prompt for keys. */
    AUTO_FREE char *script =
        mem_printf("trap : INT; export LESS=\"-R ${LESS--FX}\"; %s", command_line);
    int ends[2];
    if (!descriptor_pipe(ends))
        return fail(err, "cannot make a pipe: %s", strerror(errno));
    const struct command sh = {(const char *[]){"/bin/sh", "-c", script, NULL}, .input = ends[0]};
    pid_t pid;
    const bool started = process_start(&sh, &pid, err);
    close(ends[0]);
    AUTO_OUT struct out out;
    out_init_fd(&out, ends[1]);
    const bool sent = started && relay(child, head, &out, err);
    close(ends[1]);
    int status = 0;
    if (started)
        UNINTERRUPTED(waitpid(pid, &status, 0));
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    /* A person can see for themselves that grep found nothing. */
    const bool excused = interrupted || (child->job->attended && code < SH_CANNOT_RUN);
    return sent &&
           (!code || excused || fail(err, "'%s' failed with exit status %d", command_line, code));
}

/* Whether the text, and a prompt below it, would scroll the terminal. */
static bool overflows_screen(struct str text, unsigned columns)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    const size_t height = size.ws_row ? size.ws_row : DEFAULT_ROWS;
    size_t rows = 0, width = 0;
    bool in_escape = false;
    for (const char *c = text.ptr; c < str_end(text) && rows + width / columns < height; c++) {
        if (in_escape || *c == '\033') {
            in_escape = *c != 'm';
        } else if (*c == '\n') {
            rows += width ? (width + columns - 1) / columns : 1;
            width = 0;
        } else {
            width += *c == '\t' ? TAB_WIDTH - width % TAB_WIDTH : (*c & 0xc0) != 0x80;
        }
    }
    return rows + width / columns >= height;
}

const char *job_pager(void)
{
    const char *pager = getenv("PAGER");
    if (pager)
        return str_trim(str_of(pager)).len ? pager : NULL;
    return !str_is(str_of(getenv("TERM")), "dumb") && process_exists("less") ? "less" : NULL;
}

static bool deliver(struct child *child, struct out *out, struct error *err)
{
    const struct job *job = child->job;
    AUTO_OUT struct out head = {0};
    /* A report fails before it writes anything, and then no command is started for it. */
    if (!child_read(child, &head) && (interrupted || !child_succeeded(child)))
        return true;
    if (job->pipe)
        return relay_to_command(child, out_contents(&head), job->pipe, err);
    const char *pager = job->attended && out->columns ? job_pager() : NULL;
    for (bool more = pager; more; more = child_read(child, &head))
        if (overflows_screen(out_contents(&head), out->columns))
            return relay_to_command(child, out_contents(&head), pager, err);
    return relay(child, out_contents(&head), out, err);
}

static void replay_notices(int notices)
{
    char chunk[4096];
    ssize_t size;
    for (off_t at = 0; (size = pread(notices, chunk, sizeof chunk, at)) > 0; at += size)
        if (write(STDERR_FILENO, chunk, (size_t)size) != size)
            break;
}

enum exit_status job_run(const struct job *job, struct out *out, struct error *err)
{
    struct child child = {job, .output = -1};
    const bool delivered = child_start(&child, out, err) && deliver(&child, out, err);
    child_finish(&child);
    if (interrupted)
        fputc('\n', stderr); /* after the terminal's "^C" */
    if (child.notices >= 0) {
        replay_notices(child.notices);
        close(child.notices);
    }
    if (!delivered)
        return EXIT_ERROR;
    if (interrupted && !(child.ended && child_succeeded(&child))) {
        error_set(err, "interrupted");
        return EXIT_ERROR;
    }
    if (child_succeeded(&child))
        return WEXITSTATUS(child.status) <= EXIT_UNSURE ? WEXITSTATUS(child.status) : EXIT_DONE;
    err->message[0] = '\0';
    if (WIFSIGNALED(child.status))
        error_set(err, "the command was stopped: %s", strsignal(WTERMSIG(child.status)));
    return EXIT_ERROR;
}
