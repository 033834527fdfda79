/* What the formats of -format have in common. docs/output.md lists their fields. */
#pragma once

#include "encode/sheet.h"
#include "report/writers.h"

report_writer write_compare;
report_writer write_tree_json, write_peek_json, write_traces_json, write_list_json;

/* A sheet of the view's values, in the report's format. `json` is used only if that is JSON. */
struct sheet report_sheet(const struct report *report, const struct sheet_column *columns,
                          size_t count, struct json *json);

/* A stored value in the profile's own unit, whatever -unit says. */
amount data_value(const struct report *report, int64_t value);

/* Opens a report's object with the name of the report, and the type and unit of its values. */
struct json data_begin(struct out *out, const char *name, const struct view *view);
/* The same, with the total and the duration of the report's view. */
struct json data_begin_report(const struct report *report, const char *name);
/* Adds the warnings, and closes the object. */
void data_end(struct json *json, const struct dataset *data);
/* The member "warnings", if there are any: those that loading gave, and the current task's. */
void data_warnings(struct json *json, const struct dataset *data);

/* The parts of a node's label that the granularity has. */
struct code_place node_place(const struct nodes *nodes, uint32_t node);
/* Members of the open object: the node's label and those parts. */
void data_node(struct json *json, struct nodes *nodes, uint32_t node);
void data_cost(struct json *json, const struct report *report, const struct cost *cost);
/* Both of those for a vertex. */
void data_vertex(struct json *json, const struct report *report, const struct graph *graph,
                 uint32_t vertex);

/* Opens a Markdown page with the sample type, the total and the filters. */
void markdown_heading(const struct report *report, struct out *page);
/* A paragraph that lists the active filters, if there are any. */
void markdown_filters(const struct options *options, struct out *page);
