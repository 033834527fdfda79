#include "load/runs.h"

#include <unistd.h>

#include "input/format.h"
#include "load/fetch.h"
#include "load/fleet.h"
#include "profile/merge.h"
#include "symbols/call_frames.h"
#include "util/os/infile.h"
#include "util/task.h"
#include "util/url.h"

enum {
    /* Files of up to this much in all are held if they may be visited, to save reading them again.
     */
    HELD_SIZE = 64 << 20,
    /* Runs that need binaries wait for each other, up to this size, to share one reading of each.
     */
    BATCH_SIZE = 64 << 20,
};

/* What loading a side and visiting it have in common. */
struct reader {
    const struct load_plan *plan;
    const struct side *side;
    struct symbol_options symbols;
    struct input_options how;
};

static void run_deinit(struct run *run)
{
    free(run->source);
    free(run->name);
    profile_deinit(&run->profile);
}

void side_deinit(struct side *side)
{
    vec_for_each (run, &side->runs)
        run_deinit(run);
    vec_deinit(&side->runs);
    profile_deinit(&side->sum);
    string_list_deinit(&side->warnings);
}

/* Leaves the names alone. */
static void examine_file(struct run *run)
{
    struct stat status;
    run->is_file = !infile_is_descriptor(run->source) && stat(run->source, &status) == 0 &&
                   S_ISREG(status.st_mode);
    run->size = run->is_file ? status.st_size : 0;
    run->modified = run->is_file ? file_modified_nanos(&status) : 0;
}

static bool has_changed(const struct run *run)
{
    struct run now = {.source = run->source};
    examine_file(&now);
    return now.size != run->size || now.modified != run->modified;
}

static bool name_runs(struct side *side, const string_list *sources, struct planned_output output,
                      struct error *err)
{
    CLEANUP(string_list_deinit) string_list names = {0};
    vec_for_each (source, sources)
        if (!fleet_expand(*source, output, &names, err))
            return false;
    vec_for_each (name, &names) {
        struct run run = {.source = mem_strdup(*name)};
        examine_file(&run);
        run.name = strcmp(*name, "-") == 0                   ? mem_strdup("standard input")
                   : run.is_file || access(*name, F_OK) == 0 ? mem_strdup(*name)
                                                             : url_shown(*name);
        vec_push(&side->runs, run);
    }
    return true;
}

static bool reader_init(struct reader *reader, const struct load_plan *plan,
                        const struct side *side, struct error *err)
{
    *reader = (struct reader){plan,
                              side,
                              {plan->binary, plan->options->buildid},
                              {.keep_times = plan->needs & NEED_TIMES}};
    const char *format = plan->options->input_format;
    if (format && *format && !(reader->how.format = format_find(format, err)))
        return false;
    return symbol_mode_parse(plan->options->symbolize, &reader->symbols.mode, err);
}

/* The errors and warnings of reading an input get its name here. */
static bool read_run(const struct reader *reader, const struct run *run, struct profile *profile,
                     struct error *err)
{
    const bool remote = !run->is_file && is_remote(run->source);
    struct symbol_options symbols = reader->symbols;
    symbols.written = run->modified;
    const struct unwind_source rules = call_frames_source(&symbols);
    struct input_options how = reader->how;
    how.unwind_rules = &rules;
    struct task reading = {0};
    task_enter(&reading);
    const bool ok =
        remote ? fetch_profile(run->source, reader->plan, how, &reader->symbols, profile, err)
               : input_read_file(run->source, how, profile, err);
    task_leave(&reading);
    if (ok)
        warnings_repeat(&reading.warnings, run->name);
    string_list_deinit(&reading.warnings);
    return (ok && (remote || symbols_locate(profile, &symbols, err))) ||
           fail_within(err, "%s", run->name);
}

/* Reads the side through the fleet's two steps. */
static bool read_side(const struct reader *reader, struct fleet fleet, struct error *err)
{
    vec_for_each (run, &reader->side->runs)
        fleet.min_workers += !run->is_held && !run->is_file && is_remote(run->source);
    fleet.count = reader->side->runs.len;
    return fleet_load(&fleet, err);
}

