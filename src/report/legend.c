/* The lines that head a report. */
#include <math.h>
#include <time.h>

#include "report/writers.h"
#include "util/path.h"

enum { MAX_FILTER_LENGTH = 80, NANOS_PER_SECOND = 1000000000 };

void out_time(struct out *out, int64_t nanos, bool precise)
{
    const time_t seconds = nanos / NANOS_PER_SECOND - (nanos % NANOS_PER_SECOND < 0);
    int64_t fraction = (nanos % NANOS_PER_SECOND + NANOS_PER_SECOND) % NANOS_PER_SECOND;
    struct tm local;
    localtime_r(&seconds, &local);
    char text[64];
    out_write(out, text, strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", &local));
    if (precise && fraction) {
        int digits = 9;
        for (; fraction % 10 == 0; digits--)
            fraction /= 10;
        out_printf(out, ".%0*d", digits, (int)fraction);
    }
    out_write(out, text, strftime(text, sizeof text, precise ? " %z %Z" : " %Z", &local));
}

void out_sample_type(struct out *out, const struct view *view)
{
    out_puts(out, view->query->mean ? "mean_" : "");
    out_text(out, view_string(view, view_column(view)->type));
}

static void write_field(struct out *out, const char *name, struct str value)
{
    if (!value.len)
        return;
    out_puts(out, name);
    out_text(out, value);
    out_char(out, '\n');
}

static void write_duration(const struct report *report, struct out *out)
{
    const struct view *view = &report->view;
    const struct notation nanos = notation_of(STR("ns"), STR(""));
    const int64_t duration = view->profile.duration_nanos;
    out_printf(out, "Duration: %s, Total samples = %s ", format_value(&nanos, duration).text,
               format_value(&report->notation, view->total).text);
    const struct unit *unit = report->notation.from;
    if (unit && unit->dimension == DIMENSION_TIME && view->total) {
        const double total =
            (double)view->total * unit->size / (double)view_column(view)->denominator;
        out_printf(out, "(%s)", format_percent((int64_t)fmin(fabs(total), 0x1p62), duration).text);
    }
    out_char(out, '\n');
}

void legend_profile(const struct report *report, struct out *out)
{
    const struct view *view = &report->view;
    const struct profile *p = &view->profile;
    const struct mapping *main = &p->mappings.items[0];
    if (main->file)
        write_field(out, "File: ", path_base(profile_string(p, main->file)));
    write_field(out, "Build ID: ", profile_string(p, main->build_id));
    vec_for_each (comment, &p->comments) {
        if (!str_starts_with(profile_string(p, *comment), STR("#"))) {
            out_text_lines(out, profile_string(p, *comment));
            out_char(out, '\n');
        }
    }
    if (view_column(view)->type || view->query->mean) {
        out_puts(out, "Type: ");
        out_sample_type(out, view);
        out_char(out, '\n');
    }
    write_field(out, "Doc: ", profile_string(p, p->doc_url));
    if (p->time_nanos) {
        out_puts(out, "Time: ");
        out_time(out, p->time_nanos, false);
        out_char(out, '\n');
    }
    if (p->duration_nanos)
        write_duration(report, out);
}

static void write_filter(struct out *out, const char *name, const char *value, bool *first)
{
    AUTO_FREE char *line = mem_printf("%s=%s", name, value);
    size_t length = MIN(strlen(line), MAX_FILTER_LENGTH);
    while ((line[length] & 0xc0) == 0x80)
        length--;
    out_puts(out, *first ? "Active filters:\n   " : "   ");
    out_text(out, (struct str){line, length});
    out_puts(out, line[length] ? "\u2026\n" : "\n");
    *first = false;
}

void legend_filters(const struct options *options, struct out *out)
{
    static const char *const names[] = {
        "focus",   "ignore",  "hide",      "show",       "show_from", "tagfocus", "tagignore",
        "tagshow", "taghide", "focus_row", "ignore_row", "hide_row",  "own",      "time"};
    bool first = true;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct option *option = option_find(str_of(names[i]));
        /* These entries are not the alternatives of a pattern, so '|' would misdescribe them. */
        if (option->means == MEANS_ROW || strcmp(names[i], "tagfocus") == 0) {
            const string_list *entries = option_entries(options, option);
            vec_for_each (entry, entries)
                write_filter(out, names[i], *entry, &first);
            continue;
        }
        AUTO_OUT struct out value = {0};
        option_format(options, option, &value);
        if (value.len)
            write_filter(out, names[i], out_contents(&value).ptr, &first);
    }
}

static void write_dropped(const struct report *report, struct out *out, size_t count,
                          const char *what, const char *measure, double fraction)
{
    const double limit = fmin(fabs((double)report->view.total * fraction), 0x1p62);
    if (count)
        out_printf(out, "Dropped %zu %s%s (%s <= %s)\n", count, what, count > 1 ? "s" : "", measure,
                   format_value(&report->notation, (int64_t)limit).text);
}

void legend_graph(const struct report *report, const struct graph *graph, struct out *out)
{
    const int64_t total = report->view.total;
    int64_t shown = 0;
    vec_for_each (vertex, &graph->shown)
        shown = add_clamped(shown, graph_flat(graph, *vertex));
    legend_filters(report->options, out);
    const struct quantity share = format_percent(shown, total);
    out_printf(out, "Showing nodes accounting for %s, %s of %s total\n",
               format_value(&report->notation, shown).text, str_trim(quantity_str(&share)).ptr,
               format_value(&report->notation, total).text);
    if (!total)
        return;
    write_dropped(report, out, graph->dropped_nodes, "node", "cum", report->options->nodefraction);
    write_dropped(report, out, graph->dropped_edges, "edge", "freq", report->options->edgefraction);
    if (graph->shown.len < graph->eligible)
        out_printf(out, "Showing top %zu nodes out of %zu\n", graph->shown.len, graph->eligible);
}

void legend_text(const struct report *report, const struct graph *graph)
{
    if (!report->options->compact_labels)
        legend_profile(report, report->out);
    legend_graph(report, graph, report->out);
}
