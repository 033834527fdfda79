#include "compare/sides.h"

#include "util/task.h"

/* A side of several runs is kept whole if it takes no more than this. */
enum { KEPT_SIZE = 8 << 20 };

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

struct side_reader {
    struct comparison *comparison;
    struct compared_side *side;
    size_t size; /* of its profiles so far */
};

static bool has_values(const struct profile *profile, uint32_t column)
{
    for (size_t i = 0; i < profile->samples.len; i++)
        if (sample_values(profile, i)[column])
            return true;
    return false;
}

static void describe_run(struct compared_run *run, const struct open_run *open)
{
    const struct profile *source = &open->profile;
    const struct view *view = &open->matched.view;
    run->duration_nanos = source->duration_nanos;
    run->whole = view->total;
    run->is_empty = !has_values(source, view->column);
    run->is_filtered = view->profile.samples.len != source->samples.len;
    run->is_filtered_out = !has_values(&view->profile, view->column);
    for (size_t i = 0; i < source->samples.len; i++) {
        const int64_t *values = sample_values(source, i);
        weight_add(&run->unfiltered,
                   (struct weight){values[view->column], view->query->mean ? values[0] : 0});
    }
}

static bool take_run(void *taker, const char *name, struct profile *profile, struct error *err)
{
    struct side_reader *reader = taker;
    struct compared_side *side = reader->side;
    const bool was_small = reader->size <= KEPT_SIZE;
    reader->size += profile_size(profile);
    const bool keep = !side->runs.len || reader->size <= KEPT_SIZE;
    if (!keep && (was_small || side->runs.len == 1))
        vec_for_each (run, &side->runs)
            open_run_destroy(&run->kept);

    struct open_run *open = mem_zeroed(1, sizeof *open);
    open->profile = profile_move(profile);
    vec_push(&side->runs, (struct compared_run){.name = name, .kept = open});
    struct compared_run *run = &vec_last(&side->runs);
    if (!matched_run_init(&open->matched, &reader->comparison->set, name, &open->profile, err))
        return false;
    describe_run(run, open);
    tally_init(&run->tally, &open->matched);
    if (!keep)
        open_run_destroy(&run->kept);
    return true;
}

bool sides_read(struct comparison *c, struct error *err)
{
    /* The new side comes first, so that the rows get its names. */
    for (int side = NEW; side >= OLD; side--) {
        struct side_reader reader = {c, &c->sides[side]};
        if (!c->supply.visit(c->supply.context, side, take_run, &reader, err))
            return false;
    }
    if (!c->set.is_misled)
        return true;
    sides_clear(c);
    row_set_restart(&c->set);
    return sides_read(c, err);
}

void sides_clear(struct comparison *c)
{
    for (int side = 0; side < SIDES; side++) {
        vec_for_each (run, &c->sides[side].runs) {
            tally_deinit(&run->tally);
            open_run_destroy(&run->kept);
        }
        vec_deinit(&c->sides[side].runs);
    }
}

struct revisit {
    struct comparison *comparison;
    int side;
    size_t next;
    run_pass *pass;
    void *context;
};

static void pass_over(struct revisit *r, const struct matched_run *matched)
{
    const struct compared_side *side = &r->comparison->sides[r->side];
    r->pass(r->context, matched, r->side, side->runs.items[r->next++].scale / side->runs.len);
}

static bool retake_run(void *taker, const char *name, struct profile *profile, struct error *err)
{
    struct revisit *r = taker;
    struct comparison *c = r->comparison;
    AUTO_MATCHED_RUN struct matched_run matched;
    if (!matched_run_init(&matched, &c->set, name, profile, err))
        return false;
    if (r->next == c->sides[r->side].runs.len || row_count(&c->set) != c->rows.len)
        return fail(err, "%s: the file has changed since it was loaded", name);
    pass_over(r, &matched);
    return true;
}

bool sides_revisit(struct comparison *c, run_pass *pass, void *context, struct error *err)
{
    /* The first reading has given the warnings. */
    struct task rereading = {0};
    task_enter(&rereading);
    bool ok = true;
    for (int side = 0; ok && side < SIDES; side++) {
        struct revisit r = {c, side, .pass = pass, .context = context};
        if (!c->sides[side].runs.items->kept)
            ok = c->supply.visit(c->supply.context, side, retake_run, &r, err);
        else
            vec_for_each (run, &c->sides[side].runs)
                pass_over(&r, &run->kept->matched);
    }
    task_leave(&rereading);
    string_list_deinit(&rereading.warnings);
    return ok;
}
