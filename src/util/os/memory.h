#pragma once

/* Sets a function for out_of_memory() to call before it prints, or NULL. It must not allocate. */
void before_out_of_memory(void (*last_act)(void));
