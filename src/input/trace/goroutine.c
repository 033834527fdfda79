#include "input/trace/goroutine.h"

enum {
    /* A trace does not say how often the CPU was sampled. pprof.StartCPUProfile() has one rate. */
    NANOS_PER_CPU_SAMPLE = 10000000,
    /* Regions that are nested deeper add no labels. */
    MAX_REGION_DEPTH = 32,
};

/* Call when its regions or its tasks have changed. */
static void update_scope(struct goroutine *g, struct ledger *ledger)
{
    while (g->tasks.len && vec_last(&g->tasks).end <= g->since)
        g->tasks.len--;
    g->task_end = g->tasks.len ? vec_last(&g->tasks).end : NEVER;
    g->scope = g->regions;
    if (g->tasks.len)
        g->scope =
            ledger_scope(ledger, (struct scope){g->regions, {0}, vec_last(&g->tasks).lineage});
}

static ALWAYS_INLINE void book(struct goroutine *g, int64_t until, struct ledger *ledger)
{
    if (until > g->since) {
        ledger_add(ledger, g->activity, g->scope, g->since, until, until - g->since);
        g->since = until;
    }
}

/* Another goroutine may end its task at any time, even while it waits. */
static __attribute__((noinline)) void book_ended_tasks(struct goroutine *g, int64_t until,
                                                       struct ledger *ledger)
{
    while (g->task_end <= until) {
        book(g, g->task_end, ledger);
        update_scope(g, ledger);
    }
}

/* Threads' clocks differ a little. A step that seems to precede the one before takes no time. */
static ALWAYS_INLINE void advance(struct goroutine *g, int64_t until, struct ledger *ledger)
{
    if (unlikely(g->task_end <= until))
        book_ended_tasks(g, until, ledger);
    book(g, until, ledger);
}

/* Like `go tool trace`, the columns for waits leave out all that precedes a goroutine's first run.
 */
static void become(struct goroutine *g, enum go_status status, uint32_t stack, string_id state,
                   enum trace_column column)
{
    g->status = (uint8_t)status;
    g->activity = (struct activity){stack, state, g->has_run ? column : WALL};
}

static void become_running(struct goroutine *g, const struct replay_context *c)
{
    g->has_run = true;
    if (unlikely(g->is_assisting))
        become(g, GO_RUNNING, g->assist_stack, c->assisting, WALL);
    else
        become(g, GO_RUNNING, 0, c->running, WALL);
}

/* It waits for a CPU at the place where it stopped. */
static void become_runnable(struct goroutine *g, uint32_t stack, const struct replay_context *c)
{
    become(g, GO_RUNNABLE, stack, c->runnable, SCHED);
}

/* The entry of a stack that the goroutine was seen with, which may be the first to name it. */
static const struct trace_stack *own_stack(struct goroutine *g, const struct step *step,
                                           const struct replay_context *c, struct ledger *ledger)
{
    const struct trace_stack *stack = &c->tables->stacks.items[step->stack];
    if (unlikely(g->lacks_name) && stack->root != NO_INDEX) {
        ledger->scopes.items[g->root].function = stack->root;
        /* A goroutine that is interrupted in a function without a frame loses that one's caller. */
        g->lacks_name = step_kind(step) == STEP_YIELD;
    }
    return stack;
}

static void begin_task(struct goroutine *g, uint32_t id, const struct replay_context *c)
{
    const struct user_task *task = user_tasks_find(c->tasks, id);
    vec_push(&g->tasks, (struct open_task){id, task->lineage, task->end});
}

/* Learns which of its tasks end in this generation, and drops those that are over. */
static void review_tasks(struct goroutine *g, const struct replay_context *c, struct ledger *ledger)
{
    size_t kept = 0;
    vec_for_each (open, &g->tasks) {
        const struct user_task *task = user_tasks_find(c->tasks, open->id);
        if (task)
            open->end = task->end;
        if (open->end > g->since)
            g->tasks.items[kept++] = *open;
    }
    g->tasks.len = kept;
    update_scope(g, ledger);
}

