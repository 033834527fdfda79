#include "input/trace/goroutine.h"

/* Regions that are nested deeper add no labels. */
enum { MAX_REGION_DEPTH = 32 };

static struct activity activity_of(const struct goroutine *g, const struct ledger *ledger)
{
    return ledger->accounts.items[g->account].activity;
}

static void switch_to(struct goroutine *g, struct activity activity, struct ledger *ledger)
{
    g->account = ledger_account(ledger, activity, g->scope);
}

/* Call when its regions or its tasks have changed. */
static void update_scope(struct goroutine *g, struct ledger *ledger)
{
    while (g->tasks.len && vec_last(&g->tasks).end <= g->since)
        g->tasks.len--;
    g->task_end = g->tasks.len ? vec_last(&g->tasks).end : NEVER;
    g->scope = g->tasks.len ? ledger_scope(ledger, g->regions, 0, vec_last(&g->tasks).lineage)
                            : g->regions;
    switch_to(g, activity_of(g, ledger), ledger);
}

/* Threads' clocks differ a little. A step that seems to precede the one before takes no time. */
static ALWAYS_INLINE void book(struct goroutine *g, int64_t until, struct ledger *ledger)
{
    until = MAX(until, g->since);
    ledger_add(ledger, (struct entry){g->since, until, until - g->since, g->account});
    g->since = until;
}

/* Another goroutine may end its task at any time, even while it waits. */
static void book_ended_tasks(struct goroutine *g, int64_t until, struct ledger *ledger)
{
    while (g->task_end <= until) {
        book(g, g->task_end, ledger);
        update_scope(g, ledger);
    }
}

static ALWAYS_INLINE void advance(struct goroutine *g, int64_t until, struct ledger *ledger)
{
    if (unlikely(g->task_end <= until))
        book_ended_tasks(g, until, ledger);
    book(g, until, ledger);
}

/* Like `go tool trace`, the columns for waits leave out all before a goroutine's first run. */
static void become(struct goroutine *g, enum go_status status, struct activity activity,
                   struct ledger *ledger)
{
    g->status = (uint8_t)status;
    activity.column = g->has_run ? activity.column : WALL;
    switch_to(g, activity, ledger);
}

static void become_running(struct goroutine *g, const struct replay_context *c,
                           struct ledger *ledger)
{
    g->has_run = true;
    become(g, GO_RUNNING,
           g->is_assisting ? (struct activity){g->assist_stack, c->assisting}
                           : (struct activity){0, c->running},
           ledger);
}

/* become_running(), by way of the account's memory of where that led the last time. */
static ALWAYS_INLINE void resume(struct goroutine *g, const struct replay_context *c,
                                 struct ledger *ledger)
{
    const uint32_t before = g->account, known = ledger->accounts.items[before].running;
    if (likely(known != NO_INDEX && !g->is_assisting)) {
        g->account = known;
        g->status = GO_RUNNING;
        g->has_run = true;
        return;
    }
    become_running(g, c, ledger);
    if (!g->is_assisting)
        ledger->accounts.items[before].running = g->account;
}

/* It waits for a CPU at the place where it stopped. */
static ALWAYS_INLINE void wake(struct goroutine *g, const struct replay_context *c,
                               struct ledger *ledger)
{
    const uint32_t before = g->account, known = ledger->accounts.items[before].runnable;
    if (likely(known != NO_INDEX && g->has_run)) {
        g->account = known;
        g->status = GO_RUNNABLE;
        return;
    }
    become(g, GO_RUNNABLE, (struct activity){activity_of(g, ledger).stack, c->runnable, SCHED},
           ledger);
    if (g->has_run)
        ledger->accounts.items[before].runnable = g->account;
}

