#include "cli/load.h"

#include <unistd.h>

#include "cli/fetch.h"
#include "input/fleet.h"
#include "input/input.h"
#include "profile/merge.h"
#include "util/parallel.h"
#include "util/url.h"

/* A session keeps this many runs apart in case it is asked to compare them; more are a fleet. */
enum { MAX_SESSION_RUNS = 32 };

struct side_loader {
    const struct arguments *args;
    struct symbol_options symbols;
    const string_list *names;
    bool apart;
    struct side *side;
    struct merger merger;
};

/* What messages and reports call a source. The caller frees it. */
static char *shown_name(const char *name)
{
    if (strcmp(name, "-") == 0)
        return mem_strdup("standard input");
    return access(name, F_OK) == 0 ? mem_strdup(name) : url_shown(name);
}

static unsigned count_remote(const string_list *names)
{
    unsigned count = 0;
    vec_for_each (name, names)
        count += count < MAX_WORKERS && is_remote(*name);
    return count;
}

static bool read_run(void *context, size_t index, struct profile *profile, struct error *err)
{
    const struct side_loader *l = context;
    const char *name = l->names->items[index];
    if (is_remote(name)
            ? fetch_profile(name, &l->args->options, &l->symbols, profile, err)
            : input_read_file(name, profile, err) && symbols_locate(profile, &l->symbols, err))
        return true;
    AUTO_FREE char *shown = shown_name(name);
    return fail_within(err, "%s", shown);
}

static bool accept_run(void *context, size_t index, struct profile *profile, struct error *err)
{
    struct side_loader *l = context;
    AUTO_FREE char *name = shown_name(l->names->items[index]);
    if (l->apart)
        vec_push(&l->side->profiles, profile_move(profile));
    else if (!merger_add(&l->merger, profile, name, MERGE_ADD, err))
        return false;
    string_list_add(&l->side->names, name);
    return true;
}

/* Whether anything will read the sides once they have been combined. */
static bool needs_sides(const struct arguments *args)
{
    return !args->report || args->report->compares || args->report->may_compare;
}

static bool keeps_runs_apart(const struct arguments *args, size_t count)
{
    if (count == 1 || (args->report && args->report->compares))
        return true;
    return needs_sides(args) && count <= MAX_SESSION_RUNS && !args->options.skip_bad;
}

static bool load_side(struct side *side, const struct arguments *args, const string_list *sources,
                      struct error *err)
{
    CLEANUP(string_list_deinit) string_list names = {0};
    vec_for_each (source, sources)
        if (!fleet_expand(*source, &names, err))
            return false;
    const struct options *o = &args->options;
    struct side_loader l = {args,
                            {args->binary, o->buildid, o->symbolize, o->tools},
                            &names,
                            keeps_runs_apart(args, names.len),
                            .side = side};
    merger_init(&l.merger);
    const struct fleet fleet = {&names, read_run,    accept_run,
                                &l,     o->skip_bad, count_remote(&names)};
    bool ok = fleet_load(&fleet, err) &&
              (side->names.len || fail(err, "none of the profiles could be read"));
    if (ok && !l.apart) {
        vec_push(&side->profiles, (struct profile){0});
        ok = merger_finish(&l.merger, side->profiles.items, err);
    }
    merger_deinit(&l.merger);
    return ok && symbols_resolve_runs(side->profiles.items, side->profiles.len, &l.symbols, err);
}

static void side_deinit(struct side *side)
{
    vec_for_each (profile, &side->profiles)
        profile_deinit(profile);
    vec_deinit(&side->profiles);
    string_list_deinit(&side->names);
}

/* Unless the side is to be kept, a single profile is taken from it, so that it can go sooner. */
static bool sum_side(const struct side *side, bool keep, struct profile *sum, struct error *err)
{
    if (side->profiles.len == 1) {
        if (keep)
            profile_init_view(sum, side->profiles.items);
        else
            *sum = profile_move(side->profiles.items);
        return true;
    }
    AUTO_MERGER struct merger merger;
    merger_init(&merger);
    for (size_t i = 0; i < side->profiles.len; i++)
        if (!merger_add(&merger, &side->profiles.items[i], side->names.items[i], MERGE_ADD, err))
            return false;
    return merger_finish(&merger, sum, err);
}

