/* The C libraries disagree on qsort_r()'s arguments, and on the order that it gives to equals. */
#pragma once

#include "util/base.h"

typedef int sort_order(const void *a, const void *b, void *context);

/* Sorts as qsort() does, and keeps equal items in the order that they had. */
void sort_stable(void *items, size_t count, size_t size, sort_order *compare, void *context);
