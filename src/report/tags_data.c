/* -tags as JSON, CSV and Markdown. */
#include "query/label_totals.h"
#include "report/csv.h"
#include "report/data.h"
#include "report/markdown.h"

static void write_json(const struct report *report, const struct label_totals *totals)
{
    struct json json = data_begin_report(report, "tags");
    json_open(&json, "tags", '[');
    vec_for_each (key, &totals->keys) {
        json_open(&json, NULL, '{');
        json_string(&json, "key", key->key);
        json_number(&json, "total", data_value(report, key->sum));
        json_open(&json, "values", '[');
        span_for_each (value, &totals->values, key->values) {
            json_open(&json, NULL, '{');
            json_string(&json, "value", value->value);
            json_number(&json, "total", data_value(report, value->sum));
            json_close(&json, '}');
        }
        json_close(&json, ']');
        json_close(&json, '}');
    }
    json_close(&json, ']');
    data_end(&json);
}

static void write_csv(const struct report *report, const struct label_totals *totals)
{
    const struct view *view = &report->view;
    struct csv csv = {.out = report->out};
    out_puts(csv.out, "key,value,total,unit\n");
    vec_for_each (value, &totals->values) {
        csv_text(&csv, value->key);
        csv_text(&csv, value->value);
        csv_number(&csv, data_value(report, value->sum));
        csv_text(&csv, view_string(view, view_column(view)->unit));
        csv_end_row(&csv);
    }
}

static void write_markdown(const struct report *report, const struct label_totals *totals)
{
    const struct notation notation = markdown_notation(report->notation);
    AUTO_OUT struct out page = {0};
    markdown_heading(report, &page);
    out_puts(&page, "| total | share | key | value |\n|--:|--:|:--|:--|\n");
    size_t written = 0;
    for (; written < totals->values.len && !markdown_is_full(&page); written++) {
        const struct label_total *value = &totals->values.items[written];
        out_printf(&page, "| %s | %s | ", format_value(&notation, value->sum).text,
                   format_percent(value->sum, report->view.total).text);
        out_markdown_cell(&page, value->key);
        out_puts(&page, " | ");
        out_markdown_cell(&page, value->value);
        out_puts(&page, " |\n");
    }
    out_markdown_omitted(&page, totals->values.len - written);
    out_str(report->out, out_contents(&page));
}

bool write_tags_data(struct report *report, struct error *err)
{
    CLEANUP(label_totals_deinit) struct label_totals totals;
    if (!label_totals_init(&totals, &report->view, err))
        return false;
    const enum data_format format = report->options->format;
    (format == FORMAT_JSON  ? write_json
     : format == FORMAT_CSV ? write_csv
                            : write_markdown)(report, &totals);
    return true;
}
