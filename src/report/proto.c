/* -proto and -topproto. */
#include "profile/builder.h"
#include "profile/write.h"
#include "report/writers.h"

bool write_proto(struct report *report, struct error *err)
{
    return profile_write(&report->view.profile, 1 / report->options->divide_by, report->out, err);
}

static string_id copy_string(struct builder *builder, const struct nodes *nodes, string_id id)
{
    return builder_string(builder, nodes_string(nodes, id));
}

static void add_row(struct builder *builder, const struct graph *graph, uint32_t vertex)
{
    const struct nodes *nodes = graph->nodes;
    const struct node *node = &nodes->list.items[graph_node(graph, vertex)];
    const struct function function = {.name = copy_string(builder, nodes, node->name),
                                      .file = copy_string(builder, nodes, node->file),
                                      .start_line = node->start_line};
    const struct line line = {builder_function(builder, function), node->column, node->line};
    const uint32_t location = builder_location(
        builder, (struct location){.address = node->address, .mapping = NO_INDEX}, &line, 1);
    const int64_t values[] = {graph_cum(graph, vertex), graph_flat(graph, vertex)};
    builder_append_sample(builder, &location, 1, 0, values);
}

bool write_topproto(struct report *report, struct error *err)
{
    const struct profile *source = &report->view.profile;
    const struct column *column = view_column(&report->view);
    AUTO_REPORT_GRAPH struct report_graph g;
    top_graph_init(&g, report);
    AUTO_BUILDER struct builder builder;
    builder_init(&builder);
    builder_column(&builder, STR("cum"), profile_string(source, column->unit));
    builder_column(&builder, STR("flat"), profile_string(source, column->unit));
    builder_period(&builder, profile_string(source, source->period_type.type),
                   profile_string(source, source->period_type.unit), source->period);
    builder.profile.time_nanos = source->time_nanos;
    builder.profile.duration_nanos = source->duration_nanos;
    vec_for_each (vertex, &g.graph.shown)
        add_row(&builder, &g.graph, *vertex);
    AUTO_PROFILE struct profile rows = {0};
    return builder_finish(&builder, &rows, err) &&
           profile_write(&rows, report->notation.factor, report->out, err);
}
