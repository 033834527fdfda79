/* What the text formats share: reading lines as people save them. */
#pragma once

#include "input/stream/stream.h"
#include "util/scan.h"

struct lines {
    struct stream *stream;
    struct str line; /* without trailing white space; valid until the next is read */
    uint64_t number;
    size_t size;     /* of the line as it was in the stream, with its line break */
    bool unfinished; /* the input ends in this line, with no line break after it */
    bool unread;     /* set this to be given the same line again */
};

/* False at the end. A line above the size limit fails the stream. */
bool lines_next(struct lines *lines);
/* The next line that is neither blank nor a comment, without its indentation. */
bool lines_next_content(struct lines *lines);

/* Returns the current line to the stream, for another reader. */
void lines_put_back(const struct lines *lines);
/* Says that the current line is not the `expected` thing, quotes it, and puts it back. False. */
bool lines_reject(const struct lines *lines, const char *expected, struct error *err);

/* For recognisers: takes lines off `*head` up to one that is not blank, and keeps its indentation.
 */
bool head_next_line(struct str *head, struct str *line);
/* The line that lines_next_content() would give first, and which it takes off `*head`. */
struct str head_next_content(struct str *head);
