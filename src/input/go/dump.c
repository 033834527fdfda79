/*
 * The goroutines of a Go panic, of SIGQUIT, or of the goroutine profile with debug=2:
 *
 *     goroutine 19 [chan receive, 5 minutes]:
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

struct dump {
    struct builder *builder;
    /* The goroutine at hand. */
    bool open;
    size_t prefix_words;
    label_vec labels;
    index_vec stack;
    VEC(struct line) inlined; /* calls that wait for the function that holds them */
    struct out call;          /* the name on the line before, if that was a call */
    bool call_is_inlined;
};

/* If the line starts a goroutine, gives what is between the brackets and how many words precede. */
static bool parse_header(struct str line, struct str *status, size_t *prefix_words)
{
    if (!str_ends_with(line, STR("]:")))
        return false;
    line.len -= strlen("]:");
    for (size_t words = 0; line.len; words++, take_word(&line)) {
        struct str before;
        if (scan(&line, " goroutine %d ", &(int64_t){0})) {
            *prefix_words = words;
            return str_cut(line, '[', &before, status);
        }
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
    end_location(d);
    const uint32_t labels = builder_label_set(d->builder, d->labels.items, d->labels.len);
    builder_merge_sample(d->builder, d->stack.items, d->stack.len, labels, (int64_t[]){1});
    d->labels.len = d->stack.len = 0;
    out_clear(&d->call);
    d->open = false;
}

static void start_goroutine(struct dump *d, struct str status)
{
    end_goroutine(d);
    d->open = true;
    const char *labels = str_find(status, STR(" labels:{"));
    if (labels) {
        go_parse_labels(str_between(labels + strlen(" labels:"), str_end(status)), d->builder,
                        &d->labels);
        status = str_between(status.ptr, labels);
    }
    struct str state, details;
    str_cut(status, ',', &state, &details);
    vec_push(&d->labels, (struct label){.key = builder_string(d->builder, STR("state")),
                                        .text = builder_string(d->builder, state)});
}

/* "file:line", and perhaps an offset and registers. */
static bool parse_place(struct str text, struct str *file, int64_t *line)
{
    for (int extras = 0; extras <= 4; extras++, take_last_word(&text))
        if (split_file_line(text, file, line))
            return true;
    return false;
}

static void read_frame_line(struct dump *d, struct str text)
{
    const char *arguments = str_ends_with(text, STR(")")) ? memrchr(text.ptr, '(', text.len) : NULL;
    struct line line = {0};
    struct str file;
    if (arguments) {
        out_clear(&d->call);
        out_str(&d->call, str_between(text.ptr, arguments));
        d->call_is_inlined = str_ends_with(text, STR("(...)"));
    } else if (d->call.len && parse_place(text, &file, &line.number)) {
        line.function = printed_function(d->builder, out_contents(&d->call), file);
        vec_push(&d->inlined, line);
        if (!d->call_is_inlined)
            end_location(d);
        out_clear(&d->call);
    }
}

/* The frames after one of these lines are not the goroutine's own. */
static bool ends_stack(struct str line)
{
    return scan(&line, "created by") || scan(&line, "[originating from") ||
           scan(&line, "runtime stack:");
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
    for (struct lines lines = {.stream = stream}; lines_next_content(&lines);) {
        const struct str text = without_words(lines.line, d.prefix_words);
        struct str status;
        if (parse_header(lines.line, &status, &d.prefix_words))
            start_goroutine(&d, status);
        else if (ends_stack(text))
            end_goroutine(&d);
        else if (d.open)
            read_frame_line(&d, text);
    }
    end_goroutine(&d);
    vec_deinit(&d.labels);
    vec_deinit(&d.stack);
    vec_deinit(&d.inlined);
    out_deinit(&d.call);
    return builder->profile.samples.len || fail(err, "the dump holds no goroutine");
}

static bool recognizes_dump(struct str head)
{
    for (struct str line, status; head_next_line(&head, &line);)
        if (parse_header(line, &status, &(size_t){0}))
            return true;
    return false;
}

const struct format go_dump_format = {"go-dump", recognizes_dump, read_dump};
