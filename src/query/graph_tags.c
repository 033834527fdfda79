/*
 * Finds the tags of a graph's vertices. The samples are grouped by tag, and each group is summed
 * into one array by vertex, so only the tags that are heavy enough are ever stored.
 */
#include "profile/quantity.h"
#include "query/graph.h"
#include "util/groups.h"
#include "util/os/parallel.h"

enum { MEMBERS_PER_WORKER = 4000 };

/* A label set's or a sample's part in a tag. */
struct membership {
    uint32_t group, sample;
    const struct label *size;
};

/* A vertex's part in the group at hand. */
struct tag_sum {
    struct cost cost;
    const struct label *size;
    uint32_t vertex;
    uint32_t last_visit; /* the last membership that reached it, plus one */
};

struct tag_worker {
    struct tag_sum *sums; /* by slot */
    index_vec touched, stack;
    VEC(struct tag) tags;
} __attribute__((aligned(64)));

struct tagging {
    struct graph *graph;
    struct pool *strings;
    uint64_t least;
    uint32_t *slots;       /* by vertex; all that are not shown share slot 0 */
    struct key_set groups; /* pairs of `labels` and `size`, as in struct tag */
    VEC(struct membership) of_sets, of_samples;
    uint32_t *order, *starts; /* `of_samples` by group */
    index_vec set_starts, pairs;
    struct out scratch;
    struct tag_worker workers[MAX_WORKERS];
};

static int compare_strings(const void *a, const void *b, void *strings)
{
    return str_compare(pool_get(strings, *(const string_id *)a),
                       pool_get(strings, *(const string_id *)b));
}

static string_id joined_text_labels(struct tagging *t, uint32_t set)
{
    const struct profile *p = &t->graph->nodes->view->profile;
    index_vec *pairs = &t->pairs;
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

/* Puts the sample's vertices in `stack`, as entries. */
static void expand_vertices(const struct graph *graph, uint32_t sample, index_vec *stack)
{
    if (!graph->tree.leaves) {
        stack_expand(&graph->nodes->map, &graph->nodes->view->profile, sample, stack);
        return;
    }
    stack->len = 0;
    for (uint32_t at = graph->tree.leaves[sample]; at != NO_INDEX;
         at = graph->tree.branches.items[at].parent)
        vec_push(stack, entry_of(at, 0));
}

/* Each worker visits memberships in rising order, and this group's first is `group_start`. */
static void add_member(const struct tagging *t, struct tag_worker *w, uint32_t visit,
                       uint32_t group_start)
{
    const struct membership *member = &t->of_samples.items[t->order[visit]];
    const struct weight weight = sample_weight(t->graph->nodes->view, member->sample);
    expand_vertices(t->graph, member->sample, &w->stack);
    vec_for_each (entry, &w->stack) {
        struct tag_sum *sum = &w->sums[t->slots[entry_id(*entry)]];
        if (unlikely(sum->last_visit <= group_start)) {
            *sum = (struct tag_sum){.size = member->size, .vertex = entry_id(*entry)};
            vec_push(&w->touched, (uint32_t)(sum - w->sums));
        }
        const int64_t first = -(int64_t)(sum->last_visit != visit + 1);
        sum->last_visit = visit + 1;
        weight_add_clamped(&sum->cost.cum,
                           (struct weight){weight.sum & first, weight.count & first});
    }
    if (w->stack.len)
        weight_add_clamped(&w->sums[t->slots[entry_id(w->stack.items[0])]].cost.flat, weight);
}

static void sum_group(const struct tagging *t, struct tag_worker *w, size_t group)
{
    const uint32_t first = t->starts[group], end = t->starts[group + 1];
    const struct profile *p = &t->graph->nodes->view->profile;
    __uint128_t most = 0;
    for (uint32_t i = first; i < end; i++) {
        const uint32_t sample = t->of_samples.items[t->order[i]].sample;
        most += magnitude(sample_weight(t->graph->nodes->view, sample).sum);
        prefetch(p->frames.items + p->samples.items[sample].stack.first);
    }
    w->touched.len = 0;
    for (uint32_t i = first; most >= t->least && i < end; i++)
        add_member(t, w, i, first);
    const uint64_t key = t->groups.keys.items[group];
    vec_for_each (slot, &w->touched) {
        const struct tag_sum *sum = &w->sums[*slot];
        if (*slot &&
            (magnitude(sum->cost.flat.sum) >= t->least || magnitude(sum->cost.cum.sum) >= t->least))
            vec_push(&w->tags, (struct tag){sum->vertex, (string_id)(key >> 32), (string_id)key,
                                            sum->size, sum->cost});
    }
}

static void sum_groups(void *context, unsigned worker, size_t begin, size_t end)
{
    struct tagging *t = context;
    struct tag_worker *w = &t->workers[worker];
    if (!w->sums)
        w->sums = mem_zeroed(t->graph->shown.len + 1, sizeof *w->sums);
    for (size_t group = begin; group < end; group++)
        sum_group(t, w, group);
}

static void collect_tags(struct graph *graph, struct tag_worker *workers)
{
    AUTO_VEC VEC(struct tag) all = {0};
    for (struct tag_worker *w = workers; w < workers + MAX_WORKERS; w++) {
        vec_append(&all, w->tags.items, w->tags.len);
        vec_deinit(&w->tags);
        vec_deinit(&w->touched);
        vec_deinit(&w->stack);
        free(w->sums);
    }
    AUTO_FREE uint32_t *order = NULL;
    vec_group_by(&all, vertex, graph->vertex_count, &order, &graph->tag_starts);
    for (size_t i = 0; i < all.len; i++)
        vec_push(&graph->tags, all.items[order[i]]);
}

void graph_find_tags(struct graph *graph, uint64_t least)
{
    struct tagging t = {graph, &graph->nodes->strings, least,
                        .slots = mem_zeroed(graph->vertex_count, sizeof(uint32_t))};
    for (uint32_t rank = 0; rank < graph->shown.len; rank++)
        t.slots[graph->shown.items[rank]] = rank + 1;
    find_memberships(&t);
    const size_t groups = t.groups.keys.len;
    vec_group_by(&t.of_samples, group, groups, &t.order, &t.starts);
    parallel_for(groups, 1 + groups / 256,
                 parallel_workers_for(t.of_samples.len, MEMBERS_PER_WORKER), sum_groups, &t);
    collect_tags(graph, t.workers);
    key_set_deinit(&t.groups);
    vec_deinit(&t.of_sets);
    vec_deinit(&t.of_samples);
    vec_deinit(&t.set_starts);
    vec_deinit(&t.pairs);
    out_deinit(&t.scratch);
    free(t.slots);
    free(t.order);
    free(t.starts);
}
