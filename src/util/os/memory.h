#pragma once

/* Changes malloc's settings, which are the whole process's. For main(). */
void mem_tune(void);

/* Sets a function for out_of_memory() to call before it prints, or NULL. It must not allocate. */
void before_out_of_memory(void (*last_act)(void));

/*
 * Calls out_of_memory() if `ulimit -v` leaves less than a few megabytes. It is for libraries that
 * crash, or give another cause, when a small allocation fails.
 */
void mem_check_room(void);
