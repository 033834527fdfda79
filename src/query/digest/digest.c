#include "query/digest/digest.h"

#include "query/own/own.h"
#include "util/task.h"

struct node_facts {
    string_id name;
    bool is_own;
    uint8_t activity;
};

struct label_facts {
    string_id state, creator;
    int64_t wait;
};

struct pass {
    struct digest *digest;
    struct node_facts *nodes;
    struct label_facts *labels; /* by set */
    struct key_set spots;
    index_vec stack;
};

static void mark_own_nodes(struct pass *pass, const struct ownership *ownership)
{
    const struct profile *p = &pass->digest->view.profile;
    const struct stack_map *map = &pass->digest->nodes.map;
    for (size_t i = 0; i < p->locations.len; i++) {
        const struct location *location = &p->locations.items[i];
        const uint32_t *entry = stack_map_entries(map, &map->locations.items[i]);
        if (!location->lines.count)
            pass->nodes[entry_id(*entry)].is_own |= address_is_own(ownership, p, location);
        for_each_line (line, p, location)
            pass->nodes[entry_id(*entry++)].is_own |= line_is_own(ownership, location, line);
    }
}

static void name_nodes(struct pass *pass)
{
    struct nodes *nodes = &pass->digest->nodes;
    AUTO_OUT struct out label = {0};
    for (uint32_t i = 0; i < nodes->list.len; i++) {
        struct node_facts *facts = &pass->nodes[i];
        if (!(facts->name = nodes->list.items[i].name)) {
            out_clear(&label);
            node_write_label(&(struct node){0}, STR(""), STR(""),
                             nodes_string(nodes, nodes->list.items[i].object), " ", &label);
            facts->name = pool_intern(&nodes->strings, out_contents(&label));
        }
        if (!facts->is_own)
            facts->activity = (uint8_t)activity_of(nodes_string(nodes, facts->name));
    }
}

static void read_labels(struct pass *pass)
{
    const struct view *view = &pass->digest->view;
    for (uint32_t set = 0; set < view->profile.label_sets.len; set++) {
        for_each_label (label, &view->profile, set) {
            const struct str key = view_string(view, label->key);
            if (str_is(key, "state"))
                pass->labels[set].state = label->text;
            else if (str_is(key, "created_by"))
                pass->labels[set].creator = label->text;
            else if (str_is(key, "wait") && str_is(label_unit(view, label), "seconds"))
                pass->labels[set].wait = label->number;
        }
    }
}

static void add_detail(struct digest *d, enum detail detail, uint32_t spot, struct portion portion)
{
    struct pair_sums *sums = &d->details[detail];
    const uint32_t at = key_set_add(&sums->pairs, key_of_pair(spot, portion.of));
    if (at == sums->sums.len)
        vec_push(&sums->sums, 0);
    sums->sums.items[at] += portion.value;
}

/* The outermost decides, since the scheduler takes locks; but the collector may be called by any.
 */
static enum activity activity_in(const struct pass *pass, size_t foreign_depth)
{
    enum activity found = ACTIVITY_NONE;
    for (size_t i = 0; i < foreign_depth && found != ACTIVITY_COLLECTION; i++) {
        const enum activity activity = pass->nodes[entry_id(pass->stack.items[i])].activity;
        found = activity ? activity : found;
    }
    return found;
}

/* Every goroutine that waits ends in runtime.gopark, so the last frame before that tells more. */
static size_t telling_leaf(const struct pass *pass)
{
    size_t at = 0;
    for (; pass->digest->is_goroutines && at + 2 < pass->stack.len; at++) {
        const string_id name = pass->nodes[entry_id(pass->stack.items[at])].name;
        if (!str_starts_with(nodes_string(&pass->digest->nodes, name), STR("runtime.")))
            break;
    }
    return at;
}

static void add_sample(struct pass *pass, size_t sample)
{
    struct digest *d = pass->digest;
    const int64_t value = sample_weight(&d->view, sample).sum;
    stack_expand(&d->nodes.map, &d->view.profile, sample, &pass->stack);
    const uint32_t *stack = pass->stack.items;
    const size_t depth = pass->stack.len;
    d->sum += value;
    if (!value || !depth)
        return;
    size_t foreign = 0;
    while (foreign < depth && !pass->nodes[entry_id(stack[foreign])].is_own)
        foreign++;
    const bool is_own = foreign < depth;
    d->activities[activity_in(pass, foreign)] += value;
    d->own_sum += is_own ? value : 0;

    const struct label_facts *labels = &pass->labels[d->view.profile.samples.items[sample].labels];
    const uint32_t node = entry_id(stack[MIN(foreign, depth - 1)]);
    const string_id function = pass->nodes[node].name, state = d->is_goroutines ? labels->state : 0;
    const uint32_t id = key_set_add(&pass->spots, d->is_goroutines ? key_of_pair(node, state)
                                                                   : key_of_pair(function, is_own));
    if (id == d->spots.len)
        vec_push(&d->spots, (struct spot){id, function, state, is_own});
    struct spot *spot = &d->spots.items[id];
    spot->value += value;
    spot->longest_wait = MAX(spot->longest_wait, labels->wait);
    add_detail(d, DETAIL_LINE, id, (struct portion){node, value});
    if (is_own ? foreign > 0 : depth > 1) {
        const string_id callee =
            pass->nodes[entry_id(stack[is_own ? foreign - 1 : telling_leaf(pass)])].name;
        add_detail(d, DETAIL_CALLEE, id, (struct portion){callee, value});
    }
    if (labels->creator)
        add_detail(d, DETAIL_CREATOR, id, (struct portion){labels->creator, value});
}

