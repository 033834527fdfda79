/* Whether a text is folded stacks at all, and whether its lines have one count or two. */
#include "input/folded/folded.h"
#include "input/stream/lines.h"

/* So many different names do not all end in a number by chance. */
enum { MANY_NAMES = 16 };

enum reading { PLAIN = 1, DIFF = 2 };

/* `head` without a last line that may go on beyond it. */
static struct str whole_lines(struct str head)
{
    const char *newline = memrchr(head.ptr, '\n', head.len);
    return head.len < FORMAT_HEAD_SIZE ? head : str_between(head.ptr, newline ? newline : head.ptr);
}

static bool next_line(struct str *text, struct str *line)
{
    while (head_next_line(text, line))
        if (!folded_is_comment(*line))
            return true;
    return false;
}

/* Prose has a blank after a semicolon, and a terminal's colour codes are no frames. */
static bool has_separator(struct str text)
{
    if (memchr(text.ptr, '\033', text.len))
        return false;
    for (struct str name; str_cut(text, ';', &name, &text);)
        if (text.len && !is_blank(*text.ptr))
            return true;
    return false;
}

/* One word, perhaps with arguments or a place. "Error 404" and "total: 5" are messages. */
static bool is_plain_name(struct str name)
{
    struct str rest = folded_parse_frame(name).file.len ? STR("f") : name, arguments;
    if (str_ends_with(rest, STR(")")))
        str_cut(rest, '(', &rest, &arguments);
    const struct str word = take_word(&rest);
    return !skip_blanks(rest).len && !str_ends_with(word, STR(":")) && !str_is(word, "Error") &&
           !str_starts_with(word, STR("HTTP/"));
}

/* Dates, logs and tables end in numbers too, so the rest of the line must speak for itself. */
static bool is_like_a_stack(struct str text)
{
    if (has_separator(text) || str_is(text, FOLDED_NO_STACK))
        return true;
    for (struct str name; str_next_field(&text, ';', &name);)
        if (!is_plain_name(str_trim(name)))
            return false;
    return true;
}

/* What the lines that end in two numbers say about the first of them. */
struct clues {
    struct pool stacks, leaves, callers;
    bool of_diff;      /* a stack has vanished, a bare leaf is also a caller, or leaves are many */
    bool against_diff; /* without its number a stack comes twice, as it never does in a diff */
    bool of_names;     /* a leaf with its number is also a caller */
};

static void gather_callers(struct str text, struct pool *callers)
{
    for (struct str line, name; next_line(&text, &line);)
        while (str_cut(line, ';', &name, &line))
            pool_intern(callers, name);
}

static struct str leaf_of(struct str stack)
{
    const char *separator = memrchr(stack.ptr, ';', stack.len);
    return separator ? str_between(separator + 1, str_end(stack)) : stack;
}

static bool leaf_is_caller(const struct clues *clues, struct str stack)
{
    const struct str leaf = leaf_of(stack);
    return leaf.len && pool_find(&clues->callers, leaf) != NO_INDEX;
}

static void gather_clues(struct str text, struct clues *clues)
{
    gather_callers(text, &clues->callers);
    for (struct str line; next_line(&text, &line);) {
        struct folded_count count, base;
        if (!folded_take_count(&line, &count))
            continue;
        const struct str numbered = line;
        if (!folded_take_count(&line, &base))
            continue;
        const size_t known = pool_size(&clues->stacks);
        clues->against_diff |= line.len && pool_intern(&clues->stacks, line) < known;
        clues->of_names |= leaf_is_caller(clues, numbered);
        clues->of_diff |= count.real.near == 0 || leaf_is_caller(clues, line);
        clues->of_diff |= pool_intern(&clues->leaves, leaf_of(line)) >= MANY_NAMES;
    }
}

/* For a text most of whose lines end in two numbers. */
static unsigned weigh_clues(struct str text, bool has_single_counts)
{
    struct clues clues = {0};
    pool_init(&clues.stacks);
    pool_init(&clues.leaves);
    pool_init(&clues.callers);
    gather_clues(text, &clues);
    pool_deinit(&clues.stacks);
    pool_deinit(&clues.leaves);
    pool_deinit(&clues.callers);
    if (clues.of_diff && !clues.against_diff && !clues.of_names)
        return DIFF;
    return has_single_counts || (clues.of_names && !clues.of_diff) ? PLAIN : PLAIN | DIFF;
}

/* A few bad lines do not decide, since the reader can say better what is wrong with them. */
static unsigned fitting_readings(struct str head)
{
    const struct str text = whole_lines(head);
    size_t lines = 0, singles = 0, doubles = 0, stacks = 0;
    for (struct str rest = text, line; next_line(&rest, &line); lines++) {
        struct folded_count count;
        if (!folded_take_count(&line, &count))
            continue;
        struct str shorter = line;
        const bool has_two = folded_take_count(&shorter, &count);
        ++*(has_two ? &doubles : &singles);
        const struct str stack = has_two ? shorter : line;
        stacks += stack.len && is_like_a_stack(stack);
    }
    if (!lines) /* the first stack may end out of sight */
        return has_separator(str_drop(head, text.len)) ? PLAIN : 0;
    const size_t counted = singles + doubles;
    const bool mostly_stacks = stacks * 2 > counted && counted * 2 >= lines;
    if (!mostly_stacks && !(stacks && counted == lines && has_separator(text)))
        return 0;
    return doubles > singles ? weigh_clues(text, singles > 0) : PLAIN;
}

bool folded_recognizes_plain(struct str head)
{
    return fitting_readings(head) & PLAIN;
}

bool folded_recognizes_diff(struct str head)
{
    return fitting_readings(head) & DIFF;
}
