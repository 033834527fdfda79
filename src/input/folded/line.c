/* The parts of one line of folded text. */
#include "input/folded/folded.h"

enum { LONGEST_COUNT = 63 };

bool folded_take_count(struct str *line, struct folded_count *count)
{
    const struct str word = take_last_word(line);
    if (likely(count->is_whole = str_to_int(word, &count->whole))) {
        count->real = amount_whole(count->whole);
        return count->whole != INT64_MIN;
    }
    return word.len <= LONGEST_COUNT && amount_parse(word, &count->real);
}

/* A thread may be named "#1 pool", and Ruby names anonymous classes "#<Class:...>". */
bool folded_is_comment(struct str line)
{
    line = skip_blanks(line);
    if (likely(!str_starts_with(line, STR("#"))))
        return !line.len;
    return line.len == 1 || is_blank(line.ptr[1]) || line.ptr[1] == '#' ||
           !folded_take_count(&line, &(struct folded_count){0});
}

const struct format *folded_declared(struct str line)
{
    line = skip_blanks(line);
    return str_is(line, FOLDED_DECLARATION)        ? &folded_format
           : str_is(line, FOLDED_DIFF_DECLARATION) ? &folded_diff_format
                                                   : NULL;
}

/* The offset of the '(' that the last byte of `text` closes, or 0. */
static size_t last_group(struct str text)
{
    size_t at = str_ends_with(text, STR(")")) ? text.len - 1 : 0;
    for (size_t depth = 1; at && depth;) {
        at--;
        depth += (size_t)((text.ptr[at] == ')') - (text.ptr[at] == '('));
    }
    return at;
}

/* A number and a colon could also be a thread's id or an address with a port. */
static bool parse_place(struct str place, struct folded_frame *frame)
{
    if (split_file_line(place, &frame->file, &frame->line))
        return frame->file.len && frame->line >= 0 && !is_digit(str_end(frame->file)[-1]);
    /* Both profilers leave out a line that they do not know, or were told not to give. */
    frame->file = place;
    frame->line = 0;
    return str_ends_with(place, STR(".py")) || str_ends_with(place, STR(".rb")) ||
           str_starts_with(place, STR("<frozen "));
}

struct folded_frame folded_parse_frame(struct str text)
{
    struct folded_frame frame = {text, STR("")};
    const size_t open = last_group(text);
    const char *dash = str_find(text, STR(" - "));
    if (open > 1 && text.ptr[open - 1] == ' ' &&
        parse_place(str_between(text.ptr + open + 1, str_end(text) - 1), &frame))
        frame.name = trim_end(str_take(text, open));
    else if (dash && parse_place(str_between(dash + strlen(" - "), str_end(text)), &frame))
        frame.name = str_between(text.ptr, dash);
    else
        frame = (struct folded_frame){text, STR("")};
    return frame;
}
