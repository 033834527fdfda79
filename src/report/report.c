#include "report/report.h"

#include "query/rules.h"
#include "util/process.h"
#include "util/tempfile.h"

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

bool report_notation(const struct view *view, const struct options *options,
                     struct notation *notation, struct error *err)
{
    const struct column *column = view_column(view);
    const struct str unit = view_string(view, column->unit), wanted = str_of(options->query.unit);
    *notation = notation_of(unit, wanted);
    notation->factor = 1 / options->divide_by / (double)column->denominator;
    if (!wanted.len || str_is(wanted, "minimum") || str_is(wanted, "auto"))
        return true;
    const bool is_count =
        str_is(wanted, "count") || str_is(wanted, "sample") || str_is(wanted, "unit");
    if (!notation->from && is_count)
        return true;
    notation->suffix = wanted;
    if (unit_ratio(unit, wanted) != 0)
        return true;
    return fail(err,
                unit_find(wanted) ? "cannot show %.*s, whose unit is '%.*s', in %s"
                                  : "cannot show %.*s, whose unit is '%.*s', in '%s': no such unit",
                STR_ARG(view_string(view, column->type)), STR_ARG(unit), wanted.ptr);
}

static bool run_writer(struct request *request, struct out *out, struct error *err)
{
    const struct report_kind *kind = request->kind;
    const struct options *options = request->options;
    struct report report = {request, options, .out = out};
    bool ok =
        kind->compares || (view_init(&report.view, &request->data->profile, &options->query, err) &&
                           report_notation(&report.view, options, &report.notation, err));
    ok = ok && (options->format == FORMAT_TEXT ? kind->write : kind->write_data)(&report, err);
    if (ok)
        vec_for_each (filter, &report.view.unmatched)
            notice("%s matched no samples", *filter);
    view_deinit(&report.view);
    return ok;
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
    return report_check(request->kind, request->options, err) &&
           (request->kind->graphviz ? run_through_graphviz : run_writer)(request, out, err);
}
