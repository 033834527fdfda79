/*
 * The wire format of a Go execution trace, as Go's internal/trace/tracev2 defines it.
 *
 * After a header of 16 bytes, a trace is a series of batches of at most 64 KiB. The batches of
 * about one second make a generation, which has its own strings and stacks and restates what every
 * goroutine is doing. A batch holds a part of one of those tables, or the events of one thread in
 * the order in which they happened. An event is a type byte and some varints, of which the first
 * is the clock's ticks since the event before.
 */
#pragma once

#include "util/error.h"

enum event_type {
    EV_BATCH = 1,
    EV_STACKS,
    EV_STACK,
    EV_STRINGS,
    EV_STRING,
    EV_CPU_SAMPLES,
    EV_CPU_SAMPLE,
    EV_FREQUENCY,
    EV_PROCS_CHANGE,
    EV_PROC_START,
    EV_PROC_STOP,
    EV_PROC_STEAL,
    EV_PROC_STATUS,
    EV_GO_CREATE,
    EV_GO_CREATE_SYSCALL,
    EV_GO_START,
    EV_GO_DESTROY,
    EV_GO_DESTROY_SYSCALL,
    EV_GO_STOP,
    EV_GO_BLOCK,
    EV_GO_UNBLOCK,
    EV_SYSCALL_BEGIN,
    EV_SYSCALL_END,
    EV_SYSCALL_END_BLOCKED,
    EV_GO_STATUS,
    EV_STW_BEGIN,
    EV_STW_END,
    EV_GC_ACTIVE,
    EV_GC_BEGIN,
    EV_GC_END,
    EV_SWEEP_ACTIVE,
    EV_SWEEP_BEGIN,
    EV_SWEEP_END,
    EV_ASSIST_ACTIVE,
    EV_ASSIST_BEGIN,
    EV_ASSIST_END,
    EV_HEAP_ALLOC,
    EV_HEAP_GOAL,
    EV_GO_LABEL,
    EV_TASK_BEGIN,
    EV_TASK_END,
    EV_REGION_BEGIN,
    EV_REGION_END,
    EV_LOG,
    /* Since Go 1.23. */
    EV_GO_SWITCH,
    EV_GO_SWITCH_DESTROY,
    EV_GO_CREATE_BLOCKED,
    EV_GO_STATUS_STACK,
    EV_EXPERIMENTAL_BATCH,
    /* Since Go 1.25. */
    EV_SYNC,
    EV_CLOCK_SNAPSHOT,
    /* Since Go 1.26. */
    EV_END_OF_GENERATION,
    /* Under GODEBUG=traceallocfree=1. */
    EV_SPAN = 128,
    EV_SPAN_ALLOC,
    EV_SPAN_FREE,
    EV_OBJECT,
    EV_OBJECT_ALLOC,
    EV_OBJECT_FREE,
    EV_GO_STACK,
    EV_GO_STACK_ALLOC,
    EV_GO_STACK_FREE,
};

/* What a goroutine is doing, numbered as in EV_GO_STATUS. */
enum go_status { GO_ABSENT, GO_RUNNABLE, GO_RUNNING, GO_SYSCALL, GO_WAITING };

/* `return damaged(err, offset, "cause");` */
#define damaged(err, offset, ...)                                                                  \
    (error_set(err, __VA_ARGS__),                                                                  \
     fail_within(err, "damaged Go execution trace at offset %ju", (uintmax_t)(offset)))
