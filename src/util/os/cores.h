/* The processor's cores, as far as the system lets a process see and choose them. */
#pragma once

#include <pthread.h>

#include "util/base.h"

/* How many this process may use. */
unsigned cores_available(void);

/* As pthread_create(), but the thread begins on another core if it can. Changes `attributes`. */
MUST_CHECK bool cores_start_thread(pthread_t *thread, pthread_attr_t *attributes,
                                   void *(*run)(void *argument), void *argument);
