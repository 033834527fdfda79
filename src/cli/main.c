#include <signal.h>
#include <unistd.h>

#include "cli/args.h"
#include "cli/repeat.h"
#include "command/console.h"
#include "config.h"
#include "shell/interrupt.h"
#include "shell/job.h"
#include "shell/shell.h"
#include "tui/tui.h"
#include "util/os/infile.h"
#include "util/os/memory.h"
#include "util/os/parallel.h"
#include "web/server.h"

static bool print_about(const struct arguments *args, struct error *err)
{
    AUTO_OUT struct out out;
    report_init_stdout(&out, &args->options);
    if (args->action == ACTION_HELP)
        write_usage(&out);
    else if (args->action == ACTION_VERSION)
        out_puts(&out, PACKAGE_STRING "\n");
    else if (!write_completion(&out, args->completion_shell, err))
        return false;
    return out_flush(&out, err);
}

static enum exit_status deliver(const void *context, struct out *out, struct error *err)
{
    struct request request = *(const struct request *)context;
    return report_deliver(&request, out, err) ? request.status : EXIT_ERROR;
}

/* A pager waits for keys, and CI services lend their jobs a terminal at which nobody sits. */
static bool may_page(const struct request *request, const struct out *out)
{
    return out->columns && !request->options->output && !request->kind->extension &&
           !getenv("CI") && (isatty(STDIN_FILENO) || infile_took_stdin() || getenv("PAGER")) &&
           job_pager();
}

static bool print_report(const struct arguments *args, const struct dataset *data,
                         enum exit_status *status, struct error *err)
{
    const struct request request = {args->report, args->report_argument, data, &args->options};
    AUTO_OUT struct out out;
    report_init_stdout(&out, &args->options);
    if (may_page(&request, &out)) {
        signal(SIGCHLD, SIG_DFL);
        interrupt_catch();
        *status = job_run(&(struct job){deliver, &request, .attended = true}, &out, err);
    } else {
        *status = deliver(&request, &out, err);
    }
    return *status != EXIT_ERROR;
}

static unsigned needs_of(const struct arguments *args)
{
    if (!args->report)
        return NEED_ANY_REPORT;
    const struct report_kind *kind = args->report;
    return (kind->needs_for ? kind->needs_for(args->report_argument, &args->options)
                            : report_needs(kind)) |
           (args->options.query.time ? NEED_TIMES : 0);
}

static bool run(const struct arguments *args, enum exit_status *status, struct error *err)
{
    if (args->action != ACTION_RUN)
        return print_about(args, err);
    if (args->options.tui && !tui_check(err))
        return false;
    /* Static, and never freed: exiting is quicker, and it stays reachable for leak checkers. */
    static struct dataset data;
    const struct load_plan plan = {
        &args->sources,
        args->binary,
        &args->options.load,
        needs_of(args),
        args->options.query.sample_index,
        {args->options.output, args->report && report_is_profile(args->report)}};
    if (args->report && args->options.load.watch)
        return repeat_report(args, plan, status, err);
    if (args->options.tui && args->options.load.watch)
        return tui_watch(plan, &args->options, err);
    if (args->options.http && args->options.load.watch)
        return web_watch(plan, &args->options, err);
    if (!dataset_load(&data, plan, err))
        return false;
    if (args->report)
        return print_report(args, &data, status, err);
    if (args->options.tui)
        return tui_run(&data, &args->options, err);
    if (args->options.http)
        return web_serve(&data, &args->options, err);
    *status = shell_run(&data, &args->options);
    return true;
}

int main(int argc, char **argv)
{
    /* A closed pipe or a file size limit is then an error from write(), which is handled. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    mem_tune();
    static struct task console = {.show = console_show};
    task_enter(&console);
    struct error err;
    enum exit_status status = EXIT_DONE;
    CLEANUP(arguments_deinit) struct arguments args;
    if (!arguments_parse(&args, argc, argv, &err) || !run(&args, &status, &err)) {
        if (err.message[0])
            tell("%s", err.message);
        status = EXIT_ERROR;
    }
    /* GCC's leak checker crashes on a live thread that has used a library loaded at run time. */
    parallel_stop();
    return (int)status;
}
