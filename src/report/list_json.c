/* -list as JSON: the lines that have samples. */
#include "report/data.h"
#include "report/source_listing.h"

static void write_routine(struct json *json, const struct report *report,
                          const struct listing *listing, const struct routine *routine,
                          const struct source_file *file)
{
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
    AUTO_SOURCE_LISTING struct source_listing listing;
    if (!source_listing_init(&listing, report, err))
        return false;
    struct json json = data_begin_report(report, "list");
    json_open(&json, "functions", '[');
    vec_for_each (routine, &listing.costs.routines)
        write_routine(&json, report, &listing.costs, routine,
                      source_listing_file(&listing, routine));
    json_close(&json, ']');
    data_end(&json);
    source_listing_finish(&listing);
    return true;
}
