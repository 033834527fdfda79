#include "util/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/text.h"

void error_set(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void error_prefix(struct error *err, const char *format, ...)
{
    const struct error cause = *err;
    char context[sizeof err->message / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    error_set(err, "%s: %s", context, cause.message);
}

void notice(const char *format, ...)
{
    AUTO_OUT struct out message = {0}, line = {0};
    va_list args;
    va_start(args, format);
    out_vprintf(&message, format, args);
    va_end(args);
    out_puts(&line, "cprof: ");
    out_text(&line, out_contents(&message));
    out_char(&line, '\n');
    fwrite(line.data, 1, line.len, stderr);
}