/* The entry of a stack that the goroutine was seen with, which may be the first to name it. */
static inline const struct trace_stack *own_stack(struct goroutine *g, const struct step *step,
                                                  const struct replay_context *c,
                                                  struct ledger *ledger)
{
    const struct trace_stack *stack = &c->tables->stacks.items[step->stack];
    if (unlikely(g->lacks_name) && stack->root) {
        ledger->scopes.items[g->root].name = stack->root;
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

static struct scope region_of(const struct step *step, uint32_t parent,
                              const struct replay_context *c)
{
    const struct user_task *task = step->task ? user_tasks_find(c->tasks, step->task) : NULL;
    return (struct scope){parent, c->tables->strings.items[step->text].id,
                          task ? task->lineage : 0};
}

static void enter_region(struct goroutine *g, const struct step *step,
                         const struct replay_context *c, struct ledger *ledger)
{
    if (++g->depth > MAX_REGION_DEPTH)
        return;
    const struct scope region = region_of(step, g->regions, c);
    g->regions = ledger_scope(ledger, region.parent, region.name, region.lineage);
}

static void leave_region(struct goroutine *g, const struct step *step,
                         const struct replay_context *c, struct ledger *ledger)
{
    if (g->depth) {
        if (g->depth-- <= MAX_REGION_DEPTH)
            g->regions = ledger->scopes.items[g->regions].parent;
    } else if (g->older_regions_left) {
        /* It entered this one before the trace, so its private scope turns into the region's. */
        const uint32_t outside = ledger_private_scope(ledger, ledger->scopes.items[g->root].name);
        ledger->scopes.items[g->root] = region_of(step, outside, c);
        g->root = g->regions = outside;
        g->older_regions_left--;
    }
}

static void annotate(struct goroutine *g, const struct step *step, const struct replay_context *c,
                     struct ledger *ledger)
{
    if (step_kind(step) == STEP_TASK)
        begin_task(g, step->task, c);
    else if (step_kind(step) == STEP_REGION_END)
        leave_region(g, step, c, ledger);
    else
        enter_region(g, step, c, ledger);
    update_scope(g, ledger);
}

static string_id state_name(enum go_status status, const struct replay_context *c)
{
    return status == GO_RUNNING    ? c->running
           : status == GO_RUNNABLE ? c->runnable
           : status == GO_SYSCALL  ? c->syscall
                                   : c->waiting;
}

/* The caller then gives it a status. */
static void begin_life(struct goroutine *g, int64_t time, uint32_t root,
                       const struct replay_context *c)
{
    *g = (struct goroutine){.id = g->id,
                            .since = MAX(time, g->since),
                            .task_end = NEVER,
                            .scope = root,
                            .generation = c->generation,
                            .root = root,
                            .regions = root,
                            .first_waiter = g->first_waiter};
}

/* Only a coroutine begins by waiting, and only a call from C in a system call. */
static void create(struct goroutine *g, const struct step *step, const struct replay_context *c,
                   struct ledger *ledger)
{
    const struct trace_stack *stack = &c->tables->stacks.items[step[1].stack];
    const enum go_status status = step_turn(step);
    const string_id function = status == GO_SYSCALL ? c->callback_function : stack->root;
    begin_life(g, step_time(step), ledger_scope(ledger, NO_INDEX, function, 0), c);
    const string_id state = status == GO_WAITING ? c->coroutine : state_name(status, c);
    become(g, status, (struct activity){stack->id, state}, ledger);
}

/* Each generation gives a goroutine's status before its first event, or else at the end. */
static enum step_result restate(struct goroutine *g, const struct step *step,
                                const struct replay_context *c, struct ledger *ledger)
{
    const enum go_status status = step_turn(step);
    if (g->status == GO_ABSENT) {
        begin_life(g, c->steps->begin, ledger_private_scope(ledger, 0), c);
        g->lacks_name = true;
        g->has_run = status == GO_RUNNING;
        g->older_regions_left = MAX_REGION_DEPTH;
        become(g, status, (struct activity){0, state_name(status, c)}, ledger);
    } else if (g->status != status) {
        return STEP_IMPOSSIBLE;
    }
    if (g->generation != c->generation)
        review_tasks(g, c, ledger);
    g->generation = c->generation;
    g->turn = 0;
    const struct trace_stack *stack = own_stack(g, &step[1], c, ledger);
    struct activity activity = activity_of(g, ledger);
    if (status != GO_RUNNING && !activity.stack) {
        activity.stack = stack->parked_id;
        if (activity.state == c->waiting && stack->parked_reason)
            activity.state = stack->parked_reason;
        switch_to(g, activity, ledger);
    }
    return STEP_TAKEN;
}

static void add_cpu_sample(struct goroutine *g, const struct step *step,
                           const struct replay_context *c, struct ledger *ledger)
{
    const int64_t time = step_time(step);
    struct activity activity = {c->tables->stacks.items[step[1].stack].id, c->running, CPU};
    if (g->status == GO_RUNNING || g->status == GO_SYSCALL)
        activity.state = activity_of(g, ledger).state;
    if (g->status == GO_RUNNING)
        book_ended_tasks(g, time, ledger);
    const uint32_t scope = g->generation ? g->scope : ledger_scope(ledger, NO_INDEX, 0, 0);
    ledger_add(ledger, (struct entry){time, time, NANOS_PER_CPU_SAMPLE,
                                      ledger_account(ledger, activity, scope)});
}

/* For the steps from STEP_ASSISTING on, which end no stretch of its time. */
static __attribute__((noinline)) enum step_result take_rare_step(struct goroutine *g,
                                                                 const struct step *step,
                                                                 const struct replay_context *c,
                                                                 struct ledger *ledger)
{
    switch (step_kind(step)) {
    case STEP_CREATE:
        /* Calls from C reuse their goroutines' ids. */
        if (g->status != GO_ABSENT)
            return STEP_TOO_EARLY;
        create(g, step, c, ledger);
        return STEP_TAKEN;
    case STEP_ASSISTING:
        g->is_assisting = true;
        if (g->status == GO_RUNNING)
            become_running(g, c, ledger);
        return STEP_TAKEN;
    case STEP_CPU_SAMPLE:
        add_cpu_sample(g, step, c, ledger);
        return STEP_TAKEN;
    default:
        return restate(g, step, c, ledger);
    }
}

/* For a step that starts or unblocks it, and must wait for its turn. */
static ALWAYS_INLINE bool take_turn(struct goroutine *g, const struct step *step,
                                    enum go_status before, const struct replay_context *c,
                                    struct ledger *ledger)
{
    if (unlikely(g->status != before || g->generation != c->generation ||
                 (uint16_t)(g->turn + 1) != step_turn(step)))
        return false;
    g->turn++;
    advance(g, step_time(step), ledger);
    return true;
}

/* False if the goroutine's status does not allow the step. */
static ALWAYS_INLINE bool take_own_step(struct goroutine *g, const struct step *step,
                                        const struct replay_context *c, struct ledger *ledger)
{
    const enum go_status before = g->status;
    if (unlikely(before == GO_ABSENT))
        return false;
    advance(g, step_time(step), ledger);
    switch (step_kind(step)) {
    case STEP_BLOCK: {
        const struct trace_string *reason = &c->tables->strings.items[step->text];
        const struct activity waiting = {own_stack(g, step, c, ledger)->id,
                                         reason->id ? reason->id : c->waiting, reason->column};
        become(g, GO_WAITING, waiting, ledger);
        break;
    }
    case STEP_YIELD:
        become(g, GO_RUNNABLE,
               (struct activity){own_stack(g, step, c, ledger)->id, c->runnable, SCHED}, ledger);
        break;
    case STEP_SYSCALL:
        become(g, GO_SYSCALL,
               (struct activity){own_stack(g, step, c, ledger)->id, c->syscall, SYSCALL}, ledger);
        break;
    case STEP_SYSCALL_END:
        resume(g, c, ledger);
        return before == GO_SYSCALL;
    case STEP_SYSCALL_END_BLOCKED:
        wake(g, c, ledger);
        return before == GO_SYSCALL;
    case STEP_SWITCH_AWAY:
        become(g, GO_WAITING, (struct activity){0, c->coroutine}, ledger);
        break;
    case STEP_EXIT:
        g->status = GO_ABSENT;
        vec_deinit(&g->tasks);
        return before == GO_RUNNING || before == GO_SYSCALL;
    case STEP_ASSIST:
    case STEP_ASSIST_END:
        g->is_assisting = step_kind(step) == STEP_ASSIST;
        g->assist_stack = own_stack(g, step, c, ledger)->id;
        become_running(g, c, ledger);
        break;
    default:
        annotate(g, step, c, ledger);
    }
    return before == GO_RUNNING;
}

enum step_result goroutine_take_steps(struct goroutine *g, struct position *at, int64_t limit,
                                      const struct replay_context *c, struct ledger *ledger)
{
    const struct step *step = at->next;
    const enum step_kind kind = step_kind(step);
    if (kind == STEP_UNBLOCK) {
        if (!take_turn(g, step, GO_WAITING, c, ledger))
            return STEP_TOO_EARLY;
        wake(g, c, ledger);
        at->next++;
        return STEP_TAKEN;
    }
    if (unlikely(kind >= STEP_ASSISTING)) {
        const enum step_result result = take_rare_step(g, step, c, ledger);
        at->next += result == STEP_TAKEN ? step_size(kind) : 0;
        return result;
    }
    if (kind >= STEP_START) {
        if (!take_turn(g, step++, kind == STEP_START ? GO_RUNNABLE : GO_WAITING, c, ledger))
            return STEP_TOO_EARLY;
        resume(g, c, ledger);
    }
    for (; step != at->end && step_kind(step) < STEP_START && step_time(step) <= limit; step++)
        if (unlikely(!take_own_step(g, step, c, ledger)))
            return STEP_IMPOSSIBLE;
    at->next = step;
    return STEP_TAKEN;
}

void goroutine_finish(struct goroutine *g, int64_t end, struct ledger *ledger)
{
    if (g->status == GO_ABSENT)
        return;
    /* `go tool trace` counts only the waits that end. */
    struct activity activity = activity_of(g, ledger);
    activity.column = WALL;
    switch_to(g, activity, ledger);
    advance(g, end, ledger);
}
