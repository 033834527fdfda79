#include "report/series/series.h"

#include "encode/markdown.h"
#include "util/task.h"

enum { ROWS_FOR_PEOPLE = 25 };

void series_init(struct grid *grid, const struct report *report, const struct query *query,
                 bool across_builds)
{
    const enum measure measure = report->options->sort == SORT_CUM ? MEASURE_CUM : MEASURE_FLAT;
    grid_init(grid, query, measure, across_builds);
}

static bool add_run(void *grid, const struct run *run, struct profile *profile, struct error *err)
{
    return grid_add_run(grid, run->name, profile, err);
}

bool series_add_runs(struct grid *grid, const struct report *report, const struct side *side,
                     struct error *err)
{
    if (!side_visit(report->data, side, add_run, grid, err))
        return false;
    if (!grid->set.is_misled)
        return true;
    grid_restart(grid);
    return series_add_runs(grid, report, side, err);
}

bool series_settle(struct report *report, const struct grid *grid, struct error *err)
{
    vec_for_each (filter, &grid->set.unmatched)
        warn_unmatched_filter(*filter);
    if (!report_notation(&grid->set.view, report->options, &report->notation, err))
        return false;
    if (report->options->format == FORMAT_MARKDOWN)
        report->notation = markdown_notation(report->notation);
    return true;
}

double series_row_fraction(const struct options *options)
{
    return options->trim ? options->nodefraction : 0;
}

size_t series_row_limit(const struct options *options)
{
    if (!options->trim || options->nodecount >= 0)
        return options->trim ? (size_t)options->nodecount : 0;
    return 1U << options->format & FOR_PEOPLE ? ROWS_FOR_PEOPLE : 0;
}

void series_heading(const struct report *report, const struct grid *grid, const char *about)
{
    const struct view *view = &grid->set.view;
    struct out *out = report->out;
    const char *measure = grid->measure == MEASURE_CUM ? "cum" : "flat";
    if (report->options->format == FORMAT_MARKDOWN) {
        out_puts(out, view->query->mean ? "Mean " : "");
        out_markdown_code(out, view_string(view, view_column(view)->type));
        out_printf(out, " (%s): %s\n\n", measure, about);
        markdown_filters(report->options, out);
        return;
    }
    out_puts(out, "Type: ");
    out_sample_type(out, view);
    out_printf(out, " (%s)\n", measure);
    legend_filters(report->options, out);
    out_printf(out, "%s\n", about);
}

void series_footer(const struct report *report, size_t omitted)
{
    if (omitted)
        out_printf(report->out, "%s%zu more %s; -trim=false shows all.\n",
                   report->options->format == FORMAT_MARKDOWN ? "\n" : "", omitted,
                   omitted == 1 ? "row" : "rows");
}
