#include "input/json/speedscope.h"

#include <math.h>

#include "input/format.h"

enum measure { MEASURE_COUNT, MEASURE_TIME, MEASURE_SPACE, MEASURES };

static const struct weight_unit {
    const char *name;
    enum measure measure;
    double factor;
} units[] = {
    {"none", MEASURE_COUNT, 1},          {"nanoseconds", MEASURE_TIME, 1},
    {"microseconds", MEASURE_TIME, 1e3}, {"milliseconds", MEASURE_TIME, 1e6},
    {"seconds", MEASURE_TIME, 1e9},      {"bytes", MEASURE_SPACE, 1},
};

/* What the format calls a profile. */
struct speedscope_thread {
    string_id name;
    const struct weight_unit *unit;
    uint32_t root; /* its branches follow this one */
    size_t first, count;
    double start;
    bool is_evented;
};

void speedscope_deinit(struct speedscope *file)
{
    vec_deinit(&file->frames);
    vec_deinit(&file->threads);
    vec_deinit(&file->branches);
    vec_deinit(&file->weights);
}

static uint32_t read_index(struct json *json)
{
    const int64_t number = json_integer(json);
    if (number >= 0 && number < INT32_MAX)
        return (uint32_t)number;
    json_reject(json, "%jd is out of range", (intmax_t)number);
    return 0;
}

static int32_t read_position(struct json *json)
{
    const int64_t number = json_integer(json);
    return number > 0 && number <= INT32_MAX ? (int32_t)number : 0;
}

static struct js_frame read_frame(struct json *json, struct builder *builder)
{
    struct js_frame frame = {0};
    for (struct str key; json_member(json, &key);)
        if (str_is(key, "name"))
            frame.name = builder_string(builder, json_text(json));
        else if (str_is(key, "file"))
            frame.url = builder_string(builder, json_text(json));
        else if (str_is(key, "line"))
            frame.line = read_position(json);
        else if (str_is(key, "col"))
            frame.column = read_position(json);
        else
            json_skip(json);
    return frame;
}

/* Leaves the frames in order from the leaf. */
static void read_stack(struct json *json, index_vec *stack)
{
    for (stack->len = 0; json_element(json, stack->len);) {
        vec_push(stack, read_index(json));
        if (unlikely(stack->len > MAX_STACK_DEPTH))
            json_reject(json, DEPTH_FAULT);
    }
    for (size_t low = 0, high = stack->len; low + 1 < high; low++, high--)
        SWAP(stack->items[low], stack->items[high - 1]);
}

/* A stack is looked up only after the next was read. Its slot in the table arrives meanwhile. */
static void read_samples(struct speedscope *file, struct json *json, struct stack_tree *tree,
                         uint32_t root)
{
    AUTO_VEC index_vec last = {0}, next = {0};
    bool has_next = true;
    for (size_t i = 0; has_next; i++) {
        if ((has_next = json_element(json, i))) {
            read_stack(json, &next);
            stack_tree_prefetch_whole(tree, root, next.items, next.len);
        }
        if (i)
            vec_push(&file->branches, stack_tree_whole(tree, root, last.items, last.len));
        SWAP(last, next);
    }
}

static void push_weight(struct speedscope *file, struct json *json, double weight)
{
    if (weight < 0)
        json_reject(json, "a weight is negative, or an event is earlier than the one before");
    vec_push(&file->weights, weight);
}