struct loader {
    struct reader reader;
    struct side *side;
    struct merger merger;
    bool *accepted;
    size_t held_size;
};

static bool load_run(void *context, size_t index, struct profile *profile, struct error *err)
{
    const struct loader *l = context;
    return read_run(&l->reader, &l->side->runs.items[index], profile, err);
}

static bool accept_run(void *context, size_t index, struct profile *profile, struct error *err)
{
    struct loader *l = context;
    struct run *run = &l->side->runs.items[index];
    const unsigned needs = l->reader.plan->needs;
    const bool alone = l->side->runs.len == 1;
    if (!alone && needs & NEED_SUM && !merger_add(&l->merger, profile, run->name, MERGE_ADD, err))
        return false;
    l->accepted[index] = true;
    l->held_size += profile_size(profile);
    run->is_held = alone || (needs & NEED_RUNS && (!run->is_file || l->held_size <= HELD_SIZE));
    if (run->is_held)
        run->profile = profile_move(profile);
    return true;
}

static void drop_skipped_runs(const struct loader *l)
{
    struct side *side = l->side;
    size_t kept = 0;
    for (size_t i = 0; i < side->runs.len; i++) {
        if (l->accepted[i])
            side->runs.items[kept++] = side->runs.items[i];
        else
            run_deinit(&side->runs.items[i]);
    }
    side->runs.len = kept;
}

/* Snapshots of one process add up to more than it ever held; those of a fleet are rightly added. */
static void note_snapshots(const struct side *side, const char *sample_type)
{
    const struct profile *sum = &side->sum;
    uint32_t column;
    if (side->runs.len < 2 || !column_choose(sum, sample_type, &column, &(struct error){0}))
        return;
    const struct str type = column_type(sum, column);
    if (str_starts_with(type, STR("inuse_")) || str_is(type, "space") || str_is(type, "objects"))
        warning("%zu snapshots of memory in use were added up; -divide_by=%zu gives their mean",
                side->runs.len, side->runs.len);
}

static bool finish_sum(struct loader *l, struct error *err)
{
    struct side *side = l->side;
    if (!l->merger.first_name)
        return true;
    if (!merger_finish(&l->merger, &side->sum, err))
        return false;
    note_snapshots(side, l->reader.plan->sample_type);
    /* All the others were skipped, and a lone run is its own sum. */
    if (side->runs.len == 1) {
        profile_deinit(&side->runs.items->profile);
        side->runs.items->profile = profile_move(&side->sum);
        side->runs.items->is_held = true;
    }
    return true;
}

/* Symbolizes all that the side holds in one go, so that each binary is read once. */
static void name_addresses(struct side *side, const struct symbol_options *symbols)
{
    AUTO_VEC VEC(struct profile *) places = {0};
    if (side->sum.mappings.len)
        vec_push(&places, &side->sum);
    vec_for_each (run, &side->runs)
        if (run->is_held)
            vec_push(&places, &run->profile);
    AUTO_FREE struct profile *profiles = mem_alloc(places.len, sizeof *profiles);
    for (size_t i = 0; i < places.len; i++)
        profiles[i] = *places.items[i];
    symbols_resolve(profiles, places.len, symbols);
    for (size_t i = 0; i < places.len; i++)
        *places.items[i] = profiles[i];
}

static bool read_now(struct side *side, const struct load_plan *plan, struct error *err)
{
    AUTO_FREE bool *accepted = mem_zeroed(side->runs.len, sizeof *accepted);
    struct loader l = {.side = side, .accepted = accepted};
    merger_init(&l.merger);
    const struct fleet fleet = {load_run, accept_run, &l, .skip_bad = plan->options->skip_bad};
    bool ok = reader_init(&l.reader, plan, side, err) && read_side(&l.reader, fleet, err);
    drop_skipped_runs(&l);
    ok = ok && finish_sum(&l, err);
    merger_deinit(&l.merger);
    if (ok)
        name_addresses(side, &l.reader.symbols);
    return ok;
}

