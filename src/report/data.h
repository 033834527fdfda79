/* The writers behind -format, and what they have in common. docs/output.md lists their fields. */
#pragma once

#include "report/json.h"
#include "report/writers.h"

/* Writes text too. */
report_writer write_compare;
report_writer write_top_data, write_tags_data;
report_writer write_tree_json, write_peek_json, write_traces_json, write_list_json;

/* A stored value in the profile's own unit, whatever -unit says. */
long double data_value(const struct report *report, int64_t value);

/* Opens a report's object with the name of the report, and the type and unit of its values. */
struct json data_begin(struct out *out, const char *name, const struct view *view);
/* The same, with the total and the duration of the report's view. */
struct json data_begin_report(const struct report *report, const char *name);
void data_end(struct json *json);

/* Members of the open object: the node's label and those of its parts that the granularity has. */
void data_node(struct json *json, struct nodes *nodes, uint32_t node);
void data_cost(struct json *json, const struct report *report, const struct cost *cost);
/* Both of those for a vertex. */
void data_vertex(struct json *json, const struct report *report, const struct graph *graph,
                 uint32_t vertex);

/* The notation for a Markdown page, where a unit that only the profile names cannot be trusted. */
struct notation markdown_notation(struct notation notation);
/* Opens a Markdown page with the sample type, the total and the filters. */
void markdown_heading(const struct report *report, struct out *page);
/* A paragraph that lists the active filters, if there are any. */
void markdown_filters(const struct options *options, struct out *page);
