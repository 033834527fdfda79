#include "load/dataset.h"

#include "load/fetch.h"
#include "load/runs.h"
#include "profile/merge.h"
#include "util/os/infile.h"
#include "util/os/parallel.h"
#include "util/task.h"

/* Unless a side will be read again, its sum is taken from it, so that it can be freed sooner. */
static struct profile sum_of(struct side *side, const struct load_plan *plan)
{
    if (!(plan->needs & NEED_RUNS))
        return profile_move(side_sum(side));
    struct profile view;
    profile_init_view(&view, side_sum(side));
    return view;
}

static bool subtract(struct dataset *data, struct side *base, const struct load_options *options,
                     struct profile *difference, struct error *err)
{
    AUTO_PROFILE struct profile plus = sum_of(&data->subject, &data->plan),
                                minus = sum_of(base, &data->plan);
    AUTO_MERGER struct merger merger;
    merger_init(&merger);
    if (options->normalize && !profile_normalize(&plus, &minus, err))
        return false;
    merger_reserve(&merger, &plus, &minus);
    if (!merger_add(&merger, &plus, data->subject.runs.items->name, MERGE_ADD, err))
        return false;
    profile_deinit(&plus);
    const enum merge_role role = options->diff_base.len ? MERGE_SUBTRACT_LABELLED : MERGE_SUBTRACT;
    return merger_add(&merger, &minus, base->runs.items->name, role, err) &&
           merger_finish(&merger, difference, err);
}

static bool combine(struct dataset *data, struct side *base, const struct load_options *options,
                    struct profile *profile, struct error *err)
{
    if (!base->runs.len)
        *profile = sum_of(&data->subject, &data->plan);
    else if (!subtract(data, base, options, profile, err))
        return false;
    if (options->add_comment)
        vec_push(&profile->comments, pool_intern(&profile->strings, str_of(options->add_comment)));
    return true;
}

static bool load_base(struct side *base, const struct load_plan *plan,
                      const struct load_options *options, struct error *err)
{
    if (options->base.len && options->diff_base.len)
        return fail(err, "base and diff_base conflict; choose one");
    return !base_sources(options)->len || side_load(base, plan, base_sources(options), err);
}

enum { SUBJECT, BASE, SIDES };

struct side_loading {
    struct dataset *data;
    bool ok[SIDES];
    struct error errors[SIDES];
};

static void load_side(void *context, unsigned worker, size_t side, size_t end)
{
    (void)worker, (void)end;
    struct side_loading *l = context;
    struct dataset *data = l->data;
    const struct load_plan *plan = &data->plan;
    l->ok[side] = side == BASE ? load_base(&data->base, plan, plan->options, &l->errors[side])
                               : side_load(&data->subject, plan, plan->sources, &l->errors[side]);
}

static bool any_is_remote(const string_list *sources)
{
    vec_for_each (source, sources)
        if (is_remote(*source))
            return true;
    return false;
}

/* 0 unless the sources are one regular file. */
static int64_t lone_file_size(const string_list *sources)
{
    struct stat status;
    const bool is_lone = sources->len == 1 && !infile_is_descriptor(*sources->items) &&
                         stat(*sources->items, &status) == 0 && S_ISREG(status.st_mode);
    return is_lone ? status.st_size : 0;
}

static bool are_similar_files(const string_list *a, const string_list *b)
{
    const int64_t size = b->len ? lone_file_size(a) : 0, other = lone_file_size(b);
    return MIN(size, other) > MAX(size, other) / 2;
}

/*
 * Two sides that come from servers load at once, so that they record over the same seconds. So do
 * two files of about one size, since one file keeps less than two cores busy.
 */
static bool load_sides(struct dataset *data, struct error *err)
{
    const string_list *subject = data->plan.sources, *base = base_sources(data->plan.options);
    struct side_loading l = {data};
    if (any_is_remote(subject) && any_is_remote(base)) {
        parallel_jobs(SIDES, SIDES, load_side, &l);
    } else if (are_similar_files(subject, base)) {
        const unsigned cores = parallel_width();
        if (cores > SIDES)
            parallel_jobs(SIDES, cores, load_side, &l);
        else
            parallel_for(SIDES, 1, cores, load_side, &l);
    } else {
        load_side(&l, 0, SUBJECT, BASE);
        if (l.ok[SUBJECT])
            load_side(&l, 0, BASE, SIDES);
    }
    if (!l.ok[SUBJECT])
        string_list_deinit(&data->base.warnings);
    if (l.ok[SUBJECT] && l.ok[BASE])
        return true;
    *err = l.errors[l.ok[SUBJECT] ? BASE : SUBJECT];
    return false;
}

/* What is true of both sides, such as a missing binary, is said once. */
static void warn_of_base(struct side *base, const struct side *subject)
{
    size_t kept = 0;
    vec_for_each (text, &base->warnings) {
        if (string_list_has(&subject->warnings, *text))
            free(*text);
        else
            base->warnings.items[kept++] = *text;
    }
    base->warnings.len = kept;
    warnings_repeat(&base->warnings, NULL);
}

bool dataset_load(struct dataset *data, struct load_plan plan, struct error *err)
{
    *data = (struct dataset){.plan = plan};
    const bool ok = load_sides(data, err);
    warnings_repeat(&data->subject.warnings, NULL);
    warn_of_base(&data->base, &data->subject);
    return ok && (!(plan.needs & NEED_SUM) ||
                  combine(data, &data->base, plan.options, &data->profile, err));
}

bool plan_can_repeat(const struct load_plan *plan, struct error *err)
{
    const string_list *sides[] = {plan->sources, base_sources(plan->options)};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        vec_for_each (source, sides[i])
            if (infile_is_descriptor(*source + (**source == '@')))
                return fail(err, "%s can be read only once; name a file or a URL",
                            strcmp(*source, "-") == 0 ? "standard input" : *source);
    return true;
}

void dataset_deinit(struct dataset *data)
{
    profile_deinit(&data->profile);
    side_deinit(&data->subject);
    side_deinit(&data->base);
    side_deinit(&data->rounds);
}

bool dataset_rebase(struct dataset *data, const struct load_options *options, struct error *err)
{
    AUTO_SIDE struct side base = {0};
    struct profile profile = {0};
    const bool loaded = load_base(&base, &data->plan, options, err);
    warn_of_base(&base, &data->subject);
    if (!loaded || !combine(data, &base, options, &profile, err))
        return false;
    profile_deinit(&data->profile);
    data->profile = profile;
    const struct side previous = data->base;
    data->base = base;
    base = previous;
    return true;
}

int64_t dataset_recorded_at(const struct dataset *data)
{
    /* A sum has the time of its earliest run, so only the files can speak for several. */
    const struct profile *p = &data->profile;
    if (p->time_nanos && data->subject.runs.len == 1 && !data->base.runs.len)
        return add_clamped(p->time_nanos, p->duration_nanos);
    int64_t latest = 0;
    vec_for_each (run, &data->subject.runs)
        latest = MAX(latest, run->modified);
    return latest;
}
