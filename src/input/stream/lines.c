#include "input/stream/lines.h"

enum { QUOTED_LENGTH = 60 };

/* The length of the line at the stream's position, all of which it brings to hand. */
static size_t measure_line(struct lines *lines)
{
    struct stream *stream = lines->stream;
    for (size_t searched = 0;;) {
        const size_t held = stream_available(stream);
        const uint8_t *newline = memchr(stream->pos + searched, '\n', held - searched);
        if (likely(newline))
            return (size_t)(newline - stream->pos);
        if (held > MAX_RECORD_SIZE) {
            error_set(&stream->error, "line %ju is longer than the limit of %d MiB",
                      (uintmax_t)lines->number + 1, MAX_RECORD_SIZE >> 20);
            stream->failed = stream->ended = true;
            stream->pos = stream->end;
            return 0;
        }
        if (!stream_need(stream, held + 1))
            return held;
        searched = held;
    }
}

bool lines_next(struct lines *lines)
{
    if (lines->unread) {
        lines->unread = false;
        return true;
    }
    struct stream *stream = lines->stream;
    const size_t length = measure_line(lines);
    const struct str window = stream_window(stream);
    /* Files that were joined have a byte order mark in the middle. */
    lines->line = trim_end(skip_bom(str_take(window, length)));
    stream->pos += lines->size = MIN(length + 1, window.len);
    lines->number += window.len > 0;
    lines->unfinished = length == window.len && length > 0;
    return window.len > 0;
}

static bool is_content(struct str unindented)
{
    return unindented.len && unindented.ptr[0] != '#';
}

bool lines_next_content(struct lines *lines)
{
    while (lines_next(lines))
        if (is_content(lines->line = skip_blanks(lines->line)))
            return true;
    return false;
}

void lines_put_back(const struct lines *lines)
{
    struct stream *stream = lines->stream;
    stream->pos -= MIN(lines->size, (size_t)(stream->pos - stream->buffer));
}

bool lines_reject(const struct lines *lines, const char *expected, struct error *err)
{
    lines_put_back(lines);
    const struct str line = skip_blanks(lines->line), quoted = str_take(line, QUOTED_LENGTH);
    return fail(err, "line %ju: expected %s, found '%.*s%s'", (uintmax_t)lines->number, expected,
                STR_ARG(quoted), quoted.len < line.len ? "..." : "");
}

bool head_next_line(struct str *head, struct str *line)
{
    for (*line = STR(""); head->len && !line->len; *line = trim_end(skip_bom(*line)))
        str_cut(*head, '\n', line, head);
    return line->len > 0;
}

struct str head_next_content(struct str *head)
{
    for (struct str line; head_next_line(head, &line);)
        if (is_content(skip_blanks(line)))
            return skip_blanks(line);
    return STR("");
}
