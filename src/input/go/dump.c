/*
 * The goroutines of a Go panic, of SIGQUIT, or of the goroutine profile with debug=2:
 *
 *     goroutine 19 [chan receive, 5 minutes] {job: resize}:
 *     main.(*worker).run(0xc000012345)
 *             /src/worker.go:18 +0x18
 *     created by main.main in goroutine 1
 *
 * A dump is often part of a log, so lines that are not a goroutine's are skipped, and so are
 * the words, such as a time, that the log puts before each line.
 */
#include "input/format.h"
#include "input/go/text.h"
#include "input/stream/lines.h"
#include "util/out.h"

/* Each word that is tried costs a pass over its line. Real logs have a handful. */
enum { MAX_PREFIX_WORDS = 256, MAX_WORDS_AFTER_PLACE = 16 };

struct dump {
    struct builder *builder;
    /* The goroutine at hand. */
    bool open;
    bool doubtful; /* its header was odd, so it counts only if frames follow */
    bool is_bare;  /* nothing has followed its header yet */
    size_t prefix_words;
    struct out prefix_end; /* what stood between those words and "goroutine", with no blank */
    label_vec labels;
    index_vec stack;
    VEC(struct line) inlined; /* calls that wait for the function that holds them */
    struct out call;          /* the name on the line before, if that was a call */
    bool call_is_inlined;
};

struct header {
    size_t prefix_words;
    struct str prefix_end, status, labels;
    bool is_regular; /* "goroutine N [status]:", with or without labels */
};

/* Go 1.26 writes `[status labels:{...}]`, and later versions `[status] {...}`. */
static bool split_status(struct str text, struct header *header)
{
    struct str before, inside, after;
    str_cut(text, '[', &before, &inside);
    const bool closed = str_cut(inside, ']', &header->status, &after);
    const char *old_labels = str_find(header->status, STR(" labels:{"));
    header->labels =
        old_labels ? str_between(old_labels + strlen(" labels:"), str_end(text)) : after;
    if (old_labels)
        header->status = str_between(inside.ptr, old_labels);
    return closed && (str_ends_with(text, STR("]:")) || str_ends_with(text, STR("}:")));
}

/*
 * Whether the line may start a goroutine. This takes more than Go is known to write, since the
 * frames after a header that was missed would be added to the goroutine before.
 */
static bool parse_header(struct str line, struct header *header)
{
    const bool is_punctuated = str_ends_with(line, STR(":")) || memchr(line.ptr, '[', line.len);
    if (!is_punctuated || !str_find(line, STR("goroutine ")))
        return false;
    for (header->prefix_words = 0; line.len; header->prefix_words++) {
        const struct str word = take_word(&line);
        if (!str_ends_with(word, STR("goroutine")))
            continue;
        header->prefix_end = str_take(word, word.len - strlen("goroutine"));
        const bool is_numbered = scan(&line, "%d", &(int64_t){0});
        if (!is_numbered && header->prefix_words)
            continue;
        header->is_regular = split_status(line, header) && is_numbered;
        return header->status.len || (!header->prefix_words && str_ends_with(line, STR(":")));
    }
    return false;
}

static struct str without_words(struct str line, size_t count)
{
    for (; count && line.len; count--)
        take_word(&line);
    return skip_blanks(line);
}

static void end_location(struct dump *d)
{
    if (d->inlined.len)
        vec_push(&d->stack, builder_location(d->builder, (struct location){0}, d->inlined.items,
                                             d->inlined.len));
    d->inlined.len = 0;
}

static void end_goroutine(struct dump *d)
{
    if (!d->open)
        return;
    if (d->call.len)
        builder_cut_short(d->builder, "the call of %.*s has no file and line",
                          STR_ARG(out_contents(&d->call)));
    end_location(d);
    if (d->stack.len || !d->doubtful) {
        const uint32_t labels = builder_label_set(d->builder, d->labels.items, d->labels.len);
        builder_merge_sample(d->builder, d->stack.items, d->stack.len, labels, (int64_t[]){1});
    }
    d->labels.len = d->stack.len = 0;
    out_clear(&d->call);
    d->open = false;
}

static void add_text_label(struct dump *d, struct str key, struct str text)
{
    vec_push(&d->labels, (struct label){.key = builder_string(d->builder, key),
                                        .text = builder_string(d->builder, text)});
}

/* "chan receive, 5 minutes, locked to thread". Go gives a wait only from one minute on. */
static void add_status_labels(struct dump *d, struct str status)
{
    struct str part;
    str_next_field(&status, ',', &part);
    add_text_label(d, STR("state"), part.len ? part : STR("unknown"));
    for (int64_t minutes; str_next_field(&status, ',', &part);)
        if (scan(&part, "%d minute", &minutes) && minutes > 0 && minutes < INT64_MAX / 60)
            vec_push(&d->labels, (struct label){.key = builder_string(d->builder, STR("wait")),
                                                .unit = builder_string(d->builder, STR("seconds")),
                                                .number = minutes * 60});
}

/* "created by main.main", with " in goroutine 1" since Go 1.21. */
static void add_creator_label(struct dump *d, struct str line)
{
    if (!d->open || !scan(&line, "created by "))
        return;
    const char *parent = str_find(line, STR(" in goroutine "));
    const struct str name = str_trim(parent ? str_between(line.ptr, parent) : line);
    if (name.len)
        add_text_label(d, STR("created_by"), name);
}

static void start_goroutine(struct dump *d, const struct header *header)
{
    end_goroutine(d);
    d->open = d->is_bare = true;
    d->doubtful = !header->is_regular;
    d->prefix_words = header->prefix_words;
    out_clear(&d->prefix_end);
    out_str(&d->prefix_end, header->prefix_end);
    go_parse_labels(header->labels, d->builder, &d->labels);
    add_status_labels(d, header->status);
}

