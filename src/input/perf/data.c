/*
 * perf.data, read without perf:
 *
 *     recording.c   the header: events and build IDs
 *     lane.c        the records of one file or pipe
 *     order.c       those of all lanes, in order of time
 *     processes.c   threads and mappings, as the records change them
 *     unwind.c      callers, from a copy of the stack
 *     stacks.c      the profile's samples
 *
 * The profile has addresses and mappings, and gets its names as any other such profile does.
 */
#include "input/perf/data.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "input/format.h"
#include "input/input.h"
#include "input/perf/stacks.h"
#include "input/perf/through_perf.h"
#include "profile/quantity.h"
#include "util/os/tempfile.h"
#include "util/path.h"
#include "util/task.h"

/* Makes `*fd` a file that has all of the stream, which is copied if it is no file itself. */
static bool as_file(struct stream *stream, struct tempfile *copy, int *fd, struct error *err)
{
    if ((*fd = stream_whole_file(stream)) >= 0)
        return true;
    if (!tempfile_create(copy, tempfile_directory(), "cprof", ".data", err))
        return false;
    AUTO_OUT struct out out;
    out_init_fd(&out, *fd = copy->fd);
    for (; stream_need(stream, 1); stream->pos = stream->end)
        out_str(&out, stream_window(stream));
    return (out_flush(&out, err) || fail_within(err, "%s", copy->path)) && !stream->failed;
}

static struct lane *add_lane(struct order *order)
{
    vec_push(&order->lanes, (struct timed_lane){0});
    return &vec_last(&order->lanes).lane;
}

static bool add_thread_files(struct order *order, const char *path, struct error *err)
{
    while (path && order->lanes.len <= UINT16_MAX) {
        AUTO_FREE char *name = mem_printf("%s.%zu", path, order->lanes.len - 1);
        const int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0 && errno == ENOENT)
            break;
        if (fd < 0)
            return fail(err, "%s: %s", name, strerror(errno));
        const bool mapped = lane_map(add_lane(order), fd, err);
        close(fd);
        if (!mapped)
            return fail_within(err, "%s", name);
    }
    return order->lanes.len > 1 ||
           fail(err, "this was recorded with --threads, and its samples are in files beside it; "
                     "name the whole folder");
}

static void show_progress(const struct order *order, struct progress *progress)
{
    if (!progress_is_due(progress))
        return;
    const uint64_t done = order->bytes_read;
    uint64_t all = 0;
    vec_for_each (lane, &order->lanes)
        all += lane->lane.file.len;
    if (all)
        progress_show("Read %ju of %ju MB", (uintmax_t)done >> 20, (uintmax_t)all >> 20);
    else
        progress_show("Read %ju MB", (uintmax_t)done >> 20);
}

static void report_losses(const struct order *order, uint64_t samples)
{
    const uint64_t lost = MIN(MAX(order->lost_records, order->lost_samples), INT64_MAX / 2);
    if (lost) {
        const struct quantity share = format_percent((int64_t)lost, (int64_t)(lost + samples));
        warning("perf lost %s of the samples (%ju of %ju); record with a larger -m or a lower -F",
                str_trim(quantity_str(&share)).ptr, (uintmax_t)lost, (uintmax_t)(lost + samples));
    }
    if (order->throttles)
        warning("the kernel throttled the sampling %ju time%s, so the totals are too low; record "
                "with a lower -F",
                (uintmax_t)order->throttles, order->throttles == 1 ? "" : "s");
}

static bool read_records(struct order *order, const struct unwind_source *rules, struct error *err)
{
    CLEANUP(stacks_deinit) struct stacks stacks;
    stacks_init(&stacks, order->recording, rules);
    CLEANUP(progress_end) struct progress progress = progress_begin();
    while (!order->ended) {
        if (!task_check(err) || !order_next_batch(order, err) ||
            !stacks_add_batch(&stacks, &order->batch, err))
            return false;
        show_progress(order, &progress);
    }
    const struct profile *profile = &order->recording->builder->profile;
    if (profile->is_cut_short && !profile->samples.len)
        return fail(err, "the file is cut short before its first sample");
    report_losses(order, order->samples);
    stacks_finish(&stacks);
    return true;
}

static bool read_perf_data(struct stream *stream, const struct input_options *options,
                           struct builder *builder, struct error *err)
{
    CLEANUP(tempfile_remove) struct tempfile copy = {0};
    CLEANUP(recording_deinit) struct perf_recording recording = {builder};
    CLEANUP(order_deinit) struct order order = {&recording};
    struct lane *lane = add_lane(&order);
    const struct str head = format_head(stream);
    const bool is_big_endian = str_starts_with(head, STR(PERF_BIG_ENDIAN_MAGIC));
    size_t opening = 0;
    int fd = -1;
    if (!is_big_endian && !str_starts_with(head, STR(PERF_MAGIC)))
        return fail(err, "this does not start as perf.data does");
    if (recording_is_piped(head)) {
        lane->stream = stream;
        if (!recording_read_pipe(&recording, stream, &opening, err))
            return false;
    } else if (!is_big_endian) {
        /* The names of the events and the build IDs are at the end, and are needed first. */
        if (!as_file(stream, &copy, &fd, err) || !lane_map(lane, fd, err) ||
            !recording_read_file(&recording, lane->file, &lane->rest, err))
            return false;
    }
    if (recording.has_only_counts)
        return fail(err, "this is from 'perf stat record', and has no samples; use 'perf record'");
    const char *reason =
        is_big_endian ? "a big-endian recording" : recording_needs_perf(&recording);
    if (reason)
        return (fd >= 0 || as_file(stream, &copy, &fd, err)) &&
               read_through_perf(fd, reason, builder, err);
    stream->pos += opening;
    return (!recording.has_more_files || add_thread_files(&order, options->path, err)) &&
           read_records(&order, options->unwind_rules, err);
}

static bool recognizes_perf_data(struct str head)
{
    return str_starts_with(head, STR(PERF_MAGIC)) ||
           str_starts_with(head, STR(PERF_BIG_ENDIAN_MAGIC));
}

char *perf_folder_recording(const char *folder)
{
    char *path = path_join(str_of(folder), STR("data")), head[sizeof PERF_MAGIC - 1];
    AUTO_FREE char *threads = mem_printf("%s.0", path);
    AUTO_FREE char *kernel = path_join(str_of(folder), STR("kcore_dir"));
    const int fd = access(threads, F_OK) == 0 || access(kernel, F_OK) == 0
                       ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                       : -1;
    const bool is_recording = fd >= 0 && pread(fd, head, sizeof head, 0) == sizeof head &&
                              recognizes_perf_data((struct str){head, sizeof head});
    if (fd >= 0)
        close(fd);
    if (is_recording)
        return path;
    free(path);
    return NULL;
}

const struct format perf_data_format = {"perf-data", recognizes_perf_data,
                                        .read_with_options = read_perf_data};
