/*
 * A Go execution trace as a profile of where each goroutine's time went.
 *
 * One generation is in memory at a time. Its threads' events are decoded into steps on all cores
 * (steps.h). Then the shards replay those (shard.h) and add up the time (ledger.h), while one core
 * reads the next generation.
 */
#include "input/format.h"
#include "input/trace/shard.h"
#include "util/os/parallel.h"

enum {
    HEADER_SIZE = 16,
    /* A header names the release of Go that last changed the format: 22 is Go 1.22. */
    OLDEST_VERSION = 22,
    END_MARK_VERSION = 26,
    NEWEST_VERSION = 26,
    BYTES_PER_WORKER = 128 << 10,
};

struct trace {
    struct shard shards[SHARDS];
    struct stream *stream;
    struct error *err;
    int version;
    struct generation generation;
    enum generation_end ending; /* of that generation */
    struct tables tables;
    struct steps steps;
    struct user_tasks tasks;
    struct replay_context context;
};

/* The N of a header "go 1.N trace", or 0. */
static int version_of(struct str head)
{
    struct str digits, rest;
    int64_t version;
    head = str_take(head, HEADER_SIZE);
    const bool matches = str_consume(&head, STR("go 1.")) && str_cut(head, ' ', &digits, &rest) &&
                         str_starts_with(rest, STR("trace\0")) && str_to_int(digits, &version);
    return matches && version > 0 ? (int)version : 0;
}

static bool recognizes_trace(struct str head)
{
    return version_of(head);
}

static bool check_version(int version, struct error *err)
{
    if (!version)
        return fail(err, "this is not a Go execution trace, which starts with 'go 1.N trace'");
    if (version < OLDEST_VERSION || version > NEWEST_VERSION)
        return fail(err,
                    "this is a Go execution trace in the format of Go 1.%d, and cprof reads those "
                    "of Go 1.%d to 1.%d; 'go tool trace -pprof=sync' makes a profile of it",
                    version, OLDEST_VERSION, NEWEST_VERSION);
    return true;
}

static void read_next_generation(struct trace *t)
{
    t->ending = generation_read(&t->generation, t->stream, t->version >= END_MARK_VERSION, t->err);
}

/* The first job reads ahead, and each other one is a shard. */
static void run_jobs(void *context, unsigned worker, size_t begin, size_t end)
{
    (void)worker;
    struct trace *t = context;
    for (size_t job = begin; job < end; job++) {
        if (job == 0)
            read_next_generation(t);
        else
            shard_replay(&t->shards[job - 1], job - 1, &t->context);
    }
}

static void note_date(struct trace *t)
{
    const struct generation *g = &t->generation;
    if (g->date && t->context.generation == 1)
        t->tables.builder->profile.time_nanos =
            add_clamped(g->date, t->steps.origin - generation_nanos(g, g->date_ticks));
}

/* Accounts for the generation at hand, and moves on to the next. */
static void take_generation(struct trace *t)
{
    struct generation *g = &t->generation;
    const uint64_t offset = g->offset;
    const unsigned workers = parallel_workers_for(g->size, BYTES_PER_WORKER);
    if (!tables_index(&t->tables, g, t->err) ||
        !steps_decode(&t->steps, g, &t->tables, workers, t->err) ||
        !tables_resolve(&t->tables, g, t->err)) {
        /* The tables come last in a generation. */
        const bool is_cut = t->ending == GENERATION_LAST && t->tables.lacks_entry;
        t->ending = is_cut ? GENERATION_CUT : GENERATION_DAMAGED;
        return;
    }
    t->context.generation++;
    note_date(t);
    t->tables.builder->profile.duration_nanos = t->steps.end;
    user_tasks_update(&t->tasks, &t->steps, &t->tables);
    parallel_for(1 + SHARDS, 1, workers, run_jobs, t);
    for (const struct shard *shard = t->shards; shard < t->shards + SHARDS; shard++) {
        if (shard->failed) {
            (void)damaged(t->err, offset,
                          "in the generation that starts there, the events of goroutine %ju "
                          "contradict each other",
                          (uintmax_t)shard->culprit);
            t->ending = GENERATION_DAMAGED;
            return;
        }
    }
}

static void make_profile(struct trace *t, struct builder *b)
{
    static const char *const names[TRACE_COLUMNS] = {"wall",    "sync",  "net",
                                                     "syscall", "sched", "cpu"};
    for (int column = 0; column < (t->steps.has_cpu_samples ? TRACE_COLUMNS : CPU); column++)
        builder_column(b, str_of(names[column]), STR("nanoseconds"));
    builder_period(b, STR("cpu"), STR("nanoseconds"),
                   t->steps.has_cpu_samples ? NANOS_PER_CPU_SAMPLE : 0);
    b->profile.default_column = b->profile.columns.items[WALL].type;
    vec_push(&b->profile.mappings,
             (struct mapping){
                 .id = 1, .has_functions = true, .has_filenames = true, .has_line_numbers = true});
    /* With times, the profile is large, so what it is made from is freed on the way. */
    steps_deinit(&t->steps);
    for (struct shard *shard = t->shards; shard < t->shards + SHARDS; shard++) {
        shard_finish(shard, b->profile.duration_nanos);
        ledger_make_samples(&shard->ledger, &t->tables, &t->tasks);
        shard_deinit(shard);
    }
    profile_renumber_locations(&b->profile);
}

static void trace_init(struct trace *t, struct builder *b)
{
    tables_init(&t->tables, b);
    user_tasks_init(&t->tasks);
    t->context = (struct replay_context){&t->tables, &t->tasks, &t->steps};
    t->context.callback_function = builder_string(b, STR("[call from C]"));
    t->context.running = builder_string(b, STR("running"));
    t->context.runnable = builder_string(b, STR("runnable"));
    t->context.syscall = builder_string(b, STR("syscall"));
    t->context.waiting = builder_string(b, STR("waiting"));
    t->context.coroutine = builder_string(b, STR("coroutine"));
    t->context.assisting = builder_string(b, STR("GC assist"));
    for (size_t i = 0; i < SHARDS; i++)
        t->shards[i].ledger.keeps_times = b->keeps_times;
}

static void trace_deinit(struct trace *t)
{
    for (size_t i = 0; i < SHARDS; i++)
        shard_deinit(&t->shards[i]);
    generation_deinit(&t->generation);
    tables_deinit(&t->tables);
    steps_deinit(&t->steps);
    user_tasks_deinit(&t->tasks);
}

static bool read_trace(struct stream *stream, struct builder *builder, struct error *err)
{
    const int version = version_of(format_head(stream));
    if (!check_version(version, err))
        return false;
    stream->pos += MIN(stream_available(stream), HEADER_SIZE);
    CLEANUP(trace_deinit) struct trace t = {.stream = stream, .err = err, .version = version};
    trace_init(&t, builder);
    read_next_generation(&t);
    while (t.ending == GENERATION_WHOLE || t.ending == GENERATION_LAST)
        take_generation(&t);
    if (t.ending == GENERATION_DAMAGED)
        return false;
    if (!t.context.generation)
        return fail(err, "this Go execution trace is cut short within its first second, so nothing "
                         "in it can be read; the program must call trace.Stop() before it exits");
    if (t.ending == GENERATION_CUT)
        builder_cut_short(builder, "the trace is whole for %.3g s, up to offset %ju",
                          (double)builder->profile.duration_nanos / 1e9,
                          (uintmax_t)t.generation.offset);
    make_profile(&t, builder);
    return true;
}

const struct format go_trace_format = {"go-trace", recognizes_trace, read_trace};
