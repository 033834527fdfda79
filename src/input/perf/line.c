#include "input/perf/line.h"

/*
 * Where the form of a number does not tell what it is, its padding does: perf right-aligns a period
 * in 10 columns and an address in 16. These count the space before it.
 */
enum { PERIOD_WIDTH = 11, ADDRESS_WIDTH = 17 };

/* A word of a header, and what is left of the line. */
struct field {
    struct str word, rest;
    size_t width;
};

static struct field first_field(struct str text)
{
    struct field field = {.rest = text};
    field.word = take_word(&field.rest);
    field.width = text.len - field.rest.len;
    return field;
}

static bool is_number(struct str word)
{
    return str_to_int(word, &(int64_t){0});
}

static bool ends_with_colon(struct str word)
{
    return word.len > 1 && word.ptr[word.len - 1] == ':';
}

static bool is_address(struct field field)
{
    return field.width >= ADDRESS_WIDTH && scan(&field.word, "%x", &(uint64_t){0}) &&
           !field.word.len;
}

/* "seconds.fraction:". */
static bool parse_time(struct str word, int64_t *nanos)
{
    static const int64_t scales[] = {0,     100000000, 10000000, 1000000, 100000,
                                     10000, 1000,      100,      10,      1};
    struct str whole, fraction;
    int64_t seconds, part;
    if (!ends_with_colon(word) || !str_cut(str_take(word, word.len - 1), '.', &whole, &fraction) ||
        fraction.len >= COUNT_OF(scales) || !str_to_int(whole, &seconds) ||
        !str_to_int(fraction, &part) || seconds < 0 || part < 0 || seconds > UINT32_MAX)
        return false;
    *nanos = seconds * 1000000000 + part * scales[fraction.len];
    return true;
}

/* A command may hold spaces, digits and colons, so the fields are found from the time onwards. */
static struct str find_time(struct str line, struct perf_header *header)
{
    for (const char *at = line.ptr; (at = memchr(at, ':', (size_t)(str_end(line) - at)));) {
        struct str before = str_between(line.ptr, ++at);
        if (parse_time(take_last_word(&before), &header->nanos)) {
            header->thread = before;
            return str_between(at, str_end(line));
        }
    }
    return line;
}

/* Without a time, the thread ends where a period, an event or an address starts. */
static struct str find_end_of_thread(struct str line, struct perf_header *header)
{
    bool after_number = false;
    struct str rest = line;
    for (struct field field; (field = first_field(rest)).word.len; rest = field.rest) {
        const struct field next = first_field(field.rest);
        const bool is_event =
            ends_with_colon(field.word) && (after_number || !next.word.len || is_address(next));
        after_number = is_number(field.word);
        const size_t width = field.width + (rest.ptr == line.ptr); /* no space precedes the first */
        if (is_event || is_address(field) || (after_number && width >= PERIOD_WIDTH))
            break;
    }
    header->thread = str_between(line.ptr, rest.ptr);
    return rest;
}

/* A tracepoint's arguments, or a data address, may come before the frame. */
static struct str find_frame(struct str text)
{
    for (struct field field = first_field(text); field.word.len; field = first_field(field.rest))
        if (is_address(field) && !is_address(first_field(field.rest)))
            return str_between(field.word.ptr, str_end(text));
    /* The padding may have been squeezed out. */
    struct perf_frame frame;
    const bool whole = str_ends_with(text, STR(")")) && perf_parse_frame(text, &frame);
    return whole && frame.object.len ? text : STR("");
}

struct perf_header perf_parse_header(struct str line)
{
    struct perf_header header = {.event = STR(""), .nanos = -1, .period = -1};
    struct str rest = find_time(line, &header);
    if (header.nanos < 0)
        rest = find_end_of_thread(line, &header);
    struct str thread = header.thread, last = take_last_word(&thread);
    if (str_starts_with(last, STR("[")) && scan(&last, "[%d]", &(int64_t){0}))
        header.thread = thread;

