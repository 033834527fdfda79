/* Turns a V8 CPU profile, which is a tree and the node that ran at each tick, into samples. */
#include "input/json/v8.h"

/* The samples of one node that fell on one line. */
struct share {
    uint64_t end; /* of its slots, among those of the node */
    uint32_t branch;
};

struct call {
    uint32_t parent; /* or NO_INDEX */
    uint32_t branch; /* NO_INDEX until it is needed */
    uint64_t slots;  /* the number of its samples, or of its ticks if they are more */
    uint64_t slot, stride;
    struct span shares;
};

struct moment {
    int64_t time, line;
    size_t order;
    uint32_t node;
};

struct sampler {
    const struct v8_cpu *cpu;
    struct v8_thread *thread;
    struct stack_tree *tree;
    struct key_set ids;   /* empty if the nodes are numbered 1, 2, 3... */
    struct call *calls;   /* one for each node */
    struct share *shares; /* one for each tick */
    index_vec path;
    VEC(struct moment) late; /* the samples that are earlier than one before them */
    int64_t first_time, last_time;
};

static void sampler_deinit(struct sampler *s)
{
    key_set_deinit(&s->ids);
    free(s->calls);
    free(s->shares);
    vec_deinit(&s->path);
    vec_deinit(&s->late);
}

static inline uint32_t node_index(const struct sampler *s, int64_t id)
{
    if (s->ids.keys.len)
        return key_set_find(&s->ids, (uint64_t)id);
    return (uint64_t)id - 1 < s->cpu->nodes.len ? (uint32_t)id - 1 : NO_INDEX;
}

static bool missing(int64_t id, struct error *err)
{
    return fail(err, "node %jd is referred to, but missing", (intmax_t)id);
}

static bool link_calls(struct sampler *s, struct error *err)
{
    const struct v8_cpu *cpu = s->cpu;
    s->calls = mem_alloc(cpu->nodes.len, sizeof *s->calls);
    s->shares = mem_alloc(cpu->ticks.len, sizeof *s->shares);
    bool in_order = true;
    for (uint32_t i = 0; i < cpu->nodes.len; i++) {
        s->calls[i] = (struct call){.parent = NO_INDEX, .branch = NO_INDEX};
        in_order &= cpu->nodes.items[i].id == i + 1;
    }
    for (uint32_t i = 0; !in_order && i < cpu->nodes.len; i++)
        if (key_set_add(&s->ids, (uint64_t)cpu->nodes.items[i].id) != i)
            return fail(err, "node id %jd is used twice", (intmax_t)cpu->nodes.items[i].id);
    vec_for_each (link, &cpu->links) {
        const uint32_t parent = node_index(s, link->parent_id),
                       child = node_index(s, link->child_id);
        if (parent == NO_INDEX || child == NO_INDEX)
            return missing(parent == NO_INDEX ? link->parent_id : link->child_id, err);
        s->calls[child].parent = parent;
    }
    return true;
}

static bool grow_branches(struct sampler *s, uint32_t node, struct error *err)
{
    uint32_t at = node;
    for (; at != NO_INDEX && s->calls[at].branch == NO_INDEX; at = s->calls[at].parent) {
        if (s->path.len == s->cpu->nodes.len)
            return fail(err, "the callers of node %jd form a cycle",
                        (intmax_t)s->cpu->nodes.items[node].id);
        vec_push(&s->path, at);
    }
    for (uint32_t branch = at == NO_INDEX ? NO_INDEX : s->calls[at].branch; s->path.len;) {
        at = s->path.items[--s->path.len];
        branch = s->calls[at].branch =
            stack_tree_grow(s->tree, branch, s->cpu->nodes.items[at].location);
    }
    return true;
}

