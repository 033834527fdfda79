#include "compare/rows.h"

#include "profile/units.h"

void row_set_init(struct row_set *set, const struct query *query, bool across_builds)
{
    *set = (struct row_set){
        .nodes.view = &set->view,
        .view.query = query,
        .across_builds = across_builds,
        .same_build = true,
        .relative_lines = true,
        .checkouts.strings = &set->nodes.strings,
    };
    pool_init(&set->nodes.strings);
    profile_init(&set->view.profile);
    vec_push(&set->view.profile.columns, (struct column){.denominator = 1});
}

void row_set_deinit(struct row_set *set)
{
    nodes_deinit(&set->nodes);
    view_deinit(&set->view);
    vec_deinit(&set->unmatched);
    free(set->first_name);
    vec_deinit(&set->keys);
    table_deinit(&set->table);
    vec_deinit(&set->by_name);
    vec_deinit(&set->claims);
    checkouts_deinit(&set->checkouts);
}

void row_set_restart(struct row_set *set)
{
    const struct row_set before = *set;
    row_set_deinit(set);
    row_set_init(set, before.view.query, before.across_builds);
    set->same_build = before.same_build;
    set->relative_lines = before.relative_lines;
}

static struct str view_unit(const struct view *view)
{
    return view_string(view, view_column(view)->unit);
}

static bool choose_column(const struct row_set *set, const struct profile *p, uint32_t *column,
                          struct error *err)
{
    if (!set->runs)
        return column_choose(p, set->view.query->sample_index, column, err);
    const struct str type = column_type(&set->view.profile, 0);
    const bool in_place =
        set->first_column < p->columns.len && str_equal(column_type(p, set->first_column), type);
    *column = in_place ? set->first_column : profile_find_column(p, type);
    if (*column == NO_INDEX) {
        AUTO_FREE char *own = profile_describe_columns(p);
        return fail(err, "no sample type '%.*s' to compare with that of %s; it has %s",
                    STR_ARG(type), set->first_name, own);
    }
    return !set->view.query->mean ||
           str_equal(column_type(p, mean_divisor(p, *column)),
                     nodes_string(&set->nodes, set->divisor_type)) ||
           fail(err, "mean divides by the first sample type, which differs in %s", set->first_name);
}

static struct str build_id_of(const struct view *view)
{
    return view_string(view, view->profile.mappings.items[0].build_id);
}

static void adopt_first_run(struct row_set *set, const struct view *view, const char *name)
{
    struct profile *header = &set->view.profile;
    header->columns.items->type =
        pool_intern(&header->strings, column_type(&view->profile, view->column));
    header->columns.items->unit = pool_intern(&header->strings, view_unit(view));
    set->first_name = mem_strdup(name);
    set->first_column = view->column;
    set->divisor_type = pool_intern(&set->nodes.strings, column_type(&view->profile, view->counts));
    set->build_id = pool_intern(&set->nodes.strings, build_id_of(view));
    vec_append(&set->unmatched, view->unmatched.items, view->unmatched.len);
}

static bool refine_unit(struct row_set *set, const struct view *view, struct error *err)
{
    struct profile *header = &set->view.profile;
    const double ratio = unit_ratio(view_unit(view), view_unit(&set->view));
    if (ratio == 0)
        return fail(err, "its unit '%.*s' cannot be compared with '%.*s' of %s",
                    STR_ARG(view_unit(view)), STR_ARG(view_unit(&set->view)), set->first_name);
    if (ratio < 1)
        header->columns.items->unit = pool_intern(&header->strings, view_unit(view));
    return true;
}

static void note_matched_filters(struct row_set *set, const struct view *view)
{
    size_t kept = 0;
    vec_for_each (filter, &set->unmatched) {
        bool missed = false;
        vec_for_each (other, &view->unmatched)
            missed |= strcmp(*filter, *other) == 0;
        if (missed)
            set->unmatched.items[kept++] = *filter;
    }
    set->unmatched.len = kept;
}

static bool has_start_lines(const struct profile *profile)
{
    vec_for_each (function, &profile->functions)
        if (function->start_line)
            return true;
    return !profile->functions.len;
}

static void note_what_is_reliable(struct row_set *set, const struct view *view)
{
    const enum granularity by = view->query->granularity;
    const bool other_build =
        set->same_build && by == BY_ADDRESSES &&
        (!set->build_id || !str_equal(build_id_of(view), nodes_string(&set->nodes, set->build_id)));
    const bool no_starts = set->relative_lines && (by == BY_LINES || by == BY_ADDRESSES) &&
                           !has_start_lines(&view->profile);
    set->same_build &= !other_build;
    set->relative_lines &= !no_starts;
    set->is_misled |= set->runs && (other_build || no_starts);
}

bool matched_run_init(struct matched_run *run, struct row_set *set, const char *name,
                      const struct profile *profile, struct error *err)
{
    *run = (struct matched_run){0};
    uint32_t column;
    if (!choose_column(set, profile, &column, err))
        return fail_within(err, "%s", name);
    run->query = *set->view.query;
    run->query.sample_index = mem_printf("%u", column);
    if (!view_init(&run->view, profile, &run->query, err) ||
        (set->runs && !refine_unit(set, &run->view, err)))
        return fail_within(err, "%s", name);
    if (!set->runs)
        adopt_first_run(set, &run->view, name);
    note_matched_filters(set, &run->view);
    note_what_is_reliable(set, &run->view);
    set->runs++;
    run->unit = pool_intern(&set->nodes.strings, view_unit(&run->view));
    nodes_init(&run->nodes, &run->view, (struct node_shape){.granularity = run->query.granularity});
    match_nodes(set, run);
    sampling_init(&run->sampling, &run->view, profile);
    return true;
}

void matched_run_deinit(struct matched_run *run)
{
    nodes_deinit(&run->nodes);
    view_deinit(&run->view);
    free(run->query.sample_index);
    free(run->rows);
}
