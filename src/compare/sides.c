#include "compare/sides.h"

#include "compare/benchmarks.h"
#include "util/task.h"

/* A side of several runs is kept whole if it takes no more than this. */
enum { KEPT_SIZE = 8 << 20 };

#define CHANGED_FAULT "%s: the file has changed since it was loaded"

struct open_run {
    struct profile profile;
    struct matched_run matched;
};

static void open_run_destroy(struct open_run **run)
{
    if (!*run)
        return;
    matched_run_deinit(&(*run)->matched);
    profile_deinit(&(*run)->profile);
    free(*run);
    *run = NULL;
}

/* The first reading of a side, or a later one. */
struct side_reader {
    struct comparison *comparison;
    int side;
    size_t run;       /* the one at hand */
    const char *name; /* of that */
    size_t size;      /* of the profiles so far */
    bool is_timed;    /* any of them, on either side */
    run_pass *pass;   /* for a later reading, with its context: */
    void *context;
};

static struct compared_run *run_at_hand(const struct side_reader *r)
{
    return &r->comparison->sides[r->side].runs.items[r->run];
}

static bool has_values(const struct profile *profile, uint32_t column)
{
    for (size_t i = 0; i < profile->samples.len; i++)
        if (sample_values(profile, i)[column])
            return true;
    return false;
}

static enum naming naming_of(const struct profile *p)
{
    bool any = false, has_main = false;
    vec_for_each (location, &p->locations) {
        const bool in_main = location->mapping == 0,
                   named = location->lines.count &&
                           line_function(p, &p->lines.items[location->lines.first])->name;
        if (named && in_main)
            return NAMES_IN_PROGRAM;
        any |= named;
        has_main |= in_main;
    }
    return !any ? NAMES_NOWHERE : has_main ? NAMES_IN_LIBRARIES : NAMES_IN_PROGRAM;
}

/* A mean, a rate and a share each allow for the work in their own way, and what is in use at the
 * end does not grow with it. */
static bool follows_work(const struct comparison *c)
{
    const struct view *view = &c->set.view;
    return !c->params.query->mean && !c->params.per_second && !c->params.normalize &&
           !str_starts_with(view_string(view, view_column(view)->type), STR("inuse_"));
}

/* Whether the runs so far show that their work must be estimated, before all are read again. */
static bool needs_work(const struct comparison *c, bool is_timed)
{
    return !comparison_is_per_work(c) &&
           (c->params.work == WORK_AUTO ? is_timed && follows_work(c)
                                        : c->params.work == WORK_VARIES);
}

static void add_part(struct side_reader *r, const struct matched_run *matched,
                     const struct profile *source, double work, double uncertainty)
{
    struct compared_run *run = run_at_hand(r);
    const struct view *view = &matched->view;
    vec_push(&run->parts, (struct run_part){.whole = view->total, work, uncertainty});
    /* A reading that will be thrown away is spared its pass over the stacks. */
    if (!needs_work(r->comparison, r->is_timed) && !r->comparison->set.is_misled)
        tally_init(&vec_last(&run->parts).tally, matched);
    if (r->run)
        tally_pack(&vec_last(&run->parts).tally);
    if (view->query->time)
        run->duration_nanos = view->profile.duration_nanos;
    run->has_samples |= has_values(source, view->column);
    run->has_samples_left |= has_values(&view->profile, view->column);
    run->is_filtered |= view->profile.samples.len != source->samples.len;
    r->comparison->follows_clock |= matched->sampling.follows_clock;
    r->comparison->is_measured |= matched->sampling.is_measured;
    for (size_t i = 0; r->comparison->params.normalize && i < source->samples.len; i++) {
        const int64_t *values = sample_values(source, i);
        weight_add(&run->unfiltered, (struct weight){values[view->column],
                                                     view->query->mean ? values[view->counts] : 0});
    }
}

static void pass_over(const struct side_reader *r, const struct matched_run *matched, double work)
{
    const size_t runs = r->comparison->sides[r->side].runs.len;
    r->pass(r->context, matched, r->side, run_at_hand(r)->scale.near / work / (double)runs);
}

static bool take_part(void *context, string_id benchmark, const struct profile *part,
                      struct error *err)
{
    struct side_reader *r = context;
    struct comparison *c = r->comparison;
    double work = 1, uncertainty = 0;
    if (comparison_is_per_work(c)) {
        if (benchmark >= c->work.loads.len || r->run >= c->work.runs[r->side])
            return fail(err, CHANGED_FAULT, r->name);
        const struct workload *load = &c->work.loads.items[benchmark];
        if (load->is_skipped)
            return true;
        work = load->work[r->side][r->run];
        uncertainty = load->uncertainty;
    }
    AUTO_MATCHED_RUN struct matched_run matched;
    if (!matched_run_init(&matched, &c->set, r->name, part, err))
        return false;
    if (!r->pass)
        add_part(r, &matched, part, work, uncertainty);
    else if (r->run < c->sides[r->side].runs.len && row_count(&c->set) == c->rows.len)
        pass_over(r, &matched, work);
    else
        return fail(err, CHANGED_FAULT, r->name);
    return true;
}

