/* perf.data, which only perf itself can be trusted to unwind and to name. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "input/format.h"
#include "util/os/process.h"
#include "util/os/tempfile.h"

static bool run_perf(int data, struct builder *builder, struct error *err)
{
    /* Without --force, perf refuses a file that sudo recorded for another user. */
    static const char *const argv[] = {"perf",       "script", "--force", "-i",
                                       "/dev/stdin", "-F",     "+pid",    NULL};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail(err, "cannot make a pipe: %s", strerror(errno));
    const struct command perf = {argv, "linux-perf", data, ends[1], .quiet = true};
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
        return fail_within(err, "reading perf.data needs perf");
    struct error ending;
    const bool finished = process_wait(&perf, pid, &ending);
    if (!parsed)
        return fail_within(err, "in what 'perf script' made of it");
    return finished || fail(err, "%s; run 'perf script' on the file to see why", ending.message);
}

static bool copy_stream(struct stream *stream, int fd, struct error *err)
{
    AUTO_OUT struct out copy;
    out_init_fd(&copy, fd);
    for (; stream_need(stream, 1); stream->pos = stream->end)
        out_str(&copy, stream_window(stream));
    return out_flush(&copy, err) && !stream->failed;
}

static bool read_perf_data(struct stream *stream, struct builder *builder, struct error *err)
{
    const int file = stream_whole_file(stream);
    if (file >= 0)
        return run_perf(file, builder, err);
    /* perf must be able to seek. */
    CLEANUP(tempfile_remove) struct tempfile copy;
    return tempfile_create(&copy, tempfile_directory(), "cprof", ".data", err) &&
           copy_stream(stream, copy.fd, err) && run_perf(copy.fd, builder, err);
}

static bool recognizes_perf_data(struct str head)
{
    return str_starts_with(head, STR("PERFILE2")) || str_starts_with(head, STR("2ELIFREP"));
}

const struct format perf_data_format = {"perf-data", recognizes_perf_data, read_perf_data};
