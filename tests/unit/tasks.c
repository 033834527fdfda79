/* Warnings reach whoever started a task, and cancelling it stops its queries and its programs. */
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "random_profile.h"
#include "util/os/parallel.h"
#include "util/os/process.h"
#include "util/task.h"

/* Cancels once it has been asked this many times. */
static bool runs_out(void *checks_left)
{
    return atomic_fetch_sub((atomic_int *)checks_left, 1) <= 0;
}

static void warn_of_parity(void *context, unsigned worker, size_t begin, size_t end)
{
    (void)context, (void)worker, (void)end;
    warning("%s", begin % 2 ? "odd" : "even");
}

static void check_warnings(void)
{
    struct task outer = {0}, inner = {0};
    task_enter(&outer);
    task_enter(&inner);
    parallel_for(1000, 1, 4, warn_of_parity, NULL);
    task_leave(&inner);
    CHECK(inner.warnings.len == 2 && !outer.warnings.len, "%zu warnings", inner.warnings.len);
    warnings_repeat(&inner.warnings, "file");
    task_leave(&outer);
    CHECK(outer.warnings.len == 2 && strncmp(outer.warnings.items[0], "file: ", 6) == 0, "%zu",
          outer.warnings.len);
    string_list_deinit(&inner.warnings);
    string_list_deinit(&outer.warnings);
}

static void note_thread(void *thread)
{
    static atomic_int threads_seen;
    static _Thread_local int number;
    number = number ? number : ++threads_seen;
    *(int *)thread = number;
}

static void check_threads_are_reused(void)
{
    int threads[3];
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        if (i == 2)
            parallel_stop();
        struct helper *helper = helper_start(note_thread, &threads[i]);
        CHECK(helper, "no thread");
        helper_finish(helper);
    }
    CHECK(threads[0] == threads[1] && threads[1] != threads[2], "%d %d %d", threads[0], threads[1],
          threads[2]);
}

/* Wherever the cancelling falls, a report either fails or is whole. */
static void check_reports(void)
{
    static const char *const names[] = {"top",   "tree",       "peek",   "list", "dot",
                                        "flame", "flamegraph", "folded", "html", "callgrind"};
    AUTO_DATASET struct dataset data = {0};
    random_profile(5, 2500, &data.profile);
    AUTO_OPTIONS struct options options;
    options_init(&options);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO_FREE char *whole = report_text(&data.profile, names[i]);
        for (int checks = 0; checks < 40; checks += 1 + checks / 2) {
            atomic_int left = checks;
            struct task task = {.is_cancelled = runs_out, .context = &left};
            struct request request = {report_find(str_of(names[i])), "f1", &data,
                                      .options = &options};
            AUTO_OUT struct out out = {0};
            struct error err;
            task_enter(&task);
            const bool ok = report_write(&request, &out, &err);
            task_leave(&task);
            string_list_deinit(&task.warnings);
            CHECK(ok ? checks && strcmp(out_contents(&out).ptr, whole) == 0
                     : strcmp(err.message, "interrupted") == 0,
                  "%s after %d checks", names[i], checks);
        }
    }
}

static void check_programs(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0, "no pipe");
    /* It reads for as long as this process keeps the pipe open. */
    const struct command cat = {(const char *[]){"cat", NULL}, .input = ends[0]};
    atomic_int left = 2;
    struct task task = {.is_cancelled = runs_out, .context = &left};
    struct error err;
    pid_t pid;
    AUTO_OUT struct out out = {0};
    task_enter(&task);
    CHECK(process_start(&cat, &pid, &err), "%s", err.message);
    CHECK(!process_wait(&cat, pid, &err) && kill(pid, 0) != 0, "it is still running");
    left = 1;
    CHECK(!process_capture(cat, &out, &err) && strcmp(err.message, "interrupted") == 0, "captured");
    task_leave(&task);
}

int main(void)
{
    check_warnings();
    check_threads_are_reused();
    check_reports();
    check_programs();
    return 0;
}
