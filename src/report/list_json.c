/* -list as JSON: the lines that have samples. */
#include "query/listing.h"
#include "report/data.h"
#include "symbols/sources.h"

static void write_routine(struct json *json, const struct report *report,
                          const struct listing *listing, const struct routine *routine,
                          struct source_finder *finder)
{
    static const struct source_file no_file;
    const struct source_file *file =
        routine->file.len ? source_find(finder, routine->recorded_file) : &no_file;
    json_open(json, NULL, '{');
    json_string(json, "name", routine->name);
    json_string(json, "file", routine->file);
    data_cost(json, report, &routine->cost);
    if (file->problem)
        json_string(json, "problem", str_of(file->problem));
    json_open(json, "lines", '[');
    span_for_each (line, &listing->lines, routine->lines) {
        json_open(json, NULL, '{');
        json_int(json, "line", line->number);
        data_cost(json, report, &line->cost);
        if (line->number >= 1 && (uint64_t)line->number <= file->lines.len)
            json_string(json, "source", source_line(file, line->number));
        else
            json_null(json, "source");
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

bool write_list_json(struct report *report, struct error *err)
{
    AUTO_LISTING struct listing listing;
    if (!listing_init(&listing, &report->view, report->request->argument, err))
        return false;
    const struct query *query = &report->options->query;
    AUTO_SOURCE_FINDER struct source_finder *finder =
        source_finder_create(query->source_path, query->trim_path);
    struct json json = data_begin_report(report, "list");
    json_open(&json, "functions", '[');
    vec_for_each (routine, &listing.routines)
        write_routine(&json, report, &listing, routine, finder);
    json_close(&json, ']');
    data_end(&json);
    return true;
}
