/* The judgements that keep a drawn graph readable. */
#include <math.h>

#include "query/graph.h"

/* The last bits decide ties, so the logarithm is taken the way Go takes it. */
static double entropy_term(uint64_t part, int64_t whole)
{
    const double share = (double)part / (double)whole;
    int exponent;
    const double fraction = frexp(share, &exponent);
    return -share * (fraction == 0.5 ? exponent - 1 : exponent + log(fraction) * M_LOG2E);
}

/* How evenly weight is spread over some edges and `own`, in bits; 1 if there are no edges. */
static double spread(const struct graph *graph, const uint32_t *edges, const uint32_t *bounds,
                     int64_t own)
{
    if (bounds[0] == bounds[1])
        return 1;
    int64_t total = own;
    for (uint32_t i = bounds[0]; i < bounds[1]; i++)
        total = add_clamped(total, MAX(graph->edges.items[edges[i]].weight.sum, 0));
    double bits = 0;
    for (uint32_t i = bounds[0]; total && i < bounds[1]; i++)
        bits += entropy_term(magnitude(graph->edges.items[edges[i]].weight.sum), total);
    return own > 0 ? bits + entropy_term(magnitude(own), total) : bits;
}

int64_t graph_interest(const struct graph *graph, uint32_t vertex)
{
    const struct cost *cost = &graph->costs[vertex];
    const double bits =
        spread(graph, graph->incoming, graph->incoming_starts + vertex, 0) +
        spread(graph, graph->outgoing, graph->outgoing_starts + vertex, cost->flat.sum);
    const double weighted = bits * (double)cost->cum.sum;
    /* In a diff the spread can be undefined. pprof's rank then comes from this wrap. */
    const int64_t score = fabs(weighted) < 0x1p63 ? (int64_t)weighted : INT64_MIN;
    return (int64_t)((uint64_t)score + (uint64_t)cost->flat.sum);
}

struct search {
    const struct graph *graph;
    const bool *removed;
    const struct edge **visited_for; /* by vertex: the edge whose search last came here */
    index_vec queue;
};

static bool has_other_path(struct search *s, const struct edge *direct)
{
    s->queue.len = 0;
    vec_push(&s->queue, direct->callee);
    s->visited_for[direct->callee] = direct;
    for (size_t next = 0; next < s->queue.len; next++) {
        const uint32_t vertex = s->queue.items[next];
        for_each_incoming (edge, s->graph, vertex) {
            if (edge == direct || s->removed[edge - s->graph->edges.items] ||
                s->visited_for[edge->caller] == direct)
                continue;
            if (edge->caller == direct->caller)
                return true;
            s->visited_for[edge->caller] = direct;
            vec_push(&s->queue, edge->caller);
        }
    }
    return false;
}

/* An indirect edge adds nothing if it is lighter than every direct one and another path exists. */
void graph_mark_redundant_edges(const struct graph *graph, bool *redundant)
{
    struct search s = {graph, redundant,
                       .visited_for = mem_zeroed(graph->vertex_count, sizeof(void *))};
    for (size_t rank = graph->shown.len; rank-- > 0;) {
        const uint32_t *bounds = graph->incoming_starts + graph->shown.items[rank];
        for (uint32_t i = bounds[1]; i-- > bounds[0];) {
            const struct edge *edge = &graph->edges.items[graph->incoming[i]];
            if (!edge->indirect)
                break;
            redundant[graph->incoming[i]] = has_other_path(&s, edge);
        }
    }
    free(s.visited_for);
    vec_deinit(&s.queue);
}
