/* Taking what was summed for one sample type over to the next. */
#include "page/data.h"

struct ratio {
    int64_t from, to;
};

void page_sums_deinit(struct page_sums *sums)
{
    free(sums->costs);
    vec_deinit(&sums->edges);
    call_tree_deinit(&sums->tree);
}

/* Whether one positive ratio takes every sample's value in `column` to that in the view's. */
static bool find_ratio(const struct view *view, uint32_t column, struct ratio *ratio)
{
    *ratio = (struct ratio){0};
    for (size_t sample = 0; sample < view->profile.samples.len; sample++) {
        const int64_t *values = sample_values(&view->profile, sample);
        const struct ratio own = {values[column], values[view->column]};
        if (COMPARE(own.from, 0) != COMPARE(own.to, 0) ||
            (__int128_t)own.from * ratio->to != (__int128_t)own.to * ratio->from)
            return false;
        if (own.from)
            *ratio = own;
    }
    return ratio->from;
}

static void convert(int64_t *sum, struct ratio ratio)
{
    if (*sum)
        *sum = (int64_t)((__int128_t)*sum * ratio.to / ratio.from);
}

static void convert_cost(struct cost *cost, struct ratio ratio)
{
    convert(&cost->flat.sum, ratio);
    convert(&cost->cum.sum, ratio);
}

static void convert_branch(struct branch *branch, struct ratio ratio)
{
    convert_cost(&branch->cost, ratio);
    convert(&branch->flat_loss, ratio);
    convert(&branch->cum_loss, ratio);
}

void page_source_take_sums(struct page_source *source, struct page_sums *sums)
{
    const struct view *view = &source->report->view;
    struct ratio ratio;
    if (sums->costs && !view->query->mean && find_ratio(view, sums->column, &ratio)) {
        for (size_t node = 0; node < source->nodes.list.len; node++)
            convert_cost(&sums->costs[node], ratio);
        vec_for_each (edge, &sums->edges)
            convert(&edge->weight.sum, ratio);
        convert_branch(&sums->tree.all, ratio);
        vec_for_each (branch, &sums->tree.branches)
            convert_branch(branch, ratio);
        source->sums = *sums;
    } else {
        page_sums_deinit(sums);
    }
    source->sums.column = view->column;
    *sums = (struct page_sums){0};
}
