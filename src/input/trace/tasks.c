#include "input/trace/tasks.h"

enum { MAX_LINEAGE = 32 };

void user_tasks_init(struct user_tasks *tasks)
{
    *tasks = (struct user_tasks){0};
    pool_init(&tasks->lineages);
}

void user_tasks_deinit(struct user_tasks *tasks)
{
    vec_deinit(&tasks->known);
    table_deinit(&tasks->by_id);
    pool_deinit(&tasks->lineages);
}

/* Waits until half have ended, so that the work stays in proportion to the events. */
static void forget_ended(struct user_tasks *tasks)
{
    if (2 * tasks->ended < tasks->known.len)
        return;
    const size_t count = tasks->known.len;
    tasks->known.len = tasks->ended = 0;
    table_deinit(&tasks->by_id);
    for (size_t i = 0; i < count; i++) {
        const struct user_task task = tasks->known.items[i];
        if (task.end == NEVER)
            tasks->known.items[table_add(&tasks->by_id, hash_int(task.id), tasks->known.len++)] =
                task;
    }
}

static uint32_t lineage_of(struct user_tasks *tasks, const struct user_task *task)
{
    string_id names[MAX_LINEAGE];
    size_t count = 0;
    for (; task && count < MAX_LINEAGE;
         task = task->parent ? user_tasks_find(tasks, task->parent) : NULL)
        names[count++] = task->name;
    return pool_intern(&tasks->lineages, (struct str){(const char *)names, count * sizeof *names});
}

static void note_beginning(struct user_tasks *tasks, const struct task_event *event, string_id name)
{
    if (user_tasks_find(tasks, event->id))
        return;
    table_add(&tasks->by_id, hash_int(event->id), tasks->known.len);
    vec_push(&tasks->known, (struct user_task){event->id, event->parent, name, .end = NEVER});
}

/* A task may be ended more than once. */
static void note_end(struct user_tasks *tasks, const struct task_event *event)
{
    struct user_task *task = user_tasks_find(tasks, event->id);
    if (!task)
        return;
    tasks->ended += task->end == NEVER;
    task->end = MIN(task->end, event->time);
}

void user_tasks_update(struct user_tasks *tasks, const struct steps *steps,
                       const struct tables *tables)
{
    forget_ended(tasks);
    const size_t first_new = tasks->known.len;
    size_t events = 0;
    vec_for_each (thread, &steps->threads)
        events += thread->task_events.len;
    table_reserve(&tasks->by_id, first_new + events / 2);
    vec_for_each (thread, &steps->threads)
        vec_for_each (event, &thread->task_events)
            if (!event->ends)
                note_beginning(tasks, event, tables->strings.items[event->name].id);
    vec_for_each (thread, &steps->threads)
        vec_for_each (event, &thread->task_events)
            if (event->ends)
                note_end(tasks, event);
    for (size_t i = first_new; i < tasks->known.len; i++)
        tasks->known.items[i].lineage = lineage_of(tasks, &tasks->known.items[i]);
}
