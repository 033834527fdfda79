#include "report/code/source_listing.h"
#include "report/writers.h"

static void write_line(const struct report *report, int64_t number, const struct cost *cost,
                       struct str text)
{
    struct out *out = report->out;
    const int64_t flat = weight_value(&report->view, cost->flat),
                  cum = weight_value(&report->view, cost->cum);
    const enum style style = heat_of(&report->view, cum);
    out_style_begin(out, style);
    out_value_or_dot(out, &report->notation, flat, 10);
    out_char(out, ' ');
    out_value_or_dot(out, &report->notation, cum, 10);
    out_char(out, ' ');
    out_int(out, number, 6);
    out_char(out, ':');
    out_text(out, text);
    out_style_end(out, style);
    out_char(out, '\n');
}

static void write_routine(struct source_listing *listing, const struct routine *routine)
{
    const struct report *report = listing->report;
    struct out *out = report->out;
    struct source_walk walk = source_walk_start(listing, routine);
    out_routine_heading(report, routine->name, routine->file, &routine->cost);
    if (walk.file->problem) {
        out_puts(out, " Error: ");
        out_text(out, str_of(walk.file->problem));
        out_char(out, '\n');
    }
    const int64_t length = (int64_t)walk.file->lines.len;
    for (bool explained = walk.file->problem; source_walk_next(&walk);) {
        if (walk.number > length && !explained)
            out_printf(
                out,
                " Warning: the file has only %jd lines, so it is not the one that was profiled\n",
                (intmax_t)length);
        explained |= walk.number > length;
        write_line(report, walk.number, &walk.cost, walk.text);
    }
}

bool write_list(struct report *report, struct error *err)
{
    AUTO_SOURCE_LISTING struct source_listing listing;
    if (!source_listing_init(&listing, report, err))
        return false;
    struct out *out = report->out;
    out_printf(out, "Total: %s\n", format_value(&report->notation, report->view.total).text);
    vec_for_each (routine, &listing.costs.routines) {
        if (routine->file.len) {
            write_routine(&listing, routine);
        } else if (routine == &vec_last(&listing.costs.routines) ||
                   !str_equal(routine[1].name, routine->name)) {
            out_puts(out, "No source information for ");
            out_text(out, routine->name);
            out_char(out, '\n');
        }
    }
    source_listing_warn(&listing);
    return true;
}
