/* The columns that the text reports share. */
#include "report/writers.h"

void out_value(struct out *out, const struct notation *notation, int64_t value, size_t width)
{
    const struct quantity q = format_value(notation, value);
    out_pad(out, notation->suffix.len ? utf8_length(quantity_str(&q)) : q.len, width);
    out_str(out, quantity_str(&q));
}

void out_value_or_dot(struct out *out, const struct notation *notation, int64_t value, size_t width)
{
    if (value) {
        out_value(out, notation, value, width);
    } else {
        out_pad(out, 1, width);
        out_char(out, '.');
    }
}

void out_percent(struct out *out, int64_t part, int64_t whole)
{
    const struct quantity q = format_percent(part, whole);
    out_char(out, ' ');
    out_str(out, quantity_str(&q));
}

void out_cost_columns(const struct report *report, int64_t flat, int64_t running_flat, int64_t cum)
{
    struct out *out = report->out;
    out_value(out, &report->notation, flat, 10);
    out_percent(out, flat, report->view.total);
    out_percent(out, running_flat, report->view.total);
    out_char(out, ' ');
    out_value(out, &report->notation, cum, 10);
    out_percent(out, cum, report->view.total);
}

void out_routine_heading(const struct report *report, struct str name, struct str file,
                         const struct cost *cost)
{
    struct out *out = report->out;
    const int64_t cum = weight_value(&report->view, cost->cum);
    out_style_begin(out, STYLE_BOLD);
    out_puts(out, "ROUTINE ======================== ");
    out_text(out, name);
    out_puts(out, file.len ? " in " : "");
    out_text(out, file);
    out_style_end(out, STYLE_BOLD);
    out_char(out, '\n');
    out_value(out, &report->notation, weight_value(&report->view, cost->flat), 10);
    out_char(out, ' ');
    out_value(out, &report->notation, cum, 10);
    out_puts(out, " (flat, cum)");
    out_percent(out, cum, report->view.total);
    out_puts(out, " of Total\n");
}

enum style heat_of(const struct view *view, int64_t value)
{
    const double share = view->total ? (double)value / (double)view->total : 0;
    if (view->has_negatives)
        return value > 0 ? STYLE_GREW : value < 0 ? STYLE_SHRANK : STYLE_PLAIN;
    return share >= 0.1 ? STYLE_HOT : share >= 0.02 ? STYLE_WARM : STYLE_PLAIN;
}

static struct str span_text(const char *text, const struct span *span)
{
    return (struct str){text + span->first, span->count};
}

static int compare_spans(const void *a, const void *b, void *text)
{
    return str_compare(span_text(text, a), span_text(text, b));
}

void out_label_groups(struct out *out, const struct view *view, uint32_t set, bool text,
                      label_group_writer *write, const char *separator)
{
    const struct span labels = view->profile.label_sets.items[set];
    const struct label *first = view->profile.labels.items + labels.first,
                       *end = first + labels.count;
    AUTO_OUT struct out written = {0};
    AUTO_VEC VEC(struct span) groups = {0};
    for (const struct label *next = first; first < end; first = next) {
        while (next < end && next->key == first->key && !next->text == !first->text)
            next++;
        if ((first->text != 0) == text) {
            const size_t start = written.len;
            write(view, first, (size_t)(next - first), &written);
            vec_push(&groups, (struct span){(uint32_t)start, (uint32_t)(written.len - start)});
        }
    }
    vec_sort(&groups, compare_spans, written.data);
    vec_for_each (group, &groups) {
        out_puts(out, group == groups.items ? "" : separator);
        out_str(out, span_text(written.data, group));
    }
}
