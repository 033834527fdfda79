#include "query/view.h"

#include "profile/builder.h"
#include "profile/stretch.h"
#include "profile/units.h"
#include "query/filters.h"

bool label_is_base(const struct profile *profile, const struct label *label)
{
    return str_equal(profile_string(profile, label->key), STR(BASE_LABEL)) &&
           str_equal(profile_string(profile, label->text), STR("true"));
}

/* Sums of magnitudes, which may be too large for a weight. */
struct magnitudes {
    __int128_t sum, count, count_magnitudes, base_sum, base_count;
    bool any_negative;
};

static struct magnitudes add_magnitudes(const struct view *view)
{
    const struct profile *p = &view->profile;
    AUTO_FREE bool *is_base = mem_zeroed(p->label_sets.len, sizeof *is_base);
    if (pool_find(&p->strings, STR(BASE_LABEL)) != NO_INDEX)
        for (uint32_t set = 0; set < p->label_sets.len; set++)
            for_each_label (label, p, set)
                is_base[set] |= label_is_base(p, label);

    struct magnitudes m = {0};
    for (size_t i = 0; i < p->samples.len; i++) {
        const struct weight weight = sample_weight(view, i);
        m.any_negative |= weight.sum < 0;
        m.sum += magnitude(weight.sum);
        m.count += weight.count;
        m.count_magnitudes += magnitude(weight.count);
        if (is_base[p->samples.items[i].labels]) {
            m.base_sum += magnitude(weight.sum);
            m.base_count += weight.count;
        }
    }
    return m;
}

static int64_t total_of(const struct view *view, const struct magnitudes *m, bool of_base)
{
    return weight_value(view, of_base
                                  ? (struct weight){(int64_t)m->base_sum, (int64_t)m->base_count}
                                  : (struct weight){(int64_t)m->sum, (int64_t)m->count});
}

static bool measure_total(struct view *view, struct error *err)
{
    const struct magnitudes m = add_magnitudes(view);
    if (m.sum > INT64_MAX || m.count_magnitudes > INT64_MAX)
        return fail(err, OVERFLOW_FAULT);
    view->has_negatives = m.any_negative;
    view->of_base |= m.base_sum != 0;
    view->total = total_of(view, &m, m.base_sum != 0);
    return true;
}

int64_t view_kept(const struct view *view)
{
    const struct magnitudes m = add_magnitudes(view);
    return total_of(view, &m, view->of_base);
}

static void collect_label_units(struct view *view)
{
    vec_for_each (label, &view->profile.labels)
        if (label->unit && key_set_add(&view->unit_keys, label->key) == view->units.len)
            vec_push(&view->units, label->unit);
}

struct str label_unit(const struct view *view, const struct label *label)
{
    if (label->unit)
        return view_string(view, label->unit);
    const uint32_t known = key_set_find(&view->unit_keys, label->key);
    if (known != NO_INDEX)
        return view_string(view, view->units.items[known]);
    const struct str key = view_string(view, label->key);
    /* tcmalloc writes these two without a unit. */
    return str_is(key, "alignment") || str_is(key, "request") ? STR("bytes") : key;
}

/* It comes first, so that totals and shares are those of the stretch. */
static bool filter_time(struct view *view, struct error *err)
{
    struct profile *p = &view->profile;
    struct stretch stretch;
    if (view->query->time) {
        if (!stretch_parse(str_of(view->query->time), &stretch, err))
            return fail_within(err, "time");
        if (!profile_has_times(p))
            return fail(err, "time needs to know when each sample was taken, which this profile "
                             "does not say; perf, traces, JFR and V8's CPU profiles do");
        profile_keep_stretch(p, stretch);
        view_note_match(view, "time", true, p->samples.len > 0);
    }
    if (!view->query->keeps_times)
        profile_forget_times(p);
    return true;
}

uint32_t mean_divisor(const struct profile *p, uint32_t column)
{
    for (uint32_t at = column; at && at + 1 >= column; at--) {
        const struct str type = column_type(p, at);
        if (str_is(type, "contentions") || str_is(type, "alloc_samples") ||
            str_is(type, "wall_samples"))
            return at;
    }
    return 0;
}

/* As in a Go execution trace. Dividing one such time by another would give a number that misleads.
 */
static bool has_only_times(const struct profile *p)
{
    vec_for_each (column, &p->columns) {
        const struct unit *unit = unit_find(profile_string(p, column->unit));
        if (!unit || unit->dimension != DIMENSION_TIME)
            return false;
    }
    return p->columns.len > 1;
}

bool view_init(struct view *view, const struct profile *profile, const struct query *query,
               struct error *err)
{
    *view = (struct view){.query = query};
    profile_init_view(&view->profile, profile);
    if (!column_choose(profile, query->sample_index, &view->column, err))
        return false;
    if (query->mean && has_only_times(profile))
        return fail(err, "mean needs a count to divide by, and every sample type here is a time");
    view->counts = mean_divisor(profile, view->column);
    if (!filter_time(view, err) || !measure_total(view, err))
        return false;
    view->whole = view->total;
    collect_label_units(view);
    if (!query->all_frames)
        filter_drop_frames(view);
    if (!filter_add_label_frames(view, err))
        return false;
    filter_by_row(view);
    if (!filter_by_name(view, err) || !filter_show_from(view, err) || !filter_by_label(view, err) ||
        (query->relative_percentages && !measure_total(view, err)) ||
        !filter_label_keys(view, err) || !filter_prune_from(view, err) ||
        !filter_own(view, profile, err))
        return false;
    if (query->noinlines)
        filter_noinlines(view);
    return true;
}

void view_deinit(struct view *view)
{
    profile_deinit(&view->profile);
    vec_deinit(&view->unmatched);
    key_set_deinit(&view->unit_keys);
    vec_deinit(&view->units);
}