/* Files that will only be visited are not read until then. */
static bool can_wait(const struct side *side, const struct load_plan *plan)
{
    vec_for_each (run, &side->runs)
        if (!run->is_file)
            return false;
    return !(plan->needs & NEED_SUM) && side->runs.len > 1;
}

bool side_load(struct side *side, const struct load_plan *plan, const string_list *sources,
               struct error *err)
{
    struct task loading = {0};
    task_enter(&loading);
    const bool ok = name_runs(side, sources, plan->output, err) &&
                    (can_wait(side, plan) || read_now(side, plan, err));
    task_leave(&loading);
    side->warnings = loading.warnings;
    return ok;
}

struct visit {
    struct reader reader;
    run_visitor *visitor;
    void *context;
    VEC(struct profile) waiting;
    index_vec waiting_runs;
    size_t waiting_size;
    bool *is_named;  /* by run: it has been symbolized */
    bool has_warned; /* of addresses that stay unnamed */
    bool failed;     /* the visitor has, which -skip_bad does not excuse */
    struct error error;
};

static bool revisit_run(void *context, size_t index, struct profile *profile, struct error *err)
{
    const struct visit *v = context;
    const struct run *run = &v->reader.side->runs.items[index];
    if (run->is_held) {
        profile_init_view(profile, &run->profile);
        return v->is_named[index] = true;
    }
    if (has_changed(run))
        return fail(err, "%s: the file has changed since it was loaded", run->name);
    if (!read_run(&v->reader, run, profile, err))
        return false;
    v->is_named[index] = !symbols_need_binaries(profile, &v->reader.symbols);
    if (v->is_named[index])
        symbols_resolve(profile, 1, &v->reader.symbols);
    return true;
}

static void hand_over(struct visit *v, size_t index, struct profile *profile)
{
    v->failed = v->failed ||
                !v->visitor(v->context, &v->reader.side->runs.items[index], profile, &v->error);
}

static void hand_over_waiting(struct visit *v)
{
    if (!v->waiting.len)
        return;
    struct symbol_options symbols = v->reader.symbols;
    symbols.quiet = v->has_warned;
    v->has_warned |= symbols_resolve(v->waiting.items, v->waiting.len, &symbols);
    for (size_t i = 0; i < v->waiting.len; i++) {
        hand_over(v, v->waiting_runs.items[i], &v->waiting.items[i]);
        profile_deinit(&v->waiting.items[i]);
    }
    v->waiting.len = v->waiting_runs.len = v->waiting_size = 0;
}

static bool take_turn(void *context, size_t index, struct profile *profile, struct error *err)
{
    (void)err;
    struct visit *v = context;
    if (v->is_named[index]) {
        hand_over_waiting(v);
        hand_over(v, index, profile);
        return true;
    }
    v->waiting_size += profile_size(profile);
    vec_push(&v->waiting, profile_move(profile));
    vec_push(&v->waiting_runs, (uint32_t)index);
    if (v->waiting_size > BATCH_SIZE)
        hand_over_waiting(v);
    return true;
}

bool side_visit(const struct dataset *data, const struct side *side, run_visitor *visit,
                void *context, struct error *err)
{
    AUTO_FREE bool *is_named = mem_zeroed(side->runs.len, sizeof *is_named);
    /* Where there is a sum, its load has already skipped the bad runs, and warned of names. */
    const bool is_first = !(data->plan.needs & NEED_SUM);
    struct visit v = {
        .visitor = visit, .context = context, .is_named = is_named, .has_warned = !is_first};
    const struct fleet fleet = {revisit_run, take_turn, &v,
                                .skip_bad = is_first && data->plan.options->skip_bad};
    const bool ok =
        reader_init(&v.reader, &data->plan, side, err) && read_side(&v.reader, fleet, err);
    if (ok)
        hand_over_waiting(&v);
    vec_for_each (profile, &v.waiting)
        profile_deinit(profile);
    vec_deinit(&v.waiting);
    vec_deinit(&v.waiting_runs);
    if (v.failed)
        *err = v.error;
    return ok && !v.failed;
}