static bool subtract(const struct side *subject, const struct side *base, bool keep,
                     const struct options *options, struct profile *difference, struct error *err)
{
    AUTO_PROFILE struct profile plus = {0}, minus = {0};
    AUTO_MERGER struct merger merger;
    merger_init(&merger);
    if (!sum_side(subject, keep, &plus, err) || !sum_side(base, keep, &minus, err) ||
        (options->normalize && !profile_normalize(&plus, &minus, err)))
        return false;
    merger_reserve(&merger, &plus, &minus);
    if (!merger_add(&merger, &plus, subject->names.items[0], MERGE_ADD, err))
        return false;
    profile_deinit(&plus);
    const enum merge_role role = options->diff_base.len ? MERGE_SUBTRACT_LABELLED : MERGE_SUBTRACT;
    return merger_add(&merger, &minus, base->names.items[0], role, err) &&
           merger_finish(&merger, difference, err);
}

static bool combine(const struct arguments *args, const struct options *options,
                    const struct side *subject, const struct side *base, struct profile *profile,
                    struct error *err)
{
    const bool keep = needs_sides(args);
    if (!(base->names.len ? subtract(subject, base, keep, options, profile, err)
                          : sum_side(subject, keep, profile, err)))
        return false;
    if (args->options.add_comment)
        vec_push(&profile->comments,
                 pool_intern(&profile->strings, str_of(args->options.add_comment)));
    return true;
}

static bool load_base(struct side *base, const struct arguments *args,
                      const struct options *options, struct error *err)
{
    if (options->base.len && options->diff_base.len)
        return fail(err, "base and diff_base conflict; choose one");
    const string_list *sources = options->base.len ? &options->base : &options->diff_base;
    return !sources->len || load_side(base, args, sources, err);
}

struct base_loading {
    struct loaded *loaded;
    bool ok;
    struct error error;
};

static void *load_first_base(void *argument)
{
    struct base_loading *b = argument;
    const struct arguments *args = b->loaded->args;
    b->ok = load_base(&b->loaded->dataset.base, args, &args->options, &b->error);
    return NULL;
}

/* If both sides come from servers, they record over the same seconds. */
static bool load_sides(struct loaded *loaded, struct error *err)
{
    const struct arguments *args = loaded->args;
    struct base_loading base = {.loaded = loaded};
    pthread_t thread;
    const bool together =
        count_remote(&args->sources) &&
        (count_remote(&args->options.base) || count_remote(&args->options.diff_base)) &&
        thread_start(&thread, load_first_base, &base);
    const bool ok = load_side(&loaded->dataset.subject, args, &args->sources, err);
    if (together)
        pthread_join(thread, NULL);
    else if (ok)
        load_first_base(&base);
    if (ok && !base.ok)
        *err = base.error;
    return ok && base.ok;
}

static bool rebase(struct dataset *dataset, const struct options *options, struct error *err)
{
    const struct arguments *args = ((const struct loaded *)dataset)->args;
    CLEANUP(side_deinit) struct side base = {0};
    struct profile profile = {0};
    if (!load_base(&base, args, options, err) ||
        !combine(args, options, &dataset->subject, &base, &profile, err))
        return false;
    profile_deinit(&dataset->profile);
    dataset->profile = profile;
    const struct side previous = dataset->base;
    dataset->base = base;
    base = previous;
    return true;
}

bool load(struct loaded *loaded, const struct arguments *args, struct error *err)
{
    *loaded = (struct loaded){.dataset.rebase = rebase, .args = args};
    struct dataset *d = &loaded->dataset;
    if (!load_sides(loaded, err))
        return false;
    return (args->report && args->report->compares) ||
           combine(args, &args->options, &d->subject, &d->base, &d->profile, err);
}
