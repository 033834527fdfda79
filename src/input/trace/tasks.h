/* The user's tasks, from trace.NewTask(). One goroutine may begin a task, and others work on it. */
#pragma once

#include "input/trace/steps.h"

#define NEVER INT64_MAX

struct user_task {
    uint32_t id, parent;
    string_id name;
    uint32_t lineage; /* in `lineages`: its name and those of the tasks that it is a part of */
    int64_t end;      /* or NEVER, so far */
};

struct user_tasks {
    VEC(struct user_task) known;
    size_t ended; /* how many of those; they are forgotten in a later generation */
    struct table by_id;
    struct pool lineages; /* arrays of string ids; 0 is no task */
};

void user_tasks_init(struct user_tasks *tasks);
void user_tasks_deinit(struct user_tasks *tasks);

/* Takes in a generation, whose tables have been resolved. */
void user_tasks_update(struct user_tasks *tasks, const struct steps *steps,
                       const struct tables *tables);

/* NULL for one that began before the trace did, which has no name there. */
static inline struct user_task *user_tasks_find(const struct user_tasks *tasks, uint32_t id)
{
    const uint32_t hash = hash_int(id);
    const uint32_t found = table_find(&tasks->by_id, hash, at, tasks->known.items[at].id == id);
    return found == NO_INDEX ? NULL : &tasks->known.items[found];
}