static int compare_spots(const void *left, const void *right, void *nodes)
{
    const struct spot *a = left, *b = right;
    int order = COMPARE(magnitude(b->value), magnitude(a->value));
    if (!order)
        order = a->is_own != b->is_own ? COMPARE(b->is_own, a->is_own)
                                       : COMPARE(b->longest_wait, a->longest_wait);
    if (!order)
        order = str_compare(nodes_string(nodes, a->function), nodes_string(nodes, b->function));
    return order ? order : COMPARE(a->id, b->id);
}

/* In a profile of memory all is allocation, and a goroutine that waits is doing nothing. */
static bool measures_work(const struct view *view)
{
    static const char *const words[] = {"cpu", "sample", "cycle", "instructions", "clock"};
    const struct str type = view_string(view, view_column(view)->type);
    if (str_find(type, STR("alloc")) || str_find(type, STR("lock-")) || str_find(type, STR("heap")))
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (str_find(type, str_of(words[i])))
            return true;
    return (str_find(type, STR("wall")) || str_is(type, "time")) &&
           pool_find(&view->profile.strings, STR("runnable")) == NO_INDEX;
}

bool digest_init(struct digest *d, const struct profile *profile, const struct query *query,
                 struct error *err)
{
    *d = (struct digest){.query = *query};
    d->query.own = d->query.tagroot = d->query.tagleaf = NULL;
    d->query.short_names = d->query.showcolumns = false;
    AUTO_OWNERSHIP struct ownership ownership = {0};
    if (!view_init(&d->view, profile, &d->query, err) ||
        !ownership_init(&ownership, profile, query->own, err))
        return false;
    const struct profile *p = &d->view.profile;
    d->is_goroutines =
        str_starts_with(view_string(&d->view, view_column(&d->view)->type), STR("goroutine"));
    nodes_init(&d->nodes, &d->view, (struct node_shape){BY_LINES, .recorded_paths = true});
    AUTO_FREE struct node_facts *nodes = mem_zeroed(d->nodes.list.len, sizeof *nodes);
    AUTO_FREE struct label_facts *labels = mem_zeroed(p->label_sets.len, sizeof *labels);
    struct pass pass = {d, nodes, labels};
    mark_own_nodes(&pass, &ownership);
    name_nodes(&pass);
    read_labels(&pass);
    for (size_t i = 0; i < p->samples.len && (i % 4096 || !task_cancelled()); i++)
        add_sample(&pass, i);
    key_set_deinit(&pass.spots);
    vec_deinit(&pass.stack);
    vec_sort(&d->spots, compare_spots, &d->nodes);
    for (enum activity activity = ACTIVITY_NONE + 1; activity < ACTIVITIES; activity++)
        d->knows_activities |= d->activities[activity] != 0;
    d->knows_activities &= measures_work(&d->view);
    return true;
}

void digest_deinit(struct digest *d)
{
    nodes_deinit(&d->nodes);
    view_deinit(&d->view);
    vec_deinit(&d->spots);
    for (size_t i = 0; i < DETAILS; i++) {
        key_set_deinit(&d->details[i].pairs);
        vec_deinit(&d->details[i].sums);
    }
}

size_t digest_portions(const struct digest *d, const struct spot *spot, enum detail detail,
                       struct portion *portions, size_t most)
{
    const struct pair_sums *sums = &d->details[detail];
    size_t count = 0;
    for (size_t i = 0; i < sums->sums.len; i++) {
        const uint64_t pair = sums->pairs.keys.items[i];
        const struct portion portion = {(uint32_t)pair, sums->sums.items[i]};
        if (pair >> 32 != spot->id || !portion.value)
            continue;
        size_t at = count;
        for (; at && magnitude(portions[at - 1].value) < magnitude(portion.value); at--)
            if (at < most)
                portions[at] = portions[at - 1];
        if (at < most)
            portions[at] = portion;
        count += count < most;
    }
    return count;
}
