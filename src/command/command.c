#include "command/command.h"

#include "compare/rules.h"
#include "util/os/process.h"
#include "util/os/tempfile.h"
#include "util/pattern.h"
#include "util/task.h"

bool report_check(const struct report_kind *kind, const struct options *options, struct error *err)
{
    if (options->fail_if.len && !kind->compares)
        return fail(err, "fail_if needs the compare report, and would be ignored by %s",
                    kind->name);
    vec_for_each (text, &options->fail_if) {
        struct rule rule;
        if (!rule_parse(&rule, str_of(*text), err))
            return false;
    }
    if (options->format == FORMAT_TEXT || kind->formats & 1U << options->format)
        return true;
    AUTO_OUT struct out format = {0}, able = {0};
    option_format(options, option_find(STR("format")), &format);
    for_each_report (other)
        if (other->formats & 1U << options->format)
            out_printf(&able, "%s%s", able.len ? ", " : "", other->name);
    return fail(err, "%s cannot be written as %s; these can: %s", kind->name,
                out_contents(&format).ptr, out_contents(&able).ptr);
}

/* The first function whose name matches, or NULL. */
static const struct function *first_match(const struct profile *profile, const char *text)
{
    struct error ignored;
    AUTO_PATTERN struct pattern *pattern =
        pattern_create(str_of(text), &profile->strings, &ignored);
    vec_for_each (function, &profile->functions)
        if (pattern && pattern_matches(pattern, profile_string(profile, function->name)))
            return function;
    return NULL;
}

/* Adds to the error, if the report's pattern missed a function only by the case of its letters. */
static void hint_at_case(const struct report *report, struct error *err)
{
    const struct profile *profile = &report->view.profile;
    AUTO_FREE char *caseless = mem_printf("(?i)%s", report->argument);
    const struct function *near = first_match(profile, caseless);
    if (near && !first_match(profile, report->argument)) {
        const struct error cause = *err;
        error_set(err, "%s; did you mean %.*s? '%s' ignores case", cause.message,
                  STR_ARG(profile_string(profile, near->name)), caseless);
    }
}

static bool run_writer(struct request *request, struct out *out, struct error *err)
{
    const struct report_kind *kind = request->kind;
    const enum data_format format = request->options->format;
    /* Markdown has a limit on its length, which only a memory buffer can tell. */
    AUTO_OUT struct out page = {0};
    AUTO_REPORT struct report report = {request->data, request->options, request->argument,
                                        .out = format == FORMAT_MARKDOWN ? &page : out};
    if (report_needs(kind) & NEED_SUM && !report_open_view(&report, err))
        return false;
    vec_for_each (filter, &report.view.unmatched)
        warn_unmatched_filter(*filter);
    report_writer *write =
        format == FORMAT_JSON && kind->write_json ? kind->write_json : kind->write;
    const bool written = write(&report, err);
    if (!written && kind->argument)
        hint_at_case(&report, err);
    if (!task_check(err) || !written)
        return false;
    out_str(out, out_contents(&page));
    request->status = report.status;
    return true;
}

static bool run_through_graphviz(struct request *request, struct out *out, struct error *err)
{
    CLEANUP(tempfile_remove) struct tempfile source = {0};
    if (!tempfile_create(&source, tempfile_directory(), "cprof-", ".dot", err))
        return false;
    AUTO_OUT struct out graph, picture = {0};
    out_init_fd(&graph, source.fd);
    AUTO_FREE char *format = mem_printf("-T%s", request->kind->graphviz);
    const struct command dot = {(const char *[]){"dot", format, source.path, NULL},
                                .package = "graphviz"};
    if (!run_writer(request, &graph, err) || !out_flush(&graph, err) ||
        !process_capture(dot, &picture, err))
        return false;
    out_str(out, out_contents(&picture));
    return true;
}

bool report_write(struct request *request, struct out *out, struct error *err)
{
    struct task reporting = {0};
    task_enter(&reporting);
    const bool ok =
        report_check(request->kind, request->options, err) &&
        (request->kind->graphviz ? run_through_graphviz : run_writer)(request, out, err);
    task_leave(&reporting);
    if (ok) {
        /* Warnings come below the report. The caller's own flush finds any failure of this one. */
        struct error later;
        (void)!out_flush(out, &later);
        warnings_repeat(&reporting.warnings, NULL);
    }
    string_list_deinit(&reporting.warnings);
    return ok;
}