static bool take_parts(void *taker, const char *name, struct profile *profile, struct error *err)
{
    struct side_reader *r = taker;
    struct comparison *c = r->comparison;
    r->name = name;
    const bool ok = comparison_is_per_work(c)
                        ? benchmarks_visit(profile, &c->work.benchmarks, take_part, r, err)
                        : take_part(r, 0, profile, err);
    r->run++;
    return ok;
}

static bool keep_run(struct side_reader *r, const char *name, struct profile *profile,
                     struct error *err)
{
    struct open_run *open = run_at_hand(r)->kept = mem_zeroed(1, sizeof *open);
    open->profile = profile_move(profile);
    if (!matched_run_init(&open->matched, &r->comparison->set, name, &open->profile, err))
        return false;
    add_part(r, &open->matched, &open->profile, 1, 0);
    r->run++;
    return true;
}

static bool take_run(void *taker, const char *name, struct profile *profile, struct error *err)
{
    struct side_reader *r = taker;
    struct compared_side *side = &r->comparison->sides[r->side];
    vec_push(&side->runs, (struct compared_run){.name = name,
                                                .duration_nanos = profile->duration_nanos,
                                                .naming = naming_of(profile),
                                                .is_cut_short = profile->is_cut_short});
    r->is_timed = r->is_timed || benchmarks_are_timed(profile);
    r->size += profile_size(profile);
    if (!comparison_is_per_work(r->comparison) && (!r->run || r->size <= KEPT_SIZE))
        return keep_run(r, name, profile, err);
    for (struct compared_run *run = side->runs.items; run->kept; run++)
        open_run_destroy(&run->kept);
    return take_parts(r, name, profile, err);
}

bool sides_read(struct comparison *c, struct error *err)
{
    bool is_timed = false;
    /* The new side comes first, so that the rows get its names. */
    for (int side = NEW; side >= OLD; side--) {
        struct side_reader reader = {c, side, .is_timed = is_timed};
        if (!c->supply.visit(c->supply.context, side, take_run, &reader, err))
            return false;
        is_timed = reader.is_timed;
    }
    const bool lacks_work = needs_work(c, is_timed);
    if (!c->set.is_misled && !lacks_work)
        return true;
    sides_clear(c);
    row_set_restart(&c->set);
    return (!lacks_work || work_estimate(&c->work, c->supply, c->params.query, err)) &&
           sides_read(c, err);
}

void sides_clear(struct comparison *c)
{
    for (int side = 0; side < SIDES; side++) {
        vec_for_each (run, &c->sides[side].runs) {
            vec_for_each (part, &run->parts)
                tally_deinit(&part->tally);
            vec_deinit(&run->parts);
            open_run_destroy(&run->kept);
        }
        vec_deinit(&c->sides[side].runs);
    }
}

bool sides_revisit(struct comparison *c, run_pass *pass, void *context, struct error *err)
{
    /* The first reading has given the warnings. */
    struct task rereading = {0};
    task_enter(&rereading);
    bool ok = true;
    for (int side = 0; ok && side < SIDES; side++) {
        struct side_reader r = {c, side, .pass = pass, .context = context};
        if (!c->sides[side].runs.items->kept)
            ok = c->supply.visit(c->supply.context, side, take_parts, &r, err);
        else
            for (; r.run < c->sides[side].runs.len; r.run++)
                pass_over(&r, &run_at_hand(&r)->kept->matched, 1);
    }
    task_leave(&rereading);
    string_list_deinit(&rereading.warnings);
    return ok;
}

static bool has_wanted_leaf(const struct stack_walk *walk, const struct sample *sample)
{
    const struct stack_map *map = &walk->run->nodes.map;
    for_each_frame (frame, &walk->run->view.profile, sample) {
        const struct location_entries *location = &map->locations.items[*frame];
        if (location->count)
            return walk->wanted[walk->run->rows[entry_id(*stack_map_entries(map, location))]];
    }
    return false;
}

bool stack_walk_next(struct stack_walk *walk)
{
    const struct view *view = &walk->run->view;
    while (walk->next < view->profile.samples.len) {
        const size_t sample = walk->next++;
        walk->value = sample_weight(view, sample).sum;
        if (!walk->value || (walk->measure == MEASURE_FLAT &&
                             !has_wanted_leaf(walk, &view->profile.samples.items[sample])))
            continue;
        stack_expand(&walk->run->nodes.map, &view->profile, sample, &walk->stack);
        if (walk->stack.len)
            return true;
    }
    vec_deinit(&walk->stack);
    return false;
}
