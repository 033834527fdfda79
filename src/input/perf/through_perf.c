#include "input/perf/through_perf.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "input/format.h"
#include "input/stream/lines.h"
#include "util/os/descriptor.h"
#include "util/os/process.h"
#include "util/os/tempfile.h"
#include "util/task.h"

enum { MAX_MESSAGES = 10 };

/* perf puts "Warning:" on a line of its own, and blank lines between the parts of a message. */
static void read_messages(int fd, string_list *messages)
{
    AUTO_STREAM struct stream stream;
    lseek(fd, 0, SEEK_SET);
    stream_init(&stream, source_from_fd(dup(fd)));
    for (struct lines lines = {.stream = &stream};
         messages->len < MAX_MESSAGES && lines_next_content(&lines);)
        if (!str_is(lines.line, "Warning:") && !str_is(lines.line, "Error:"))
            vec_push(messages, str_dup(str_take(lines.line, 300)));
}

static bool run_perf(int data, int errors, struct builder *builder, struct error *err)
{
    /*
     * Without --force, perf refuses a file that sudo recorded for another user. Unless it is asked,
     * it prints no stack and no period for a tracepoint.
     */
    static const char *const argv[] = {
        "perf", "script", "--force", "-i", "/dev/stdin", "-F", "+pid,+period,+ip,+sym,+dso", NULL};
    int ends[2];
    if (!descriptor_pipe(ends))
        return fail(err, "cannot make a pipe: %s", strerror(errno));
    const struct command perf = {argv, "linux-perf", data, ends[1], .errors = errors};
    pid_t pid;
    const bool started = process_start(&perf, &pid, err);
    close(ends[1]);
    struct stream text;
    stream_init(&text, source_from_fd(ends[0]));
    bool parsed = started && perf_script_format.read(&text, builder, err);
    if (text.failed)
        parsed = fail(err, "%s", text.error.message);
    stream_deinit(&text);
    if (!started)
        return false;
    struct error ending;
    const bool finished = process_wait(&perf, pid, &ending);
    if (!parsed)
        return fail_within(err, "in what 'perf script' made of it");
    CLEANUP(string_list_deinit) string_list messages = {0};
    read_messages(errors, &messages);
    if (finished)
        warnings_repeat(&messages, "perf");
    return finished || fail(err, "%s: %s", ending.message,
                            messages.len ? messages.items[0] : "it gave no cause");
}

bool read_through_perf(int fd, const char *reason, struct builder *builder, struct error *err)
{
    CLEANUP(tempfile_remove) struct tempfile errors = {0};
    lseek(fd, 0, SEEK_SET);
    return (tempfile_create(&errors, tempfile_directory(), "cprof", ".txt", err) &&
            run_perf(fd, errors.fd, builder, err)) ||
           fail_within(err, "reading %s needs perf", reason);
}
