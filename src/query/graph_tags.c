/*
 * Finds the tags of a graph's vertices. The samples are grouped by tag, and each group is summed
 * into one array by vertex, so only the tags that are heavy enough are ever stored.
 */
#include "profile/quantity.h"
#include "query/graph.h"
#include "util/groups.h"

/* A label set's or a sample's part in a tag. */
struct membership {
    uint32_t group, sample;
    const struct label *size;
};

struct tagging {
    struct graph *graph;
    struct pool *strings;
    struct key_set groups; /* pairs of `labels` and `size`, as in struct tag */
    VEC(struct membership) of_sets, of_samples;
    index_vec set_starts;
    struct out scratch;
    struct tag *sums;     /* by vertex, for the group at hand */
    uint32_t *last_visit; /* by vertex: the last membership that reached it, plus one */
    bool *shown;
    index_vec touched, stack;
};

static int compare_strings(const void *a, const void *b, void *strings)
{
    return str_compare(pool_get(strings, *(const string_id *)a),
                       pool_get(strings, *(const string_id *)b));
}

static string_id joined_text_labels(struct tagging *t, uint32_t set)
{
    const struct profile *p = &t->graph->nodes->view->profile;
    index_vec *pairs = &t->touched;
    pairs->len = 0;
    for_each_label (label, p, set) {
        if (!label->text || str_is(profile_string(p, label->key), BASE_LABEL))
            continue;
        out_clear(&t->scratch);
        out_str(&t->scratch, profile_string(p, label->key));
        out_char(&t->scratch, ':');
        out_str(&t->scratch, profile_string(p, label->text));
        vec_push(pairs, pool_intern(t->strings, out_contents(&t->scratch)));
    }
    vec_sort(pairs, compare_strings, t->strings);
    out_clear(&t->scratch);
    vec_for_each (pair, pairs) {
        out_puts(&t->scratch, t->scratch.len ? "\n" : "");
        out_str(&t->scratch, pool_get(t->strings, *pair));
    }
    return pool_intern(t->strings, out_contents(&t->scratch));
}

static void join_group(struct tagging *t, string_id labels, string_id size_text,
                       const struct label *size)
{
    vec_push(&t->of_sets,
             (struct membership){key_set_add(&t->groups, key_of_pair(labels, size_text)), 0, size});
}

static void find_memberships(struct tagging *t)
{
    const struct view *view = t->graph->nodes->view;
    const struct profile *p = &view->profile;
    for (uint32_t set = 0; set < p->label_sets.len; set++) {
        vec_push(&t->set_starts, (uint32_t)t->of_sets.len);
        const string_id labels = joined_text_labels(t, set);
        if (labels)
            join_group(t, labels, 0, NULL);
        for_each_label (label, p, set) {
            if (label->text || !str_is(profile_string(p, label->key), "bytes"))
                continue;
            const struct notation notation =
                notation_of(label_unit(view, label), str_of(view->query->unit));
            const struct quantity size = format_value(&notation, label->number);
            join_group(t, labels, pool_intern(t->strings, quantity_str(&size)), label);
        }
    }
    vec_push(&t->set_starts, (uint32_t)t->of_sets.len);
    for (uint32_t sample = 0; sample < p->samples.len; sample++) {
        const uint32_t *bounds = t->set_starts.items + p->samples.items[sample].labels;
        const struct weight weight = sample_weight(view, sample);
        for (uint32_t i = bounds[0]; i < bounds[1] && (weight.sum || weight.count); i++)
            vec_push(&t->of_samples, (struct membership){t->of_sets.items[i].group, sample,
                                                         t->of_sets.items[i].size});
    }
}

/* Puts the sample's vertices in `t->stack`, as entries. */
static void expand_vertices(struct tagging *t, uint32_t sample)
{
    const struct graph *graph = t->graph;
    if (!graph->tree.leaves) {
        stack_expand(&graph->nodes->map, &graph->nodes->view->profile, sample, &t->stack);
        return;
    }
    t->stack.len = 0;
    for (uint32_t at = graph->tree.leaves[sample]; at != NO_INDEX;
         at = graph->tree.branches.items[at].parent)
        vec_push(&t->stack, entry_of(at, 0));
}