static void enter_region(struct goroutine *g, const struct step *step,
                         const struct replay_context *c, struct ledger *ledger, bool in_the_past)
{
    const struct user_task *task = step->task ? user_tasks_find(c->tasks, step->task) : NULL;
    struct scope region = {
        g->regions, {c->tables->strings.items[step->text].id}, task ? task->lineage : 0};
    if (!in_the_past) {
        g->regions = ledger_scope(ledger, region);
        return;
    }
    /* All its time so far was in the region, so the scope that it was booked under becomes that. */
    region.parent = ledger_private_scope(ledger, ledger->scopes.items[g->root].function);
    ledger->scopes.items[g->root] = region;
    g->root = g->regions = region.parent;
}

static void leave_region(struct goroutine *g, const struct step *step,
                         const struct replay_context *c, struct ledger *ledger)
{
    if (g->depth) {
        if (g->depth-- <= MAX_REGION_DEPTH)
            g->regions = ledger->scopes.items[g->regions].parent;
    } else if (g->older_regions_left) {
        g->older_regions_left--;
        enter_region(g, step, c, ledger, true);
    }
}

static void annotate(struct goroutine *g, const struct step *step, const struct replay_context *c,
                     struct ledger *ledger)
{
    if (step_kind(step) == STEP_TASK)
        begin_task(g, step->task, c);
    else if (step_kind(step) == STEP_REGION_END)
        leave_region(g, step, c, ledger);
    else if (++g->depth <= MAX_REGION_DEPTH)
        enter_region(g, step, c, ledger, false);
    update_scope(g, ledger);
}

static void begin_life(struct goroutine *g, enum go_status status, int64_t time, uint32_t root,
                       const struct replay_context *c)
{
    *g = (struct goroutine){g->id,
                            MAX(time, g->since),
                            NEVER,
                            .scope = root,
                            .generation = c->generation,
                            .root = root,
                            .regions = root,
                            .first_waiter = g->first_waiter,
                            .tasks = g->tasks};
    if (status == GO_RUNNING)
        become_running(g, c);
    else
        become(g, status, 0,
               status == GO_RUNNABLE  ? c->runnable
               : status == GO_SYSCALL ? c->syscall
                                      : c->waiting,
               WALL);
}

/* A callback from C makes a goroutine that has no first function yet, and may reuse its id. */
static void create(struct goroutine *g, const struct step *step, const struct replay_context *c,
                   struct ledger *ledger)
{
    const struct trace_stack *stack = &c->tables->stacks.items[step[1].stack];
    const bool is_callback = step_turn(step) == GO_SYSCALL;
    const struct scope named = {NO_INDEX, {is_callback ? c->callback_function : stack->root}};
    begin_life(g, step_turn(step), step_time(step), ledger_scope(ledger, named), c);
    g->activity.stack = stack->id;
    if (g->status == GO_WAITING)
        g->activity.state = c->coroutine;
}

/* A generation states each goroutine's status before its first event, or at the end if it has none.
 */
static enum step_result restate(struct goroutine *g, const struct step *step,
                                const struct replay_context *c, struct ledger *ledger)
{
    if (g->status == GO_ABSENT) {
        begin_life(g, step_turn(step), c->steps->begin, ledger_private_scope(ledger, NO_INDEX), c);
        g->lacks_name = true;
        g->older_regions_left = MAX_REGION_DEPTH;
    } else if (g->status != step_turn(step) || g->generation == c->generation) {
        return STEP_IMPOSSIBLE;
    }
    g->generation = c->generation;
    g->turn = 0;
    review_tasks(g, c, ledger);
    const struct trace_stack *stack = own_stack(g, &step[1], c, ledger);
    if (g->status != GO_RUNNING && !g->activity.stack) {
        g->activity.stack = stack->parked_id;
        if (g->activity.state == c->waiting && stack->parked_reason)
            g->activity.state = stack->parked_reason;
    }
    return STEP_TAKEN;
}

static void add_cpu_sample(struct goroutine *g, const struct step *step,
                           const struct replay_context *c, struct ledger *ledger)
{
    const int64_t time = step_time(step);
    const struct activity activity = {
        c->tables->stacks.items[step[1].stack].id,
        g->status == GO_RUNNING || g->status == GO_SYSCALL ? g->activity.state : c->running, CPU};
    if (g->status == GO_RUNNING && g->generation == c->generation)
        book_ended_tasks(g, time, ledger);
    const uint32_t scope =
        g->generation ? g->scope : ledger_scope(ledger, (struct scope){NO_INDEX, {NO_INDEX}});
    ledger_add(ledger, activity, scope, time, time, NANOS_PER_CPU_SAMPLE);
}

