#include "page/data.h"

#include <math.h>

#include "report/data.h"

void page_source_init(struct page_source *source, const struct report *report, struct json *json)
{
    *source = (struct page_source){report, diff_kind_of(&report->view), .json = json};
    nodes_init(&source->nodes, &report->view, report_node_shape(report));
    name_list_init(&source->names, &source->nodes);
}

void page_source_deinit(struct page_source *source)
{
    page_sums_deinit(&source->sums);
    name_list_deinit(&source->names);
    nodes_deinit(&source->nodes);
}

static void write_runs(struct json *json, const char *key, const struct side *side)
{
    json_open(json, key, '[');
    vec_for_each (run, &side->runs)
        json_string(json, NULL, str_of(run->name));
    json_close(json, ']');
}

/* What the page's controls offer. */
static void write_controls(struct json *json)
{
    json_open(json, "filters", '{');
    for_each_option (option) {
        if (!option_is_filter(option))
            continue;
        json_open(json, option->url, '{');
        json_string(json, "name", str_of(option->name));
        json_string(json, "value", str_of(option->value));
        json_string(json, "help", str_of(option->help));
        json_string(json, "combines",
                    option->type == OPTION_LIST         ? STR("repeat")
                    : option->means == MEANS_LABEL_KEYS ? STR("commas")
                                                        : STR("replace"));
        json_bool(json, "isSwitch", option->may_stand_alone);
        json_bool(json, "isPattern", option->means != MEANS_ROW);
        json_close(json, '}');
    }
    json_close(json, '}');
    json_string(json, "searchRule", STR(SEARCH_RULE));
    json_open(json, "granularities", '[');
    for_each_choice (choice, option_find(STR("granularity")))
        if (*choice->name)
            json_string(json, NULL, str_of(choice->name));
    json_close(json, ']');
}

static void write_colors(struct json *json)
{
    json_open(json, "colors", '{');
    json_int(json, "same", SAME_COLOR);
    json_int(json, "grew", GREW_COLOR);
    json_int(json, "shrank", SHRANK_COLOR);
    json_int(json, "stripe", STRIPE_COLOR);
    json_int(json, "match", MATCH_COLOR);
    json_close(json, '}');
}

static void write_defaults(struct json *json, const struct options *options)
{
    AUTO_OUT struct out text = {0};
    json_open(json, "defaults", '{');
    for_each_option (option) {
        if (!option->url)
            continue;
        if (option->type == OPTION_LIST) {
            json_strings(json, option->url, option_entries(options, option));
            continue;
        }
        out_clear(&text);
        option_format(options, option, &text);
        json_open(json, option->url, '[');
        if (text.len)
            json_string(json, NULL, out_contents(&text));
        json_close(json, ']');
    }
    json_close(json, '}');
}

void page_write_about(struct json *json, const struct dataset *data, const struct options *options)
{
    const struct profile *p = &data->profile;
    json_open(json, "about", '{');
    json_string(json, "title", profile_title(data));
    write_runs(json, "sources", &data->subject);
    write_runs(json, "bases", &data->base);
    AUTO_OUT struct out time = {0};
    if (p->time_nanos)
        out_time(&time, p->time_nanos, false);
    json_string(json, "time", out_contents(&time));
    const struct notation nanos = notation_of(STR("ns"), STR(""));
    const struct quantity duration = format_value(&nanos, p->duration_nanos);
    /* That of a difference is the sum of both sides', which says nothing. */
    const bool timed = p->duration_nanos && !data->base.runs.len;
    json_string(json, "duration", timed ? quantity_str(&duration) : STR(""));
    json_bool(json, "isTimed", p->events.len);
    json_open(json, "sampleTypes", '[');
    vec_for_each (column, &p->columns)
        json_string(json, NULL, profile_string(p, column->type));
    json_close(json, ']');
    write_defaults(json, options);
    write_controls(json);
    write_colors(json);
    json_close(json, '}');
}

