/* The page's frame, and -html: the page with all of its data in it. */
#include "encode/markup.h"
#include "page/data.h"
#include "page/page.h"
#include "report/assets.h"
#include "report/data.h"

/* These are shared among the sample types, and keep a file to a few megabytes. */
enum { FILE_BRANCHES = 400000, FILE_ROWS = 40000, FILE_CALLS = 200000, MAX_FILE_TYPES = 16 };

struct page_file {
    const struct report *report;
    struct json json;
    struct pool texts;     /* of the names of all sample types */
    struct page_sums sums; /* of the last sample type */
    size_t type_count, types_left, branches_left;
};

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
    options.nodecount = 0; /* the page cuts the rows, after it has searched and sorted them */
    AUTO_OUT struct out comparison = {0};
    struct error err;
    if (write_compare(&(struct report){report->data, &options, .out = &comparison}, &err))
        json_string(json, "comparison", out_contents(&comparison));
    else
        json_string(json, "comparisonError", str_of(err.message));
}

/* An earlier sample type may take what it needs, but for a quarter of each later one's share. */
static void write_tree_of_type(struct page_file *file, struct page_source *source)
{
    const size_t reserved = --file->types_left * (FILE_BRANCHES / file->type_count / 4);
    file->branches_left -= page_write_whole_tree(source, file->branches_left - reserved);
}

static bool write_sample_type(struct page_file *file, uint32_t column, struct error *err)
{
    const struct report *whole = file->report;
    struct json *json = &file->json;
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
    page_source_take_sums(&source, &file->sums);
    json_open(json, NULL, '{');
    page_write_scale(&source);
    page_write_top(&source, NULL, FILE_ROWS / file->type_count);
    page_write_calls(&source, NULL, FILE_ROWS / file->type_count, FILE_CALLS / file->type_count);
    write_tree_of_type(file, &source);
    file->sums = source.sums;
    source.sums = (struct page_sums){0};
    name_list_write(&source.names, &file->texts, json);
    name_list_write_origins(&source.names, &file->texts, json);
    if (report.data->base.runs.len)
        write_comparison(&report, json);
    json_close(json, '}');
    return true;
}

static bool write_data(struct page_file *file, struct error *err)
{
    const struct report *report = file->report;
    const size_t columns = report->data->profile.columns.len;
    file->type_count = file->types_left = MIN(columns, MAX_FILE_TYPES);
    json_open(&file->json, NULL, '{');
    page_write_about(&file->json, report->data, report->options);
    /* The chosen sample type comes first. */
    json_open(&file->json, "stored", '[');
    for (size_t i = 0; i < file->type_count; i++)
        if (!write_sample_type(file, (uint32_t)((report->view.column + i) % columns), err))
            return false;
    json_close(&file->json, ']');
    name_list_write_texts(&file->texts, &file->json);
    json_close(&file->json, '}');
    return true;
}

bool write_html(struct report *report, struct error *err)
{
    AUTO_OUT struct out text = {0};
    struct page_file file = {report, {.out = &text}, .branches_left = FILE_BRANCHES};
    pool_init(&file.texts);
    const bool written = write_data(&file, err);
    pool_deinit(&file.texts);
    page_sums_deinit(&file.sums);
    if (!written)
        return false;
    /* A file is the same on every run, so its nonce comes from its data. */
    AUTO_FREE char *nonce = mem_printf("%08x", stable_hash(out_contents(&text)));
    page_write(report->out, profile_title(report->data), out_contents(&text), nonce);
    return true;
}
