/* -summary: one screen about a profile, for someone who has never seen it. */
#include "report/summary/summary.h"

#include <math.h>

#include "load/runs.h"
#include "query/own/own.h"
#include "report/compare/compare.h"
#include "util/path.h"
#include "util/quote.h"
#include "util/task.h"

/* With fewer, a share of 10% is uncertain by more than a third of itself. */
enum { ENOUGH_SAMPLES = 300 };
/* A program that keeps less of a core busy is mostly idle. */
#define IDLE_CORES 0.1

unsigned summary_needs(const char *argument, const struct options *options)
{
    (void)argument;
    return NEED_SUM | (base_sources(&options->load)->len ? NEED_RUNS : 0);
}

const char *activity_name(enum activity activity)
{
    static const char *const names[ACTIVITIES] = {
        [ACTIVITY_COLLECTION] = "garbage collection",
        [ACTIVITY_ALLOCATION] = "allocation",
        [ACTIVITY_SCHEDULING] = "scheduling",
        [ACTIVITY_SYSTEM_CALLS] = "system calls",
        [ACTIVITY_LOCKS] = "locks",
        [ACTIVITY_IDLE] = "idle",
    };
    return names[activity];
}

bool summary_has_few_samples(const struct summary *s)
{
    return !s->digest.spots.len || (s->samples > 0 && s->samples < ENOUGH_SAMPLES);
}

bool summary_is_idle(const struct summary *s)
{
    return (s->cores >= 0 && s->cores < IDLE_CORES) ||
           (s->digest.knows_activities &&
            percent_in(&s->digest, s->digest.activities[ACTIVITY_IDLE]) > 50);
}

static void summary_deinit(struct summary *s)
{
    vec_deinit(&s->own);
    vec_deinit(&s->others);
    if (s->listing.finder)
        source_listing_deinit(&s->listing);
    label_totals_deinit(&s->labels);
    vec_deinit(&s->keys);
    string_list_deinit(&s->commands);
    comparison_deinit(&s->comparison);
    vec_deinit(&s->changes);
    digest_deinit(&s->digest);
    digest_deinit(&s->old);
}

static void measure(struct summary *s, const struct profile *source)
{
    const struct view *view = &s->digest.view;
    struct sampling sampling;
    sampling_init(&sampling, view, source);
    for (size_t i = 0; i < view->profile.samples.len; i++) {
        const double size = fabs((double)sample_weight(view, i).sum);
        double grain = sampling_grain(&sampling, view, i);
        /* A large object is certain to be picked, so it has no variance, but it is one sample. */
        if (sampling.method == METHOD_HEAP)
            grain +=
                size / fmax(fabs((double)sample_values(&view->profile, i)[sampling.counts]), 1);
        s->samples += grain > 0 ? size / grain : 0;
    }
    const struct column *column = view_column(view);
    const double nanos = unit_ratio(view_string(view, column->unit), STR("ns"));
    const struct str type = view_string(view, column->type);
    const bool is_cpu = str_starts_with(type, STR("cpu")) || str_is(type, "task-clock");
    s->cores = -1;
    if (is_cpu && nanos > 0 && view->profile.duration_nanos > 0 && !view->has_negatives) {
        const int64_t idle = s->digest.activities[ACTIVITY_IDLE];
        s->cores = (double)(view->total - idle) * nanos / (double)column->denominator /
                   (double)view->profile.duration_nanos;
    }
}

static struct entry entry_of_spot(const struct digest *d, const struct spot *spot)
{
    struct entry e = {spot};
    struct portion lines[MOST_PORTIONS];
    const size_t count = digest_portions(d, spot, DETAIL_LINE, lines, MOST_PORTIONS);
    for (size_t i = 0; i < count; i++)
        if (d->nodes.list.items[lines[i].of].line > 0 && (spot->is_own || d->is_goroutines))
            e.lines[e.line_count++] =
                (struct summary_line){&d->nodes.list.items[lines[i].of], lines[i].value};
    e.callee_count = digest_portions(d, spot, DETAIL_CALLEE, e.callees, MOST_PORTIONS);
    e.creator_count = digest_portions(d, spot, DETAIL_CREATOR, e.creators, MOST_PORTIONS);
    return e;
}

static void choose_entries(struct summary *s)
{
    const struct digest *d = &s->digest;
    vec_for_each (spot, &d->spots) {
        __typeof__(&s->own) list = spot->is_own || d->is_goroutines ? &s->own : &s->others;
        if (spot->value && list->len < MOST_SPOTS)
            vec_push(list, entry_of_spot(d, spot));
    }
}

/* The line of a file that has changed since would mislead, so it stays unknown. */
static void find_source(struct summary *s, struct str function, struct summary_line *line)
{
    const struct str file = path_base(summary_string(s, line->node->file));
    vec_for_each (routine, &s->listing.costs.routines) {
        if (!str_equal(routine->name, function) || !str_equal(path_base(routine->file), file))
            continue;
        for (struct source_walk walk = source_walk_start(&s->listing, routine);
             !walk.doubt && source_walk_next(&walk);)
            if (walk.number == line->node->line && walk.in_file)
                line->source = str_trim(walk.text);
    }
}

