/* Where a report goes: a file, a viewer or standard output. */
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "command/command.h"
#include "util/os/infile.h"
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
    const char *const usual = process_browsers();
    AUTO_FREE char *candidates = mem_printf("%s:%s", str_of(getenv("BROWSER")).ptr, usual);
    for (struct str rest = str_of(candidates), candidate; str_next_field(&rest, ':', &candidate);)
        if (start_browser(candidate, target, err))
            return true;
    return fail(err, *usual ? "no web browser found; set BROWSER, or install the xdg-utils package"
                            : "there is no display for a web browser, and BROWSER names none");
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
    if (!(viewer->program ? process_start(&command, &pid, err) : open_in_browser(file.path, err))) {
        const struct error cause = *err;
        return fail(err, "%s; -output=report.%s writes a file instead", cause.message,
                    request->kind->extension);
    }
    if (viewer->program && !request->interactive)
        return process_wait(&command, pid, err);
    /* There is no telling when a browser, or a viewer that is not waited for, has read it. */
    tell("opening %s", file.path);
    tempfile_keep(&file);
    return true;
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat status;
    return path &&
           (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) == 0 &&
           same_file(&status, file);
}

static bool is_run(const struct side *side, const struct stat *file)
{
    vec_for_each (run, &side->runs)
        if (is_file(run->source, file))
            return true;
    return false;
}

static bool is_list(const string_list *sources, const struct stat *file)
{
    vec_for_each (source, sources)
        if ((*source)[0] == '@' && is_file(*source + 1, file))
            return true;
    return false;
}

bool output_spares_inputs(const struct request *request, const char *path, struct error *err)
{
    const struct dataset *data = request->data;
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return true;
    /* A sum holds all that its parts did, so it may replace one. */
    const bool is_sum = request->kind && report_is_profile(request->kind);
    const bool is_input = is_file(data->plan.binary, &file) || is_list(data->plan.sources, &file) ||
                          is_list(base_sources(&request->options->load), &file) ||
                          is_run(&data->base, &file) || (!is_sum && is_run(&data->subject, &file));
    return !is_input ||
           fail(err, "%s is an input, and the report would replace it; choose another file", path);
}

static bool deliver_to_file(struct request *request, const char *path, struct error *err)
{
    if (!output_spares_inputs(request, path, err))
        return false;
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
    const char *output = request->options->output;
    if (output && strcmp(output, "-") != 0)
        return deliver_to_file(request, output, err);
    if (!output && kind->viewer)
        return deliver_to_viewer(request, err);
    if (!output && kind->extension && (standard->columns || request->interactive)) {
        AUTO_FREE char *name = unused_name(kind->extension);
        return deliver_to_file(request, name, err);
    }
    return report_write(request, standard, err) &&
           (out_flush(standard, err) || fail_within(err, "standard output"));
}
