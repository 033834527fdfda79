#include "report/report.h"

#include "util/task.h"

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

bool report_open_view(struct report *report, struct error *err)
{
    return view_init(&report->view, &report->data->profile, &report->options->query, err) &&
           report_notation(&report->view, report->options, &report->notation, err);
}

void report_deinit(struct report *report)
{
    view_deinit(&report->view);
}

void warn_unmatched_filter(const char *name)
{
    warning("%s matched no samples", name);
}
