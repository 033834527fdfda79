#include "tui/scene.h"

#include "util/task.h"

static void sum_samples(struct scene *scene)
{
    const struct view *view = &scene->report.view;
    struct weight sum = {0};
    for (size_t i = 0; i < view->profile.samples.len; i++) {
        const struct weight weight = sample_weight(view, i);
        weight_add(&sum, weight);
        scene->has_samples |= weight.sum != 0;
    }
    scene->shown = weight_value(view, sum);
}

struct scene *scene_create(const struct dataset *data, const struct options *options,
                           struct error *err)
{
    struct scene *scene = mem_zeroed(1, sizeof *scene);
    options_init_copy(&scene->options, options);
    struct report *report = &scene->report;
    *report = (struct report){data, .options = &scene->options};
    struct task making = {0};
    task_enter(&making);
    const bool ok = report_open_view(report, err);
    vec_for_each (filter, &report->view.unmatched)
        warn_unmatched_filter(*filter);
    task_leave(&making);
    scene->warnings = making.warnings;
    if (!ok) {
        scene_destroy(scene);
        return NULL;
    }
    nodes_init(&scene->nodes, &report->view, report_node_shape(report));
    scene->diff = diff_kind_of(&report->view);
    sum_samples(scene);
    return scene;
}

void scene_destroy(struct scene *scene)
{
    if (!scene)
        return;
    search_deinit(&scene->search);
    free(scene->costs);
    nodes_deinit(&scene->nodes);
    report_deinit(&scene->report);
    options_deinit(&scene->options);
    string_list_deinit(&scene->warnings);
    free(scene);
}

bool scene_measure(struct scene *scene)
{
    if (scene->costs)
        return true;
    struct cost *costs = stack_costs(&scene->report.view, &scene->nodes.map, scene->nodes.list.len);
    if (task_cancelled())
        free(costs);
    else
        scene->costs = costs;
    return scene->costs;
}

void scene_search(struct scene *scene, struct str text)
{
    search_deinit(&scene->search);
    scene->search = (struct search){0};
    if (text.len)
        search_init(&scene->search, &scene->nodes, text);
}

uint32_t scene_find(struct scene *scene, struct str label)
{
    for (uint32_t node = 0; node < scene->nodes.list.len; node++)
        if (str_equal(nodes_label(&scene->nodes, node), label))
            return node;
    return NO_INDEX;
}