/* Each stretch between two events becomes a sample. Returns the time of the first event. */
static double read_events(struct speedscope *file, struct json *json, struct stack_tree *tree,
                          uint32_t root)
{
    double first = 0, last = 0;
    uint32_t branch = root;
    for (size_t i = 0; json_element(json, i); i++) {
        char type = 0;
        uint32_t frame = NO_INDEX;
        double at = NAN;
        for (struct str key; json_member(json, &key);)
            if (str_is(key, "type")) {
                const struct str text = json_text(json);
                type = text.len == 1 ? text.ptr[0] : '\0';
            } else if (str_is(key, "frame")) {
                frame = read_index(json);
            } else if (str_is(key, "at")) {
                at = json_real(json);
            } else {
                json_skip(json);
            }
        if ((type != 'O' && type != 'C') || frame == NO_INDEX || isnan(at))
            json_reject(json, "an event needs a type of O or C, a frame and an at");
        else if (type == 'C' && tree->branches.items[branch].location != frame)
            json_reject(json, "an event closes frame %u, which is not the last one open", frame);
        if (json->state != JSON_SOUND)
            break;
        if (!i)
            first = last = at;
        if (at != last) {
            vec_push(&file->branches, branch);
            push_weight(file, json, at - last);
        }
        last = at;
        branch = type == 'O' ? stack_tree_child(tree, branch, frame)
                             : tree->branches.items[branch].parent;
    }
    if (branch != root)
        json_reject(json, "frame %u is never closed", tree->branches.items[branch].location);
    return first;
}

static const struct weight_unit *read_unit(struct json *json)
{
    const struct str name = json_text(json);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (str_is(name, units[i].name))
            return &units[i];
    json_reject(json, "the unit '%.*s' is unknown", STR_ARG(name));
    return &units[0];
}

static void read_thread(struct speedscope *file, struct json *json, struct stack_tree *tree)
{
    struct speedscope_thread thread = {.root = stack_tree_grow(tree, NO_INDEX, NO_INDEX),
                                       .first = file->branches.len};
    for (struct str key; json_member(json, &key);)
        if (str_is(key, "name")) {
            thread.name = builder_string(tree->builder, json_text(json));
        } else if (str_is(key, "unit")) {
            thread.unit = read_unit(json);
        } else if (str_is(key, "startValue") && !thread.is_evented) {
            thread.start = json_real(json);
        } else if (str_is(key, "samples")) {
            read_samples(file, json, tree, thread.root);
        } else if (str_is(key, "weights")) {
            for (size_t i = 0; json_element(json, i); i++)
                push_weight(file, json, json_real(json));
        } else if (str_is(key, "events")) {
            thread.start = read_events(file, json, tree, thread.root);
            thread.is_evented = true;
        } else {
            json_skip(json);
        }
    if (file->branches.len != file->weights.len)
        json_reject(json, "a profile has %zu samples, but %zu weights",
                    file->branches.len - thread.first, file->weights.len - thread.first);
    if (!thread.unit)
        json_reject(json, "a profile has no unit");
    thread.count = MIN(file->branches.len, file->weights.len) - thread.first;
    if (thread.unit)
        vec_push(&file->threads, thread);
}

bool speedscope_member(struct speedscope *file, struct json *json, struct str key,
                       struct stack_tree *tree)
{
    if (str_is(key, "profiles")) {
        for (size_t i = 0; json_element(json, i); i++)
            read_thread(file, json, tree);
        return true;
    }
    if (!str_is(key, "shared"))
        return false;
    while (json_member(json, &key))
        if (str_is(key, "frames")) {
            for (size_t i = 0; json_element(json, i); i++)
                vec_push(&file->frames, read_frame(json, tree->builder));
            file->has_frames = json->state == JSON_SOUND;
        } else {
            json_skip(json);
        }
    return true;
}

/* .NET ends every stack with one of these, which would otherwise get all of the flat time. */
static bool is_dotnet_state(struct str name)
{
    return str_is(name, "CPU_TIME") || str_is(name, "UNMANAGED_CODE_TIME") ||
           str_is(name, "BLOCKED_TIME");
}

/* It also starts them with frames that are no functions, and hold the ids of this one run. */
static bool is_dotnet_heading(struct str name)
{
    return str_starts_with(name, STR("Process64 ")) || str_starts_with(name, STR("Process32 ")) ||
           str_is(name, "(Non-Activities)") || str_is(name, "Threads") ||
           str_starts_with(name, STR("Thread ("));
}

static bool is_from_dotnet(const struct speedscope *file, const struct profile *p)
{
    vec_for_each (frame, &file->frames)
        if (!frame->url && is_dotnet_state(profile_string(p, frame->name)))
            return true;
    return false;
}