/* The node's stack, but with its last frame on `line` instead of the function's first. */
static uint32_t branch_at_line(struct sampler *s, uint32_t node, int64_t line)
{
    struct builder *builder = s->tree->builder;
    const struct profile *p = &builder->profile;
    const struct stack_branch own = s->tree->branches.items[s->calls[node].branch];
    if (line <= 0 || own.location == NO_INDEX)
        return s->calls[node].branch;
    const struct line moved = {
        p->lines.items[p->locations.items[own.location].lines.first].function, .number = line};
    const uint32_t location = builder_location(builder, (struct location){0}, &moved, 1);
    return location == own.location ? s->calls[node].branch
                                    : stack_tree_child(s->tree, own.parent, location);
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/*
 * A node's ticks say how many of its samples fell on each line, but not which. The lines get that
 * many slots each, and the samples go round the slots with a stride that visits each once and
 * spreads any stretch of time over all of them.
 */
static void share_out(struct sampler *s, uint32_t node)
{
    struct call *call = &s->calls[node];
    const struct span ticks = s->cpu->nodes.items[node].ticks;
    uint64_t end = 0;
    for (uint32_t i = ticks.first; i < ticks.first + ticks.count; i++) {
        const struct v8_tick *tick = &s->cpu->ticks.items[i];
        end += (uint64_t)tick->count;
        s->shares[i] = (struct share){end, branch_at_line(s, node, tick->line)};
    }
    call->shares = ticks;
    call->slots = MAX(call->slots, end);
    call->stride = call->slots / 8 * 5 + 1;
    while (ticks.count && common_divisor(call->slots, call->stride) != 1)
        call->stride--;
}

static inline uint32_t next_branch(struct sampler *s, const struct moment *sample)
{
    struct call *call = &s->calls[sample->node];
    if (!call->shares.count)
        return sample->line ? branch_at_line(s, sample->node, sample->line) : call->branch;
    if ((call->slot += call->stride) >= call->slots)
        call->slot -= call->slots;
    const struct share *shares = s->shares + call->shares.first;
    uint32_t low = 0, high = call->shares.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (shares[middle].end <= call->slot)
            low = middle + 1;
        else
            high = middle;
    }
    return low < call->shares.count ? shares[low].branch : call->branch;
}

struct walk {
    const uint8_t *sample, *delta, *line;
    int64_t id;
    struct moment at;
};

static struct walk walk_start(const struct v8_cpu *cpu)
{
    return (struct walk){cpu->samples.bytes.items, cpu->deltas.bytes.items,
                         cpu->lines.count == cpu->samples.count ? cpu->lines.bytes.items : NULL};
}

static ALWAYS_INLINE void walk_on(const struct sampler *s, struct walk *walk)
{
    walk->id = packed_next(&walk->sample);
    walk->at.node = node_index(s, walk->id);
    walk->at.time += packed_next(&walk->delta);
    walk->at.line = walk->line ? packed_next(&walk->line) : 0;
    walk->at.order++;
}

/* Checks and counts the samples, and sets aside the few that are out of order. */
static bool survey_samples(struct sampler *s, struct error *err)
{
    int64_t first = INT64_MAX, last = INT64_MIN;
    for (struct walk walk = walk_start(s->cpu); walk.at.order < s->cpu->samples.count;) {
        walk_on(s, &walk);
        if (walk.at.node == NO_INDEX)
            return missing(walk.id, err);
        if (magnitude(walk.at.time) >> 61)
            return fail(err, "the time of sample %zu is out of range", walk.at.order);
        s->calls[walk.at.node].slots++;
        if (walk.at.time < last)
            vec_push(&s->late, walk.at);
        first = MIN(first, walk.at.time);
        last = MAX(last, walk.at.time);
    }
    s->first_time = first;
    s->last_time = last;
    return true;
}