/* "file:line", and perhaps an offset and registers. */
static bool parse_place(struct str text, struct str *file, int64_t *line)
{
    for (int words = 0; !split_file_line(text, file, line); words++)
        if (words == MAX_WORDS_AFTER_PLACE || !str_find(take_last_word(&text), STR("0x")))
            return false;
    return true;
}

/* "package.name(arguments)". Only the name of an unnamed type has blanks in it. */
static bool parse_call(struct str text, struct str *name)
{
    const char *arguments = str_ends_with(text, STR(")")) ? memrchr(text.ptr, '(', text.len) : NULL;
    if (!arguments || arguments == text.ptr || is_blank(arguments[-1]))
        return false;
    *name = str_between(text.ptr, arguments);
    return !str_find(*name, STR(" ")) || str_find(*name, STR("{")) || str_find(*name, STR("["));
}

/* A logger that is handed a whole dump puts its words before the first line only. */
static void measure_prefix(struct dump *d, struct str first_line)
{
    struct str name;
    for (size_t words = MIN(d->prefix_words, MAX_PREFIX_WORDS) + 1; words--;) {
        if (parse_call(without_words(first_line, words), &name) && str_find(name, STR("."))) {
            d->prefix_words = words;
            return;
        }
    }
}

/* False if the line is no part of a frame. */
static bool read_frame_line(struct dump *d, struct str text)
{
    struct line line = {0};
    struct str name, file;
    if (parse_call(text, &name)) {
        out_clear(&d->call);
        out_str(&d->call, name);
        d->call_is_inlined = str_ends_with(text, STR("(...)"));
        return true;
    }
    if (!d->call.len || !parse_place(text, &file, &line.number))
        return false;
    line.function = printed_function(d->builder, out_contents(&d->call), file);
    vec_push(&d->inlined, line);
    if (!d->call_is_inlined)
        end_location(d);
    out_clear(&d->call);
    return true;
}

/* The frames after one of these lines, or in a report of the race detector, are not its own. */
static bool ends_stack(struct str line)
{
    return str_starts_with(line, STR("created by")) ||
           str_starts_with(line, STR("[originating from")) ||
           str_starts_with(line, STR("runtime stack:")) ||
           str_starts_with(line, STR("WARNING: DATA RACE"));
}

/* Whether a last line with no line break is the start of a header or of a frame. */
static bool is_fragment(const struct dump *d, struct str text)
{
    const struct str word = take_word(&text);
    return str_is(word, "goroutine") || (d->open && (!text.len || str_find(word, STR("("))));
}

static void read_line(struct dump *d, const struct lines *lines)
{
    struct header header;
    if (parse_header(lines->line, &header) &&
        (header.is_regular || header.prefix_words == d->prefix_words)) {
        start_goroutine(d, &header);
        if (lines->unfinished)
            builder_cut_short(d->builder, "its last goroutine has no frames");
        return;
    }
    if (d->is_bare)
        measure_prefix(d, lines->line);
    d->is_bare = false;
    struct str text = without_words(lines->line, d->prefix_words);
    if (d->prefix_end.len && str_consume(&text, out_contents(&d->prefix_end)))
        text = skip_blanks(text);
    str_consume(&text, STR("#011")); /* a tab, as rsyslog writes it */
    add_creator_label(d, text);
    if (ends_stack(text))
        end_goroutine(d);
    else if (!(d->open && read_frame_line(d, text)) && lines->unfinished && is_fragment(d, text))
        builder_cut_short(d->builder, "it ends in the middle of a line");
}

static bool read_dump(struct stream *stream, struct builder *builder, struct error *err)
{
    builder_column(builder, STR("goroutine"), STR("count"));
    builder_period(builder, STR("goroutine"), STR("count"), 1);
    vec_push(&builder->profile.mappings, (struct mapping){.id = 1,
                                                          .has_functions = true,
                                                          .has_filenames = true,
                                                          .has_line_numbers = true,
                                                          .has_inline_frames = true});
    struct dump d = {.builder = builder};
    for (struct lines lines = {.stream = stream}; lines_next_content(&lines);)
        read_line(&d, &lines);
    if (d.is_bare && !d.doubtful)
        builder_cut_short(builder, "its last goroutine has no frames");
    end_goroutine(&d);
    vec_deinit(&d.labels);
    vec_deinit(&d.stack);
    vec_deinit(&d.inlined);
    out_deinit(&d.call);
    out_deinit(&d.prefix_end);
    return builder->profile.samples.len || fail(err, "the dump holds no goroutine");
}

static bool recognizes_dump(struct str head)
{
    struct header header;
    for (struct str line; head_next_line(&head, &line);)
        if (parse_header(line, &header) && header.is_regular)
            return true;
    return false;
}

bool go_skip_to_dump(struct stream *stream)
{
    for (struct lines lines = {.stream = stream}; lines_next(&lines);) {
        if (recognizes_dump(lines.line)) {
            lines_put_back(&lines);
            return true;
        }
        /* Few lines of a log have this word, and the others need not be told apart. */
        const struct str window = stream_window(stream);
        const char *word = str_find(window, STR("goroutine "));
        const char *newline =
            memrchr(window.ptr, '\n', word ? (size_t)(word - window.ptr) : window.len);
        if (newline)
            stream->pos = (const uint8_t *)newline + 1;
    }
    return false;
}

const struct format go_dump_format = {"go-dump", recognizes_dump, read_dump};
