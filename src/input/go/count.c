/*
 * Go's goroutine, threadcreate and custom profiles with debug=1:
 *
 *     goroutine profile: total 5
 *     3 @ 0x47dece 0x4158ee
 */
#include "input/legacy/legacy.h"

static bool parse_header(struct str line, struct str *type, int64_t *total)
{
    return scan(&line, "%w profile: total %d", type, total) && !line.len;
}

static bool read_counts(struct stream *stream, struct builder *builder, struct error *err)
{
    AUTO_LEGACY struct legacy r;
    legacy_init(&r, stream, builder);
    struct str type;
    int64_t total;
    if (!lines_next_content(&r.lines) || !parse_header(r.lines.line, &type, &total))
        return lines_reject(&r.lines, "'NAME profile: total N'", err);
    builder_column(builder, type, STR("count"));
    builder_period(builder, type, STR("count"), 1);
    while (legacy_next_record(&r)) {
        struct str text = r.lines.line;
        int64_t count;
        if (scan(&text, "%d @", &count) && legacy_push_all(&r, text, 1)) {
            r.counted += (uint64_t)count;
            legacy_add_commented_sample(&r, &count);
        } else if (!legacy_reject(&r, "'count @ addresses'", err)) {
            return false;
        }
    }
    legacy_expect_total(&r, total);
    legacy_finish(&r, LEGACY_CPU);
    return true;
}

static bool recognizes_counts(struct str head)
{
    struct str type;
    return parse_header(head_next_content(&head), &type, &(int64_t){0});
}

const struct format go_count_format = {"go-count", recognizes_counts, read_counts};