static int compare_moments(const void *left, const void *right, void *context)
{
    (void)context;
    const struct moment *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/* Charges `*running`, if there is one, with the time until `next`, which takes its place. */
static ALWAYS_INLINE void hand_over(struct sampler *s, struct moment *running, struct moment next)
{
    const int64_t start = add_clamped(s->thread->start, running->time);
    const int64_t values[] = {1, next.time - running->time};
    if (running->order && start >= s->thread->covered)
        stack_tree_add_timed(s->tree, next_branch(s, running), s->thread->labels, values,
                             COUNT_OF(values), start, values[1]);
    *running = next;
}

/*
 * As in DevTools, a sample lasts until the next in order of time, and the last for the average, so
 * the profiler's start-up is charged to no function.
 */
static void add_in_order(struct sampler *s, int64_t duration)
{
    const size_t count = s->cpu->samples.count;
    vec_sort(&s->late, compare_moments, NULL);
    struct moment running = {.time = s->first_time};
    size_t late = 0;
    for (struct walk walk = walk_start(s->cpu); walk.at.order < count;) {
        walk_on(s, &walk);
        if (walk.at.time < running.time)
            continue;
        while (late < s->late.len && s->late.items[late].time < walk.at.time)
            hand_over(s, &running, s->late.items[late++]);
        hand_over(s, &running, walk.at);
    }
    const int64_t last_length = count > 1 ? (s->last_time - s->first_time) / (int64_t)(count - 1)
                                          : MIN(duration, INT64_MAX / 2);
    hand_over(s, &running, (struct moment){s->last_time + last_length});
    s->thread->covered = MAX(s->thread->covered, add_clamped(s->thread->start, running.time));
}

/* With no list of samples, the nodes' counts share the profile's duration equally. */
static void add_hits(struct sampler *s, int64_t duration)
{
    int64_t hits = 0;
    vec_for_each (node, &s->cpu->nodes)
        hits += node->hits;
    for (uint32_t i = 0; hits && i < s->cpu->nodes.len; i++) {
        const struct call *call = &s->calls[i];
        int64_t left = s->cpu->nodes.items[i].hits;
        for (uint32_t n = 0; left; n++) {
            const size_t at = call->shares.first + n;
            const bool has_line = n < call->shares.count;
            const int64_t count = has_line ? MIN(s->cpu->ticks.items[at].count, left) : left;
            const int64_t values[] = {count, (int64_t)((__int128_t)duration * count / hits)};
            if (count)
                stack_tree_add(s->tree, has_line ? s->shares[at].branch : call->branch,
                               s->thread->labels, values, COUNT_OF(values));
            left -= count;
        }
    }
}

void v8_cpu_columns(struct builder *builder)
{
    builder_column(builder, STR("samples"), STR("count"));
    builder_column(builder, STR("cpu"), STR("nanoseconds"));
    builder_period(builder, STR("cpu"), STR("nanoseconds"), 1);
}

bool v8_cpu_add(struct v8_cpu *cpu, struct v8_thread *thread, struct stack_tree *tree,
                struct error *err)
{
    CLEANUP(sampler_deinit) struct sampler s = {cpu, thread, tree};
    const size_t count = cpu->samples.count;
    const int64_t duration = MAX(cpu->end - cpu->start, 0);
    if (cpu->deltas.count && cpu->deltas.count != count)
        return fail(err, "there are %zu samples, but %zu timeDeltas", count, cpu->deltas.count);
    /* With no times of their own, the samples are evenly spaced. */
    while (cpu->deltas.count < count)
        packed_push(&cpu->deltas, cpu->deltas.count ? duration / (int64_t)count : 0);
    if (!link_calls(&s, err) || !survey_samples(&s, err))
        return false;
    for (uint32_t i = 0; i < cpu->nodes.len; i++) {
        if (count ? !s.calls[i].slots : !cpu->nodes.items[i].hits)
            continue;
        if (!grow_branches(&s, i, err))
            return false;
        share_out(&s, i);
    }
    if (count)
        add_in_order(&s, duration);
    else
        add_hits(&s, duration);
    return true;
}
