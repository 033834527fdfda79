#include "query/search.h"

#include "query/marks.h"
#include "util/re2.h"

/* NULL if the text is too long even to stand for itself. */
static struct pattern *search_pattern(struct str text, const struct pool *strings)
{
    struct error ignored;
    struct pattern *pattern = pattern_create(text, strings, &ignored);
    if (pattern)
        return pattern;
    AUTO_OUT struct out quoted = {0};
    re2_quote(text, &quoted);
    return pattern_create(out_contents(&quoted), strings, &ignored);
}

struct weighing {
    const struct view *view;
    const bool *matching; /* by location */
    struct weight weights[MAX_WORKERS];
    bool any[MAX_WORKERS];
};

static void weigh_samples(void *context, unsigned worker, size_t begin, size_t end)
{
    struct weighing *w = context;
    const struct profile *p = &w->view->profile;
    struct weight weight = {0};
    bool any = false;
    for (size_t sample = begin; sample < end; sample++) {
        bool matches = false;
        for_each_frame (frame, p, &p->samples.items[sample])
            matches |= w->matching[*frame];
        if (!matches)
            continue;
        const struct weight part = sample_weight(w->view, sample);
        weight_add(&weight, part);
        any |= part.sum != 0;
    }
    w->any[worker] |= any;
    weight_add(&w->weights[worker], weight);
}

void search_init(struct search *search, const struct nodes *nodes, struct str text)
{
    const struct profile *p = &nodes->view->profile;
    *search = (struct search){.found = mem_zeroed(nodes->list.len, sizeof *search->found)};
    AUTO_PATTERN struct pattern *pattern = search_pattern(text, &p->strings);
    if (!pattern)
        return;
    AUTO_FREE bool *matching = mem_zeroed(p->locations.len, sizeof *matching);
    for (size_t i = 0; i < p->locations.len; i++) {
        const struct location *location = &p->locations.items[i];
        const struct location_entries *shown = &nodes->map.locations.items[i];
        const bool whole = object_matches(p, location, pattern);
        /* There is an entry for each line, or one for a location that has none. */
        for (uint32_t at = 0; at < shown->count; at++)
            if (whole || (at < location->lines.count &&
                          line_matches(p, &p->lines.items[location->lines.first + at], pattern)))
                matching[i] = search->found[entry_id(stack_map_entries(&nodes->map, shown)[at])] =
                    true;
    }
    struct weighing weighing = {nodes->view, .matching = matching};
    stack_pass(nodes->view, weigh_samples, &weighing);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        weight_add(&search->weight, weighing.weights[worker]);
        search->any |= weighing.any[worker];
    }
}

void search_deinit(struct search *search)
{
    free(search->found);
    *search = (struct search){0};
}