static void find_sources(struct summary *s)
{
    AUTO_OUT struct out pattern = {0};
    vec_for_each (entry, &s->own) {
        if (entry->line_count && entry->spot->is_own) {
            out_puts(&pattern, pattern.len ? "|" : "^(?:");
            pattern_escape(summary_string(s, entry->spot->function), &pattern);
        }
    }
    if (!pattern.len)
        return;
    out_puts(&pattern, ")$");
    s->report.argument = out_contents(&pattern).ptr;
    const bool listed = source_listing_init(&s->listing, &s->report, &(struct error){0});
    s->report.argument = NULL;
    vec_for_each (entry, &s->own)
        for (size_t i = 0; listed && i < entry->line_count; i++)
            find_source(s, summary_string(s, entry->spot->function), &entry->lines[i]);
    if (s->listing.doubts.len)
        warning("%s", s->listing.doubts.items[0]);
}

/* A key with one value tells little, and so does one with a value for every request. */
static int compare_keys(const void *left, const void *right, void *context)
{
    const struct label_totals *labels = context;
    const struct label_key_total *a = left, *b = right;
    int order = COMPARE(b->values.count > 1, a->values.count > 1);
    if (!order)
        order = COMPARE(magnitude(labels->values.items[b->values.first].sum),
                        magnitude(labels->values.items[a->values.first].sum));
    return order ? order : str_compare(a->key, b->key);
}

static bool choose_labels(struct summary *s, struct error *err)
{
    if (!label_totals_init(&s->labels, &s->digest.view, err))
        return false;
    vec_for_each (key, &s->labels.keys) {
        /* Values that only other sample types have come last. */
        while (key->values.count &&
               !s->labels.values.items[key->values.first + key->values.count - 1].sum)
            key->values.count--;
        const bool is_told = str_is(key->key, "wait") || str_is(key->key, "created_by");
        const bool is_lone_id =
            key->values.count == 1 && (str_is(key->key, "pid") || str_is(key->key, "tid"));
        if (key->sum && !is_lone_id && !str_is(key->key, BASE_LABEL) &&
            !(is_told && s->digest.is_goroutines))
            vec_push(&s->keys, *key);
    }
    vec_sort(&s->keys, compare_keys, &s->labels);
    s->keys.len = MIN(s->keys.len, MOST_KEYS);
    return true;
}

static int compare_changes(const void *left, const void *right, void *context)
{
    const struct comparison *c = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const int order = COMPARE(fabs(change_growth(compared_change(c, b, MEASURE_FLAT))),
                              fabs(change_growth(compared_change(c, a, MEASURE_FLAT))));
    return order ? order : comparison_order(c, a, b);
}

static bool find_changes(struct summary *s, struct error *err)
{
    const struct options *o = s->report.options;
    struct comparison *c = &s->comparison;
    s->own_query = s->digest.query;
    s->own_query.own = o->query.own ? o->query.own : (char *)OWN_BY_EVIDENCE;
    s->own_query.granularity = BY_FUNCTIONS;
    if (!digest_init(&s->old, side_sum((struct side *)&s->report.data->base), &o->query, err) ||
        !compare_dataset(c, &s->report, &s->own_query, err) ||
        !comparison_find_moves(c, (enum interest[MEASURES]){[MEASURE_FLAT] = INTEREST_LARGE},
                               err) ||
        !report_notation(&c->set.view, o, &s->change_notation, err))
        return false;
    for (uint32_t row = 0; row < c->rows.len; row++) {
        const struct change *change = compared_change(c, row, MEASURE_FLAT);
        if (change->beyond_noise && !comparison_is_small(c, change))
            vec_push(&s->changes, row);
    }
    vec_sort(&s->changes, compare_changes, c);
    s->more_changes = s->changes.len - MIN(s->changes.len, MOST_CHANGES);
    s->changes.len -= s->more_changes;
    return true;
}

bool write_summary(struct report *report, struct error *err)
{
    const struct dataset *data = report->data;
    const struct options *o = report->options;
    if (o->query.mean)
        return fail(err, "a summary gives shares of a sum, so it cannot go with mean");
    CLEANUP(summary_deinit) struct summary s = {*report, .has_base = data->base.runs.len};
    const struct profile *source =
        s.has_base ? side_sum((struct side *)&data->subject) : &data->profile;
    if (!digest_init(&s.digest, source, &o->query, err) ||
        !report_notation(&s.digest.view, o, &s.report.notation, err) ||
        (s.has_base && !find_changes(&s, err)) || !choose_labels(&s, err))
        return false;
    s.report.view = s.digest.view;
    measure(&s, source);
    choose_entries(&s);
    find_sources(&s);
    summary_suggest(&s);
    (o->format == FORMAT_JSON ? summary_write_json : summary_write_lines)(&s);
    return true;
}