/* py-spy and rbspy have a frame for each line that ran, so a line is not the function's first. */
static uint32_t locate(struct js_functions *functions, struct js_frame frame, bool is_dotnet)
{
    struct builder *builder = functions->builder;
    const struct str name = profile_string(&builder->profile, frame.name);
    if (is_dotnet && (is_dotnet_state(name) || is_dotnet_heading(name)))
        return NO_INDEX;
    if (!name.len || str_is(name, "(anonymous)"))
        return js_locate(functions, frame);
    const struct line line = {
        printed_function(builder, name, profile_string(&builder->profile, frame.url)),
        .number = frame.line};
    return builder_location(builder, (struct location){0}, &line, 1);
}

/* What each frame of the file stands for. */
struct meaning {
    uint32_t location; /* or NO_INDEX */
    string_id state;   /* or 0 */
};

struct resolver {
    struct builder *builder;
    VEC(struct meaning) meanings;
    struct label thread;
    uint32_t kept; /* frames of the whole stacks so far */
};

/* Swaps a frame for its location. If it is a state, `*labels` becomes a set with that. */
static inline bool resolve(const struct resolver *r, uint32_t *frame, uint32_t *labels,
                           struct error *err)
{
    if (*frame >= r->meanings.len)
        return fail(err, "frame %u is referred to, but there are only %zu", *frame,
                    r->meanings.len);
    const struct meaning meaning = r->meanings.items[*frame];
    *frame = meaning.location;
    if (unlikely(meaning.state)) {
        struct label both[] = {{builder_string(r->builder, STR("state")), meaning.state},
                               r->thread};
        *labels = builder_label_set(r->builder, both, 1 + (r->thread.text != 0));
    }
    return true;
}

/* The frames that are no functions leave the stack, and the stacks close up. */
static bool resolve_whole(struct resolver *r, uint32_t *frames, struct span *stack,
                          uint32_t *labels, struct error *err)
{
    const uint32_t end = stack->first + stack->count, first_kept = r->kept;
    for (uint32_t at = end; at-- > stack->first;)
        if (!resolve(r, &frames[at], labels, err))
            return false;
    for (uint32_t at = stack->first; at < end; at++)
        if (frames[at] != NO_INDEX)
            frames[r->kept++] = frames[at];
    *stack = (struct span){first_kept, r->kept - first_kept};
    return true;
}

/* Swaps the tree's frames for locations, and gives each branch its set of labels. */
static bool resolve_frames(const struct speedscope *file, struct js_functions *functions,
                           struct stack_tree *tree, uint32_t *labels, struct error *err)
{
    struct builder *builder = tree->builder;
    const bool is_dotnet = is_from_dotnet(file, &builder->profile);
    struct resolver r = {builder};
    vec_for_each (frame, &file->frames) {
        const bool is_state =
            is_dotnet && is_dotnet_state(profile_string(&builder->profile, frame->name));
        vec_push(&r.meanings, (struct meaning){locate(functions, *frame, is_dotnet),
                                               is_state ? frame->name : 0});
    }
    r.thread.key = builder_string(builder, STR("thread"));
    bool ok = true;
    for (size_t i = 0, thread = 0, whole = 0; ok && i < tree->branches.len; i++) {
        struct stack_branch *branch = &tree->branches.items[i];
        if (branch->parent == NO_INDEX) {
            r.thread.text = thread < file->threads.len ? file->threads.items[thread++].name : 0;
            labels[i] = builder_label_set(builder, &r.thread, r.thread.text != 0);
            continue;
        }
        labels[i] = labels[branch->parent];
        ok = whole < tree->wholes.len && tree->wholes.items[whole].branch == i
                 ? resolve_whole(&r, tree->whole_frames.items, &tree->wholes.items[whole++].frames,
                                 &labels[i], err)
                 : resolve(&r, &branch->location, &labels[i], err);
    }
    tree->whole_frames.len = r.kept;
    vec_deinit(&r.meanings);
    return ok;
}

struct layout {
    uint32_t columns[MEASURES]; /* or NO_INDEX */
    double count_factor;        /* the denominator of the counts */
    double origin;              /* the earliest start, in nanoseconds */
    bool is_timed;              /* a profile has times for all of its samples or for none */
};