static void write_unit(struct json *json, struct str symbol, double size)
{
    json_open(json, NULL, '{');
    json_string(json, "symbol", symbol);
    json_double(json, "size", size);
    json_close(json, '}');
}

/* The units that a value may be shown in, the smallest first, with sizes in the profile's unit. */
static void write_units(struct json *json, const struct notation *notation)
{
    json_open(json, "units", '[');
    if (!notation->from)
        write_unit(json, notation->suffix, 1);
    const struct unit *last = NULL;
    for (int power = 0; notation->from && power < 63; power++) {
        const struct unit *unit =
            notation->to ? notation->to : unit_natural(ldexp(1, power), notation->from);
        if (unit != last)
            write_unit(json, str_of(unit->symbol), unit_convert(1, unit, notation->from));
        last = unit;
    }
    json_close(json, ']');
}

void page_write_scale(const struct page_source *source)
{
    static const char *const diff_kinds[] = {
        [DIFF_NONE] = "none", [DIFF_CHANGES] = "changes", [DIFF_SIDES] = "sides"};
    const struct report *report = source->report;
    const struct view *view = &report->view;
    struct json *json = source->json;
    json_open(json, "scale", '{');
    json_int(json, "sampleType", view->column);
    json_int(json, "total", view->total);
    json_int(json, "whole", view->whole);
    json_int(json, "kept", view_kept(view));
    json_bool(json, "isEmpty", !view->profile.samples.len);
    json_double(json, "factor", report->notation.factor);
    write_units(json, &report->notation);
    json_string(json, "diff", str_of(diff_kinds[source->diff]));
    json_open(json, "unmatched", '[');
    vec_for_each (filter, &view->unmatched)
        json_string(json, NULL, str_of(*filter));
    json_close(json, ']');
    data_warnings(json, report->data);
    json_close(json, '}');
}

/* The numbers that only a diff or a mean has come last, so that other trees can go without. */
static void write_branch(const struct page_source *source, const struct branch *branch,
                         int64_t depth, int64_t name)
{
    const struct view *view = &source->report->view;
    struct json *json = source->json;
    json_int(json, NULL, depth);
    json_int(json, NULL, name);
    json_int(json, NULL, branch->inlined);
    json_int(json, NULL, branch->cost.cum.sum);
    json_int(json, NULL, branch->cost.flat.sum);
    if (view->has_negatives || view->query->mean) {
        json_int(json, NULL, branch->cum_loss);
        json_int(json, NULL, branch->flat_loss);
    }
    if (view->query->mean) {
        const double denominator = (double)view_counts(view)->denominator;
        json_double(json, NULL, (double)branch->cost.cum.count / denominator);
        json_double(json, NULL, (double)branch->cost.flat.count / denominator);
    }
}

static void grow_tree(struct call_tree *tree, struct nodes *nodes, struct tree_params params,
                      size_t max_branches)
{
    params.least_width = 1;
    params.max_depth = MAX_FLAME_DEPTH;
    params.max_branches = max_branches;
    call_tree_init(tree, nodes, params);
}

static size_t write_branches(struct page_source *source, const char *key,
                             const struct call_tree *tree)
{
    const struct view *view = &source->report->view;
    struct json *json = source->json;
    json_open(json, key, '{');
    json_bool(json, "pruned", tree->pruned);
    json_int(json, "stride", view->query->mean ? 9 : view->has_negatives ? 7 : 5);
    json_open(json, "branches", '[');
    write_branch(source, &tree->all, 0, -1);
    size_t count = 0;
    for (AUTO_TREE_WALK struct tree_walk walk = {tree}; tree_walk_next(&walk); count++)
        write_branch(source, walk.branch, walk.depth + 1,
                     name_list_place(&source->names, walk.branch->node));
    json_close(json, ']');
    json_close(json, '}');
    return count;
}

