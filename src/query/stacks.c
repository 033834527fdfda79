#include "query/stacks.h"

#include "util/task.h"

enum { FRAMES_PER_WORKER = 100000, SAMPLES_PER_BATCH = 1024 };

void stack_map_deinit(struct stack_map *map)
{
    vec_deinit(&map->locations);
    vec_deinit(&map->overflow);
}

uint32_t *stack_append_overflow(const struct stack_map *map, const uint32_t *next, index_vec *stack,
                                size_t room)
{
    struct location_entries location;
    memcpy(&location, next, sizeof location);
    stack->len = (size_t)(next - stack->items);
    vec_reserve(stack, location.count + room);
    vec_append(stack, stack_map_entries(map, &location), location.count);
    return stack->items + stack->len;
}

unsigned stack_pass_workers(const struct view *view)
{
    return parallel_workers_for(view->profile.frames.len, FRAMES_PER_WORKER);
}

struct pass {
    parallel_body *body;
    void *context;
};

static void run_batch(void *context, unsigned worker, size_t begin, size_t end)
{
    const struct pass *pass = context;
    if (!task_cancelled())
        pass->body(pass->context, worker, begin, end);
}

void stack_pass(const struct view *view, parallel_body *body, void *context)
{
    parallel_for(view->profile.samples.len, SAMPLES_PER_BATCH, stack_pass_workers(view), run_batch,
                 &(struct pass){body, context});
}

struct tally {
    int64_t flat, cum;
    size_t last_sample; /* plus one: so a recursive stack counts once, with nothing to clear */
};

struct tally_pass {
    const struct profile *profile;
    const struct stack_map *map;
    size_t id_count;
    uint32_t column;
    struct tally *tallies[MAX_WORKERS];
};

static void tally_samples(void *context, unsigned worker, size_t begin, size_t end)
{
    struct tally_pass *pass = context;
    if (!pass->tallies[worker])
        pass->tallies[worker] = mem_zeroed(pass->id_count, sizeof(struct tally));
    struct tally *const tallies = pass->tallies[worker];
    AUTO_VEC index_vec stack = {0};
    for (size_t sample = begin; sample < end; sample++) {
        const int64_t value = sample_values(pass->profile, sample)[pass->column];
        if (!value)
            continue;
        stack_expand(pass->map, pass->profile, sample, &stack);
        uint32_t *const entries = stack.items;
        const size_t depth = stack.len;
        if (!depth)
            continue;
        const uint32_t leaf = entries[0];
        for_each_lane (lane)
            entries[depth + lane] = leaf; /* padding, which counts as recursion */
        tallies[entry_id(leaf)].flat += value;
        for (size_t i = 0; i < depth; i += LANES) {
            struct tally *loaded[LANES];
            for_each_lane (lane)
                loaded[lane] = &tallies[entry_id(entries[i + lane])];
            for_each_lane (lane) {
                loaded[lane]->cum += value & -(int64_t)(loaded[lane]->last_sample != sample + 1);
                loaded[lane]->last_sample = sample + 1;
            }
        }
    }
}

static void add_column(const struct view *view, const struct stack_map *map, size_t id_count,
                       bool counts, struct cost *costs)
{
    struct tally_pass pass = {&view->profile, map, id_count,
                              .column = counts ? view->counts : view->column};
    stack_pass(view, tally_samples, &pass);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        const struct tally *tallies = pass.tallies[worker];
        for (size_t id = 0; tallies && id < id_count; id++) {
            *(counts ? &costs[id].flat.count : &costs[id].flat.sum) += tallies[id].flat;
            *(counts ? &costs[id].cum.count : &costs[id].cum.sum) += tallies[id].cum;
        }
        free(pass.tallies[worker]);
    }
}

struct cost *stack_costs(const struct view *view, const struct stack_map *map, size_t id_count)
{
    struct cost *costs = mem_zeroed(id_count, sizeof *costs);
    add_column(view, map, id_count, false, costs);
    if (view->query->mean)
        add_column(view, map, id_count, true, costs);
    return costs;
}
