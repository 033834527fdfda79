#include <signal.h>

#include "cli/args.h"
#include "command/console.h"
#include "config.h"
#include "shell/shell.h"
#include "tui/tui.h"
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

static bool print_report(const struct arguments *args, const struct dataset *data,
                         enum exit_status *status, struct error *err)
{
    struct request request = {args->report, args->report_argument, data, .options = &args->options};
    AUTO_OUT struct out out;
    report_init_stdout(&out, &args->options);
    if (!report_deliver(&request, &out, err))
        return false;
    *status = request.status;
    return true;
}

static bool run(const struct arguments *args, enum exit_status *status, struct error *err)
{
    if (args->action != ACTION_RUN)
        return print_about(args, err);
    if (args->options.tui && !tui_check(err))
        return false;
    /* Static, and never freed: exiting is quicker, and it stays reachable for leak checkers. */
    static struct dataset data;
    const char *sample_type = str_dup(str_of(args->options.query.sample_index));
    const struct load_plan plan = {
        &args->sources,
        args->binary,
        &args->options.load,
        args->report ? report_needs(args->report) : NEED_ANY_REPORT,
        sample_type,
        {args->options.output, args->report && report_is_profile(args->report)}};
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
    mem_allow_tuning();
    static struct task console = {.show = console_show};
    task_enter(&console);
    struct error err;
    enum exit_status status = EXIT_DONE;
    CLEANUP(arguments_deinit) struct arguments args;
    if (!arguments_parse(&args, argc, argv, &err) || !run(&args, &status, &err)) {
        tell("%s", err.message);
        status = EXIT_ERROR;
    }
    /* GCC's leak checker crashes on a live thread that has used a library loaded at run time. */
    parallel_stop();
    return (int)status;
}
