#include "query/label_totals.h"
#include "report/writers.h"

/* "1.20s (12.00%):", or without the share if there is no total. */
static struct str value_cell(const struct report *report, int64_t sum, struct out *cell)
{
    out_clear(cell);
    out_value(cell, &report->notation, sum, 0);
    if (report->view.total > 0) {
        out_puts(cell, " (");
        out_puts(cell, format_percent(sum, report->view.total).text);
        out_char(cell, ')');
    }
    out_char(cell, ':');
    return out_contents(cell);
}

static void write_key(const struct report *report, const struct label_totals *totals,
                      const struct label_key_total *key)
{
    struct out *out = report->out;
    const int64_t total = report->view.total;
    out_char(out, ' ');
    out_text(out, key->key);
    out_printf(out, ": Total %s of %s", format_value(&report->notation, key->sum).text,
               format_value(&report->notation, total).text);
    if (total > 0)
        out_printf(out, " (%s)", format_percent(key->sum, total).text);
    out_char(out, '\n');

    /* Equal sums are adjacent, and a label with very many values has few distinct ones. */
    const struct label_total *first = totals->values.items + key->values.first;
    AUTO_OUT struct out cell = {0};
    size_t width = 0, used = 0;
    span_for_each (value, &totals->values, key->values) {
        if (value == first || value->sum != value[-1].sum)
            used = utf8_length(value_cell(report, value->sum, &cell));
        width = MAX(width, used);
    }
    width += text_width(key->key) + 3;
    span_for_each (value, &totals->values, key->values) {
        if (value == first || value->sum != value[-1].sum)
            used = utf8_length(value_cell(report, value->sum, &cell));
        out_pad(out, used, width);
        out_str(out, out_contents(&cell));
        out_char(out, ' ');
        out_text(out, value->value);
        out_char(out, '\n');
    }
    out_char(out, '\n');
}

bool write_tags(struct report *report, struct error *err)
{
    CLEANUP(label_totals_deinit) struct label_totals totals;
    if (!label_totals_init(&totals, &report->view, err))
        return false;
    vec_for_each (key, &totals.keys)
        write_key(report, &totals, key);
    return true;
}
