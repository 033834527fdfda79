/* Where a report goes: a file, a viewer or standard output. */
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "command/command.h"
#include "util/os/outfile.h"
#include "util/os/process.h"
#include "util/task.h"

enum { DEFAULT_COLUMNS = 80 };

void report_init_stdout(struct out *out, const struct options *options)
{
    out_init_fd(out, STDOUT_FILENO);
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        out->columns = size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
    const bool welcome =
        out->columns && !str_of(getenv("NO_COLOR")).len && !str_is(str_of(getenv("TERM")), "dumb");
    out->color = options->color == COLOR_ALWAYS || (options->color == COLOR_AUTO && welcome);
}

static bool start_browser(struct str command_line, const char *target, struct error *err)
{
    CLEANUP(string_list_deinit) string_list argv = {0};
    for (struct str word; str_next_field(&command_line, ' ', &word);)
        if (word.len && !str_is(word, "%s"))
            vec_push(&argv, str_dup(word));
    if (!argv.len)
        return false;
    string_list_add(&argv, target);
    vec_push(&argv, NULL);
    const struct command browser = {(const char *const *)argv.items, .output = STDERR_FILENO,
                                    .quiet = true};
    pid_t pid;
    return process_start(&browser, &pid, err);
}

bool open_in_browser(const char *target, struct error *err)
{
    const bool has_desktop = getenv("DISPLAY") || getenv("WAYLAND_DISPLAY");
    AUTO_FREE char *candidates =
        mem_printf("%s:%s:sensible-browser:google-chrome:chromium:firefox",
                   str_of(getenv("BROWSER")).ptr, has_desktop ? "xdg-open" : "");
    for (struct str rest = str_of(candidates), candidate; str_next_field(&rest, ':', &candidate);)
        if (start_browser(candidate, target, err))
            return true;
    return fail(err, "no web browser found; set BROWSER, or install the xdg-utils package");
}

static bool deliver_to_viewer(struct request *request, struct error *err)
{
    const struct viewer *viewer = request->kind->viewer;
    CLEANUP(tempfile_remove) struct tempfile file = {0};
    AUTO_FREE char *suffix = mem_printf(".%s", request->kind->extension);
    if (!tempfile_create(&file, tempfile_directory(), "cprof-", suffix, err))
        return false;
    AUTO_OUT struct out out;
    out_init_fd(&out, file.fd);
    if (!report_write(request, &out, err))
        return false;
    if (!out_flush(&out, err))
        return fail_within(err, "%s", file.path);

    const char *argv[] = {viewer->program, viewer->argument, NULL, NULL};
    argv[viewer->argument ? 2 : 1] = file.path;
    const struct command command = {argv, .package = viewer->package};
    pid_t pid;
    if (!(viewer->program ? process_start(&command, &pid, err) : open_in_browser(file.path, err)))
        return false;
    if (viewer->program && !request->interactive)
        return process_wait(&command, pid, err);
    /* There is no telling when a browser, or a viewer that is not waited for, has read it. */
    tell("opening %s", file.path);
    tempfile_keep(&file);
    return true;
}

static bool deliver_to_file(struct request *request, const char *path, struct error *err)
{
    CLEANUP(outfile_deinit) struct outfile file;
    if (!outfile_open(&file, path, err))
        return fail_within(err, "%s", path);
    file.out.color = request->options->color == COLOR_ALWAYS;
    if (!report_write(request, &file.out, err))
        return false;
    if (!outfile_commit(&file, err))
        return fail_within(err, "%s", path);
    tell("wrote %s", path);
    return true;
}

static char *unused_name(const char *extension)
{
    for (unsigned number = 1;; number++) {
        char *name = mem_printf("profile%03u.%s", number, extension);
        if (access(name, F_OK) != 0)
            return name;
        free(name);
    }
}

bool report_deliver(struct request *request, struct out *standard, struct error *err)
{
    const struct report_kind *kind = request->kind;
    if (request->options->output)
        return deliver_to_file(request, request->options->output, err);
    if (kind->viewer)
        return deliver_to_viewer(request, err);
    if (kind->extension && (standard->columns || request->interactive)) {
        AUTO_FREE char *name = unused_name(kind->extension);
        return deliver_to_file(request, name, err);
    }
    return report_write(request, standard, err) &&
           (out_flush(standard, err) || fail_within(err, "standard output"));
}
