/* The writer of each report, and what they have in common. */
#pragma once

#include "query/graph.h"
#include "report/report.h"
#include "util/text.h"

report_writer write_top, write_tree, write_peek, write_list, write_traces, write_tags, write_raw;
report_writer write_comments, write_dot, write_callgrind, write_proto, write_topproto;
report_writer write_disasm, write_weblist;

/* A report's nodes and graph. */
struct report_graph {
    struct nodes nodes;
    struct graph graph;
};

#define AUTO_REPORT_GRAPH CLEANUP(report_graph_deinit)

enum { DEFAULT_GRAPH_NODES = 80 };

/* The trimming and order that the options ask for; `default_count` stands for an unset nodecount.
 */
struct graph_params report_graph_params(const struct report *report, size_t default_count);
/* The granularity that the options ask for. */
struct node_shape report_node_shape(const struct report *report);
/* How a report writes values. Its unit must keep the smallest from becoming 0. */
enum precision { TWO_DECIMALS, WHOLE_NUMBERS };
/* The smaller of a row's value and `so_far`, in which 0 stands for no value. */
uint64_t smallest_value(const struct view *view, const struct cost *cost, uint64_t so_far);
/* Settles the report's notation on one unit that suits its rows, unless -unit chose one. */
void report_settle_unit(struct report *report, uint64_t smallest_row, enum precision precision);
/* Also settles the unit, if there are rows. */
void report_graph_init(struct report_graph *g, struct report *report, struct node_shape shape,
                       const struct graph_params *params);
void report_graph_deinit(struct report_graph *g);

/* The graphs of -top and of -tree, and of -peek, whose pattern is `around`. */
void top_graph_init(struct report_graph *g, struct report *report);
void tree_graph_init(struct report_graph *g, struct report *report);
/* Keeps in `g->graph.shown` only the matches, and fails if there is none. `g` starts as zeros. */
MUST_CHECK bool peek_graph_init(struct report_graph *g, struct report *report, struct error *err);

/* The legends write whole lines, escaped for a terminal. */

/* "File:", "Type:", "Duration:" and the like. */
void legend_profile(const struct report *report, struct out *out);
/* "Active filters:", if there are any. */
void legend_filters(const struct options *options, struct out *out);
/* The filters, and how much of the total the graph's vertices account for. */
void legend_graph(const struct report *report, const struct graph *graph, struct out *out);
/* What a text report starts with: all of the above, or less under -compact_labels. */
void legend_text(const struct report *report, const struct graph *graph);

/* The name of the sample type, with "mean_" before it under -mean. */
void out_sample_type(struct out *out, const struct view *view);
/* Local time as "2006-01-02 15:04:05 MST"; `precise` adds the fraction and the zone's offset. */
void out_time(struct out *out, int64_t nanos, bool precise);

/* Right-aligned in `width` columns. */
void out_value(struct out *out, const struct notation *notation, int64_t value, size_t width);
/* The same, but 0 is ".". */
void out_value_or_dot(struct out *out, const struct notation *notation, int64_t value,
                      size_t width);
/* A space, and six columns. */
void out_percent(struct out *out, int64_t part, int64_t whole);
/* The five columns of -top: flat, flat%, sum%, cum and cum%. */
void out_cost_columns(const struct report *report, int64_t flat, int64_t running_flat, int64_t cum);

/* What heads a function in -list and -disasm. `file` may be empty. */
void out_routine_heading(const struct report *report, struct str name, struct str file,
                         const struct cost *cost);

/* How a row with this value stands out: by its share or, in a diff, by its sign. */
enum style heat_of(const struct view *view, int64_t value);

/* Writes the `count` labels that share the key of `first`. */
typedef void label_group_writer(const struct view *view, const struct label *first, size_t count,
                                struct out *out);
/* Writes a set's text labels, or its numbers, key by key, in the order of the text written. */
void out_label_groups(struct out *out, const struct view *view, uint32_t set, bool text,
                      label_group_writer *write, const char *separator);
