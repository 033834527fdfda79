#include "report/source_listing.h"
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

/* Every line with samples is written, whether or not the file has it. */
static void write_lines(const struct report *report, const struct listing *listing,
                        const struct routine *routine, const struct source_file *file)
{
    const struct listed_line *next = listing->lines.items + routine->lines.first;
    const struct listed_line *const end = next + routine->lines.count;
    const int64_t length = (int64_t)file->lines.len, last = MIN(routine->last_line, length);
    for (; next < end && next->number < routine->first_line && next->number <= length; next++)
        write_line(report, next->number, &next->cost, source_line(file, next->number));
    for (int64_t number = routine->first_line; number <= last; number++) {
        const bool sampled = next < end && next->number == number;
        write_line(report, number, sampled ? &next++->cost : &(struct cost){0},
                   source_line(file, number));
    }
    if (next < end && !file->problem)
        out_printf(
            report->out,
            " Warning: the file has only %jd lines, so it is not the one that was profiled\n",
            (intmax_t)length);
    for (; next < end; next++)
        write_line(report, next->number, &next->cost, STR(""));
}

static void write_routine(const struct report *report, const struct listing *listing,
                          const struct routine *routine, const struct source_file *file)
{
    struct out *out = report->out;
    out_routine_heading(report, routine->name, routine->file, &routine->cost);
    if (file->problem) {
        out_puts(out, " Error: ");
        out_text(out, str_of(file->problem));
        out_char(out, '\n');
    }
    write_lines(report, listing, routine, file);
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
            write_routine(report, &listing.costs, routine, source_listing_file(&listing, routine));
        } else if (routine == &vec_last(&listing.costs.routines) ||
                   !str_equal(routine[1].name, routine->name)) {
            out_puts(out, "No source information for ");
            out_text(out, routine->name);
            out_char(out, '\n');
        }
    }
    source_listing_finish(&listing);
    return true;
}
