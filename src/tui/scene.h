/* What the panes share for one choice of options: the view, its nodes, and what a search matches.
 */
#pragma once

#include "query/ranking.h"
#include "query/search.h"
#include "report/flame/flames.h"

/* It points into itself, so it must not move. */
struct scene {
    struct options options;
    struct report report;
    struct nodes nodes;
    int64_t shown; /* the sum of the samples that the filters leave */
    bool has_samples;
    enum diff_kind diff;
    string_list warnings; /* that making it gave */
    struct cost *costs;   /* by node; NULL until scene_measure() */
    struct search search; /* all zeros if there is none */
};

/* Copies `options`. NULL on failure. */
struct scene *scene_create(const struct dataset *data, const struct options *options,
                           struct error *err);
/* Accepts NULL. */
void scene_destroy(struct scene *scene);

/* Sets `costs`, which takes a pass over the samples. False if the task was cancelled. */
bool scene_measure(struct scene *scene);
/* An empty text ends the search. */
void scene_search(struct scene *scene, struct str text);
/* The node with this label, or NO_INDEX. */
uint32_t scene_find(struct scene *scene, struct str label);

static inline bool scene_matches(const struct scene *scene, uint32_t node)
{
    return scene->search.found && node != NO_INDEX && scene->search.found[node];
}

static inline int64_t scene_value(const struct scene *scene, struct weight weight)
{
    return weight_value(&scene->report.view, weight);
}
