/* -list as JSON: the lines that have samples. */
#include "report/code/source_listing.h"
#include "report/data.h"

static void write_routine(struct json *json, struct source_listing *listing,
                          const struct routine *routine)
{
    struct source_walk walk = source_walk_start(listing, routine);
    json_open(json, NULL, '{');
    json_string(json, "name", routine->name);
    json_string(json, "file", routine->file);
    data_cost(json, listing->report, &routine->cost);
    if (walk.file->problem)
        json_string(json, "problem", str_of(walk.file->problem));
    if (walk.doubt)
        json_string(json, "warning", str_of(walk.doubt));
    json_open(json, "lines", '[');
    while (source_walk_next(&walk)) {
        if (!walk.sampled)
            continue;
        json_open(json, NULL, '{');
        json_int(json, "line", walk.number);
        data_cost(json, listing->report, &walk.cost);
        if (walk.in_file)
            json_string(json, "source", walk.text);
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
        write_routine(&json, &listing, routine);
    json_close(&json, ']');
    source_listing_warn(&listing);
    data_end(&json, report->data);
    return true;
}