    struct field field = first_field(rest);
    header.is_record = str_starts_with(field.word, STR("PERF_RECORD_")) ||
                       (header.nanos < 0 && str_find(line, STR("PERF_RECORD_")));
    int64_t period;
    if (str_to_int(field.word, &period) && period >= 0 &&
        (field.width < ADDRESS_WIDTH || ends_with_colon(first_field(field.rest).word))) {
        header.period = period;
        field = first_field(rest = field.rest);
    }
    if (ends_with_colon(field.word)) {
        header.event = str_take(field.word, field.word.len - 1);
        rest = field.rest;
    }
    header.frame = find_frame(rest);
    return header;
}

void perf_split_thread(struct str thread, struct str *command, struct str *pid, struct str *tid)
{
    *command = thread;
    const struct str last = take_last_word(command);
    const bool both = str_cut(last, '/', pid, tid);
    if (!both)
        *tid = last, *pid = STR("");
    if (!is_number(*tid) || (both && !is_number(*pid)))
        *command = thread, *pid = *tid = STR("");
    *command = str_trim(*command);
}

/* Takes " (object)" off the end. A C++ name or the object itself may have parentheses too. */
static struct str take_object(struct str *text)
{
    if (!str_ends_with(*text, STR(")")))
        return STR("");
    size_t depth = 0;
    for (size_t at = text->len; at-- > 1;) {
        depth += (text->ptr[at] == ')') - (text->ptr[at] == '(');
        if (depth)
            continue;
        if (!is_blank(text->ptr[at - 1]))
            break;
        const struct str object = str_between(text->ptr + at + 1, str_end(*text) - 1);
        *text = str_take(*text, at);
        return object;
    }
    return STR("");
}

static struct str without_offset(struct str symbol)
{
    const char *plus = memrchr(symbol.ptr, '+', symbol.len);
    struct str offset = plus ? str_between(plus, str_end(symbol)) : STR("");
    return scan(&offset, "+0x%x", &(uint64_t){0}) && !offset.len ? str_between(symbol.ptr, plus)
                                                                 : symbol;
}

/* Registers and instructions follow the frame, its source line, or the whole call graph. */
static struct str without_machine_state(struct str text)
{
    static const char *const markers[] = {" ABI:", " ilen: ", " insn: "};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        const char *marker = str_find(text, str_of(markers[i]));
        text = marker ? trim_end(str_between(text.ptr, marker)) : text;
    }
    return text;
}

/* With -F +addr, the data's address and symbol come first, in the same form as the code's. */
static struct str without_data_address(struct str text)
{
    struct field field = first_field(first_field(text).rest);
    for (; field.rest.len; field = first_field(field.rest))
        if (is_address(field) && !is_address(first_field(field.rest)))
            text = str_between(field.word.ptr, str_end(text));
    return text;
}

bool perf_is_annotation(struct str line)
{
    return scan(&line, "|%d", &(int64_t){0}) || !without_machine_state(line).len;
}

bool perf_parse_frame(struct str text, struct perf_frame *frame)
{
    text = without_data_address(without_machine_state(text));
    if (!scan(&text, "%x", &frame->address) || (text.len && !is_blank(*text.ptr)))
        return false;
    frame->object = take_object(&text);
    frame->has_object = frame->object.len > 0;
    frame->symbol = without_offset(str_trim(text));
    frame->inlined = str_is(frame->object, "inlined");
    if (frame->inlined || str_is(frame->object, "[unknown]"))
        frame->object = STR("");
    if (str_is(frame->symbol, "[unknown]"))
        frame->symbol = STR("");
    return true;
}

bool perf_parse_source(struct str text, struct str *file, int64_t *line, bool *inlined)
{
    if (!str_consume(&text, STR("  ")) || !text.len || is_blank(*text.ptr))
        return false;
    text = without_machine_state(text);
    *inlined = str_ends_with(text, STR(" (inlined)"));
    text.len -= *inlined ? strlen(" (inlined)") : 0;
    *line = 0;
    /* With no line to give, it is "??:0" or "object[address]". */
    if (!split_file_line(text, file, line) && !str_ends_with(text, STR("]")))
        return false;
    if (!*line)
        *file = STR("");
    return true;
}