/* The steps that are no change of state, or that have none to start from. */
static __attribute__((noinline)) enum step_result take_rare_step(struct goroutine *g,
                                                                 const struct step *step,
                                                                 const struct replay_context *c,
                                                                 struct ledger *ledger)
{
    switch (step_kind(step)) {
    case STEP_CREATE:
        if (g->status != GO_ABSENT)
            return STEP_TOO_EARLY;
        create(g, step, c, ledger);
        return STEP_TAKEN;
    case STEP_ASSISTING:
        g->is_assisting = true;
        if (g->status == GO_RUNNING)
            become_running(g, c);
        return STEP_TAKEN;
    case STEP_CPU_SAMPLE:
        add_cpu_sample(g, step, c, ledger);
        return STEP_TAKEN;
    default:
        return restate(g, step, c, ledger);
    }
}

/* A bit for each status from which a step can be taken. */
static const uint8_t statuses_before[STEP_ASSISTING] = {
    [STEP_BLOCK] = 1 << GO_RUNNING,
    [STEP_YIELD] = 1 << GO_RUNNING,
    [STEP_SWITCH_AWAY] = 1 << GO_RUNNING,
    [STEP_EXIT] = 1 << GO_RUNNING | 1 << GO_SYSCALL,
    [STEP_SYSCALL] = 1 << GO_RUNNING,
    [STEP_SYSCALL_END] = 1 << GO_SYSCALL,
    [STEP_SYSCALL_END_BLOCKED] = 1 << GO_SYSCALL,
    [STEP_ASSIST] = 1 << GO_RUNNING,
    [STEP_ASSIST_END] = 1 << GO_RUNNING,
    [STEP_TASK] = 1 << GO_RUNNING,
    [STEP_REGION] = 1 << GO_RUNNING,
    [STEP_REGION_END] = 1 << GO_RUNNING,
    [STEP_START] = 1 << GO_RUNNABLE,
    [STEP_UNBLOCK] = 1 << GO_WAITING,
    [STEP_SWITCH_TO] = 1 << GO_WAITING,
};

enum step_result goroutine_take_step(struct goroutine *g, const struct step *step,
                                     const struct replay_context *c, struct ledger *ledger)
{
    const enum step_kind kind = step_kind(step);
    if (kind >= STEP_ASSISTING)
        return take_rare_step(g, step, c, ledger);
    if (unlikely(!(statuses_before[kind] >> g->status & 1)))
        return kind >= STEP_START ? STEP_TOO_EARLY : STEP_IMPOSSIBLE;
    if (kind >= STEP_START) {
        if (unlikely(g->generation != c->generation || (uint16_t)(g->turn + 1) != step_turn(step)))
            return STEP_TOO_EARLY;
        g->turn++;
    }
    advance(g, step_time(step), ledger);
    switch (kind) {
    case STEP_BLOCK: {
        const struct trace_string *reason = &c->tables->strings.items[step->text];
        become(g, GO_WAITING, own_stack(g, step, c, ledger)->id,
               reason->id ? reason->id : c->waiting, reason->column);
        break;
    }
    case STEP_YIELD:
        become_runnable(g, own_stack(g, step, c, ledger)->id, c);
        break;
    case STEP_UNBLOCK:
    case STEP_SYSCALL_END_BLOCKED:
        become_runnable(g, g->activity.stack, c);
        break;
    case STEP_SYSCALL:
        become(g, GO_SYSCALL, own_stack(g, step, c, ledger)->id, c->syscall, SYSCALL);
        break;
    case STEP_SWITCH_AWAY:
        become(g, GO_WAITING, 0, c->coroutine, WALL);
        break;
    case STEP_EXIT:
        g->status = GO_ABSENT;
        vec_deinit(&g->tasks);
        break;
    case STEP_TASK ... STEP_REGION_END:
        annotate(g, step, c, ledger);
        break;
    case STEP_ASSIST:
    case STEP_ASSIST_END:
        g->is_assisting = kind == STEP_ASSIST;
        g->assist_stack = own_stack(g, step, c, ledger)->id;
        become_running(g, c);
        break;
    default:
        become_running(g, c);
    }
    return STEP_TAKEN;
}

void goroutine_finish(struct goroutine *g, int64_t end, struct ledger *ledger)
{
    if (g->status == GO_ABSENT)
        return;
    /* `go tool trace` counts only the waits that end. */
    g->activity.column = WALL;
    advance(g, end, ledger);
}
