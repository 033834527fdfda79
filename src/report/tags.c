#include "query/label_totals.h"
#include "report/data.h"
#include "util/task.h"

enum { KEY, VALUE, TOTAL, SHARE, UNIT, COLUMNS };

/* JSON has a sheet for each key. The text is pprof's, and no table. */
static const struct sheet_column columns[COLUMNS] = {
    [KEY] = {"key", NULL, COLUMN_NAME, IN_CSV | IN_MARKDOWN},
    [VALUE] = {"value", NULL, COLUMN_NAME, IN_ALL},
    [TOTAL] = {"total", NULL, COLUMN_VALUE, IN_ALL},
    [SHARE] = {"share", NULL, COLUMN_SHARE, IN_MARKDOWN},
    [UNIT] = {"unit", NULL, COLUMN_WORD, IN_CSV},
};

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
    width += text_length(key->key) + 3;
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

static void write_sheet(const struct report *report, const struct label_totals *totals,
                        struct span values, struct json *json)
{
    const struct view *view = &report->view;
    struct sheet sheet = report_sheet(report, columns, COLUMNS, json);
    struct cell cells[COLUMNS] = {[UNIT].text = view_string(view, view_column(view)->unit)};
    sheet_begin(&sheet, "values");
    span_for_each (value, &totals->values, values) {
        cells[KEY].text = value->key;
        cells[VALUE].text = value->value;
        cells[TOTAL].stored = cells[SHARE].stored = value->sum;
        sheet_row(&sheet, STYLE_PLAIN, cells);
    }
    sheet_end(&sheet);
}

static void write_json(const struct report *report, const struct label_totals *totals)
{
    struct json json = data_begin_report(report, "tags");
    json_open(&json, "tags", '[');
    vec_for_each (key, &totals->keys) {
        json_open(&json, NULL, '{');
        json_string(&json, "key", key->key);
        json_number(&json, "total", data_value(report, key->sum));
        write_sheet(report, totals, key->values, &json);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    data_end(&json, report->data);
}

bool write_tags(struct report *report, struct error *err)
{
    CLEANUP(label_totals_deinit) struct label_totals totals;
    if (!label_totals_init(&totals, &report->view, err))
        return false;
    const enum data_format format = report->options->format;
    if (!totals.keys.len)
        warning("%s", report->view.profile.labels.len
                          ? "the filters leave no sample with a label"
                          : "this profile has no labels; a Go program adds them with pprof.Do");
    if (format == FORMAT_TEXT) {
        vec_for_each (key, &totals.keys)
            write_key(report, &totals, key);
    } else if (format == FORMAT_JSON) {
        write_json(report, &totals);
    } else {
        if (format == FORMAT_MARKDOWN)
            markdown_heading(report, report->out);
        write_sheet(report, &totals, (struct span){0, (uint32_t)totals.values.len}, NULL);
    }
    return true;
}