static struct layout add_columns(const struct speedscope *file, struct builder *builder)
{
    static const char *const types[MEASURES][2] = {
        {"samples", "count"}, {"time", "nanoseconds"}, {"space", "bytes"}};
    struct layout layout = {.count_factor = 1, .origin = INFINITY, .is_timed = true};
    bool used[MEASURES] = {[MEASURE_COUNT] = !file->threads.len};
    vec_for_each (thread, &file->threads) {
        const enum measure measure = thread->unit->measure;
        used[measure] = true;
        layout.is_timed &= measure == MEASURE_TIME;
        used[MEASURE_COUNT] |= measure == MEASURE_TIME && !thread->is_evented;
        if (measure == MEASURE_TIME && thread->count)
            layout.origin = fmin(layout.origin, thread->start * thread->unit->factor);
        for (size_t i = thread->first;
             measure == MEASURE_COUNT && i < thread->first + thread->count; i++)
            if (file->weights.items[i] != floor(file->weights.items[i]))
                layout.count_factor = 1e6;
    }
    struct profile *p = &builder->profile;
    for (int i = 0; i < MEASURES; i++) {
        layout.columns[i] = used[i] ? (uint32_t)p->columns.len : NO_INDEX;
        if (used[i])
            builder_column(builder, str_of(types[i][0]), str_of(types[i][1]));
    }
    p->columns.items[0].denominator = (int64_t)layout.count_factor;
    p->default_column =
        p->columns.items[used[MEASURE_TIME] ? layout.columns[MEASURE_TIME] : 0].type;
    /* .NET's events are made from a sample every millisecond, and are no more exact than that. */
    if (used[MEASURE_TIME])
        builder_period(builder, STR("time"), STR("nanoseconds"),
                       is_from_dotnet(file, p) ? 1000000 : 0);
    return layout;
}

static int64_t rounded(struct builder *builder, double value)
{
    if (value < 0x1p62)
        return (int64_t)(value + 0.5);
    builder->fault = OVERFLOW_FAULT;
    return 0;
}

static void add_thread(const struct speedscope *file, const struct speedscope_thread *thread,
                       const struct layout *layout, const uint32_t *labels, struct stack_tree *tree)
{
    struct builder *builder = tree->builder;
    const enum measure measure = thread->unit->measure;
    const double factor = measure == MEASURE_COUNT ? layout->count_factor : thread->unit->factor;
    const size_t width = MIN(builder->profile.columns.len, MEASURES);
    const bool timed = layout->is_timed;
    int64_t time = timed ? rounded(builder, thread->start * factor - layout->origin) : 0;
    for (size_t i = thread->first; i < thread->first + thread->count; i++) {
        const uint32_t branch = file->branches.items[i];
        const int64_t weight = rounded(builder, file->weights.items[i] * factor);
        int64_t values[MEASURES] = {0};
        if (measure == MEASURE_TIME && !thread->is_evented)
            values[0] = (int64_t)layout->count_factor;
        values[layout->columns[measure]] = weight;
        const bool is_idle = thread->is_evented && branch == thread->root;
        if (!is_idle && timed)
            stack_tree_add_timed(tree, branch, labels[branch], values, width, time, weight);
        else if (!is_idle)
            stack_tree_add(tree, branch, labels[branch], values, width);
        time = add_clamped(time, weight);
    }
    if (timed)
        builder->profile.duration_nanos = MAX(builder->profile.duration_nanos, time);
}

bool speedscope_add(const struct speedscope *file, struct js_functions *functions,
                    struct stack_tree *tree, struct error *err)
{
    AUTO_FREE uint32_t *labels = mem_alloc(tree->branches.len, sizeof *labels);
    if (!resolve_frames(file, functions, tree, labels, err))
        return false;
    const struct layout layout = add_columns(file, tree->builder);
    vec_for_each (thread, &file->threads)
        if (thread->count)
            add_thread(file, thread, &layout, labels, tree);
    return true;
}
