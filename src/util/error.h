/*
 * Errors travel up as a false result and one line of text, gaining context on the way. Only the
 * front ends print them.
 */
#pragma once

#include "util/base.h"

struct error {
    char message[1024];
};

void error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* Puts "context: " in front of the message. */
void error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

/* The same, with the value false: `return fail(err, "...");`. */
#define fail(err, ...) (error_set(err, __VA_ARGS__), false)
#define fail_within(err, ...) (error_prefix(err, __VA_ARGS__), false)