void page_write_tree(struct page_source *source, const char *key, struct tree_params params,
                     size_t max_branches)
{
    AUTO_CALL_TREE struct call_tree tree;
    grow_tree(&tree, &source->nodes, params, max_branches);
    write_branches(source, key, &tree);
}

size_t page_write_whole_tree(struct page_source *source, size_t max_branches)
{
    struct page_sums *sums = &source->sums;
    if (sums->max_branches && (max_branches <= sums->max_branches || !sums->tree.pruned)) {
        call_tree_limit(&sums->tree, max_branches);
    } else {
        call_tree_deinit(&sums->tree);
        grow_tree(&sums->tree, &source->nodes, (struct tree_params){0}, max_branches);
    }
    sums->max_branches = max_branches;
    return write_branches(source, "tree", &sums->tree);
}

static void keep_flagged(index_vec *rows, const bool *flags)
{
    size_t kept = 0;
    vec_for_each (row, rows)
        if (flags[*row])
            rows->items[kept++] = *row;
    rows->len = kept;
}

void page_trim_rows(const struct ranking *ranking, size_t limit, index_vec *rows)
{
    if (rows->len <= limit)
        return;
    AUTO_FREE bool *wanted = mem_zeroed(ranking->count, sizeof *wanted);
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        AUTO_VEC index_vec first = {0};
        vec_for_each (row, rows)
            if (cost_of(&ranking->costs[*row], measure).sum)
                vec_push(&first, *row);
        ranking_sort(ranking, measure, limit, &first);
        vec_for_each (row, &first)
            wanted[*row] = true;
    }
    keep_flagged(rows, wanted);
}

const struct cost *page_costs(struct page_source *source)
{
    const struct nodes *nodes = &source->nodes;
    if (!source->sums.costs)
        source->sums.costs = stack_costs(nodes->view, &nodes->map, nodes->list.len);
    return source->sums.costs;
}

void page_write_cost(struct page_source *source, uint32_t node, const struct cost *cost)
{
    json_int(source->json, NULL, name_list_place(&source->names, node));
    json_int(source->json, NULL, weight_value(&source->report->view, cost->flat));
    json_int(source->json, NULL, weight_value(&source->report->view, cost->cum));
}

void page_write_top(struct page_source *source, const bool *chosen, size_t max_rows)
{
    struct nodes *nodes = &source->nodes;
    struct json *json = source->json;
    const struct cost *costs = page_costs(source);
    AUTO_VEC index_vec rows = {0};
    const struct ranking ranking = {nodes, .costs = costs, .count = nodes->list.len};
    ranking_candidates(&ranking, source->report->options->drop_negative, &rows);
    if (chosen)
        keep_flagged(&rows, chosen);
    json_open(json, "top", '{');
    json_int(json, "count", (int64_t)rows.len);
    page_trim_rows(&ranking, max_rows, &rows);
    json_open(json, "rows", '[');
    vec_for_each (node, &rows) {
        json_open(json, NULL, '[');
        page_write_cost(source, *node, &costs[*node]);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void page_write_search(struct page_source *source, const struct search *search)
{
    struct json *json = source->json;
    json_open(json, "search", '{');
    json_int(json, "value", weight_value(&source->report->view, search->weight));
    json_bool(json, "any", search->any);
    json_open(json, "keys", '[');
    for (uint32_t node = 0; node < source->nodes.list.len; node++)
        if (search->found[node])
            json_int(json, NULL, call_tree_key(&source->nodes, node));
    json_close(json, ']');
    json_close(json, '}');
}

void page_write_function(struct page_source *source, const bool *chosen)
{
    const struct nodes *nodes = &source->nodes;
    uint32_t only = NO_INDEX, count = 0;
    for (uint32_t node = 0; chosen && node < nodes->list.len; node++) {
        count += chosen[node];
        only = chosen[node] ? node : only;
    }
    if (count == 1 && nodes->view->query->granularity != BY_PACKAGES)
        json_string(source->json, "function", nodes_string(nodes, nodes->list.items[only].name));
}
