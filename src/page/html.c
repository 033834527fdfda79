/* The page's frame, and -html: the page with all of its data in it. */
#include "encode/markup.h"
#include "page/data.h"
#include "page/page.h"
#include "report/assets.h"
#include "report/data.h"

/* These are shared among the sample types, and keep a file to a few megabytes. */
enum { FILE_BRANCHES = 400000, FILE_ROWS = 40000, MAX_FILE_TYPES = 16 };

char *page_policy(const char *nonce)
{
    return mem_printf("default-src 'none'; script-src 'nonce-%s'; style-src 'nonce-%s'; "
                      "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'",
                      nonce, nonce);
}

void page_write(struct out *out, struct str title, struct str data, const char *nonce)
{
    AUTO_FREE char *policy = page_policy(nonce);
    out_printf(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<link rel=\"icon\" href=\"data:image/svg+xml,%%3Csvg "
        "xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%%3E%%3Cpath fill='%%23e8622c' "
        "d='M1 1h14v4H1zM1 6h9v4H1zM1 11h5v4H1z'/%%3E%%3C/svg%%3E\">\n<title>",
        policy);
    out_markup(out, title);
    out_printf(out, " \u00b7 cprof</title>\n<style nonce=\"%s\">\n", nonce);
    out_str(out, page_style);
    out_puts(out, "</style>\n");
    out_str(out, page_body);
    out_puts(out, "<script id=\"data\" type=\"application/json\">");
    out_str(out, data);
    out_printf(out, "</script>\n<script nonce=\"%s\">\n", nonce);
    out_str(out, page_script);
    out_puts(out, "</script>\n</html>\n");
}

/* A comparison that cannot be made, of an empty side for one, is no reason to have no file. */
static void write_comparison(const struct report *report, struct json *json)
{
    struct options options = *report->options;
    options.format = FORMAT_JSON;
    AUTO_OUT struct out comparison = {0};
    struct error err;
    if (write_compare(&(struct report){report->data, &options, .out = &comparison}, &err))
        json_string(json, "comparison", out_contents(&comparison));
    else
        json_string(json, "comparisonError", str_of(err.message));
}

static bool write_sample_type(const struct report *whole, uint32_t column, size_t type_count,
                              struct json *json, struct error *err)
{
    AUTO_FREE char *index = mem_printf("%u", column);
    struct options options = *whole->options;
    options.query.sample_index = index;
    if (column != whole->view.column)
        options.query.unit = NULL; /* it may be of another dimension */
    AUTO_REPORT struct report report = {whole->data, .options = &options};
    if (!report_open_view(&report, err))
        return false;
    AUTO_PAGE_SOURCE struct page_source source;
    page_source_init(&source, &report, json);
    json_open(json, NULL, '{');
    page_write_scale(json, &report);
    page_write_top(&source, NULL, FILE_ROWS / type_count);
    /* The whole tree of a huge profile is not worth building only to find it too large. */
    const size_t branches = FILE_BRANCHES / type_count;
    const bool huge = report.view.profile.frames.len > 4 * (size_t)FILE_BRANCHES;
    page_write_tree(&source, "tree",
                    (struct tree_params){.least_share = huge ? 1 / (double)branches : 0}, branches);
    if (report.data->base.runs.len)
        write_comparison(&report, json);
    json_close(json, '}');
    return true;
}

bool write_html(struct report *report, struct error *err)
{
    const struct dataset *data = report->data;
    AUTO_OUT struct out text = {0};
    struct json json = {.out = &text};
    json_open(&json, NULL, '{');
    page_write_about(&json, data, report->options);
    /* The chosen sample type comes first. */
    const uint32_t columns = (uint32_t)data->profile.columns.len;
    const uint32_t count = MIN(columns, MAX_FILE_TYPES);
    json_open(&json, "stored", '[');
    for (uint32_t i = 0; i < count; i++)
        if (!write_sample_type(report, (report->view.column + i) % columns, count, &json, err))
            return false;
    json_close(&json, ']');
    json_close(&json, '}');
    /* A file is the same on every run, so its nonce comes from its data. */
    AUTO_FREE char *nonce = mem_printf("%08x", stable_hash(out_contents(&text)));
    page_write(report->out, profile_title(data), out_contents(&text), nonce);
    return true;
}