/* Memberships are visited in rising order, and the group's first is `group_start`. */
static void add_member(struct tagging *t, const struct membership *member, uint32_t visit,
                       uint32_t group_start)
{
    const struct view *view = t->graph->nodes->view;
    const struct weight weight = sample_weight(view, member->sample);
    expand_vertices(t, member->sample);
    vec_for_each (entry, &t->stack) {
        const uint32_t vertex = entry_id(*entry);
        if (!t->shown[vertex] || t->last_visit[vertex] == visit + 1)
            continue;
        struct tag *sum = &t->sums[vertex];
        if (t->last_visit[vertex] <= group_start) {
            const uint64_t key = t->groups.keys.items[member->group];
            *sum = (struct tag){vertex, (string_id)(key >> 32), .size = (string_id)key};
            if (member->size) {
                sum->number = member->size->number;
                sum->unit = pool_intern(t->strings, label_unit(view, member->size));
            }
            vec_push(&t->touched, vertex);
        }
        t->last_visit[vertex] = visit + 1;
        weight_add_clamped(&sum->cost.cum, weight);
        if (entry == t->stack.items)
            weight_add_clamped(&sum->cost.flat, weight);
    }
}

static void sum_groups(struct tagging *t, uint64_t least)
{
    AUTO_FREE uint32_t *order = NULL, *starts = NULL;
    vec_group_by(&t->of_samples, group, t->groups.keys.len, &order, &starts);
    for (size_t group = 0; group < t->groups.keys.len; group++) {
        __uint128_t most = 0;
        for (uint32_t i = starts[group]; i < starts[group + 1]; i++)
            most += magnitude(
                sample_weight(t->graph->nodes->view, t->of_samples.items[order[i]].sample).sum);
        t->touched.len = 0;
        for (uint32_t i = starts[group]; most >= least && i < starts[group + 1]; i++)
            add_member(t, &t->of_samples.items[order[i]], i, starts[group]);
        vec_for_each (vertex, &t->touched) {
            const struct tag *tag = &t->sums[*vertex];
            if (magnitude(tag->cost.flat.sum) >= least || magnitude(tag->cost.cum.sum) >= least)
                vec_push(&t->graph->tags, *tag);
        }
    }
}

static void group_tags_by_vertex(struct graph *graph)
{
    AUTO_FREE uint32_t *order = NULL;
    vec_group_by(&graph->tags, vertex, graph->vertex_count, &order, &graph->tag_starts);
    __typeof__(graph->tags) grouped = {0};
    for (size_t i = 0; i < graph->tags.len; i++)
        vec_push(&grouped, graph->tags.items[order[i]]);
    vec_deinit(&graph->tags);
    graph->tags = grouped;
}

void graph_find_tags(struct graph *graph, uint64_t least)
{
    AUTO_FREE struct tag *sums = xmalloc(graph->vertex_count, sizeof *sums);
    AUTO_FREE uint32_t *last_visit = xcalloc(graph->vertex_count, sizeof *last_visit);
    AUTO_FREE bool *shown = xcalloc(graph->vertex_count, sizeof *shown);
    vec_for_each (vertex, &graph->shown)
        shown[*vertex] = true;
    struct tagging t = {graph, &graph->nodes->strings, .sums = sums, .last_visit = last_visit,
                        .shown = shown};
    find_memberships(&t);
    sum_groups(&t, least);
    group_tags_by_vertex(graph);
    key_set_deinit(&t.groups);
    vec_deinit(&t.of_sets);
    vec_deinit(&t.of_samples);
    vec_deinit(&t.set_starts);
    vec_deinit(&t.touched);
    vec_deinit(&t.stack);
    out_deinit(&t.scratch);
}
