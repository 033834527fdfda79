#include "input/folded/folded.h"
#include "input/stream/lines.h"
#include "util/out.h"

/* What a format is known by. Stronger evidence is asked for first; after that, order decides. */
enum evidence {
    MAGIC_NUMBER, /* fixed bytes at the start */
    BINARY_DATA,  /* nothing but not being text */
    TEXT_HEADER,  /* a first line, or JSON keys, that no other text has */
    LINE_SHAPE,   /* only how its lines look */
    LAST_WORD,    /* only that its lines end in numbers; if two such formats fit, neither wins */
};

static const struct {
    const struct format *format;
    enum evidence evidence;
} formats[] = {
    {&legacy_cpu_format, MAGIC_NUMBER},
    {&perf_data_format, MAGIC_NUMBER},
    {&go_trace_format, MAGIC_NUMBER},
    {&jfr_format, MAGIC_NUMBER},

    {&proto_format, BINARY_DATA},

    {&heap_format, TEXT_HEADER},
    {&jemalloc_format, TEXT_HEADER},
    {&java_format, TEXT_HEADER},
    {&contention_format, TEXT_HEADER},
    {&thread_format, TEXT_HEADER},
    {&go_count_format, TEXT_HEADER},
    {&json_format, TEXT_HEADER},

    /* "json" tells these apart by itself. */
    {&v8_format, TEXT_HEADER},
    {&v8_heap_format, TEXT_HEADER},
    {&speedscope_format, TEXT_HEADER},
    {&trace_events_format, TEXT_HEADER},

    {&go_dump_format, LINE_SHAPE},
    {&perf_script_format, LINE_SHAPE},

    {&folded_format, LAST_WORD},
    {&folded_diff_format, LAST_WORD},
};

/* The first row from `row` on that has this evidence and fits, or else the number of rows. */
static size_t next_to_fit(size_t row, enum evidence evidence, struct str head)
{
    while (row < COUNT_OF(formats) &&
           !(formats[row].evidence == evidence && formats[row].format->recognizes(head)))
        row++;
    return row;
}

static const struct format *unless_rivalled(size_t row, struct str head, struct error *err)
{
    const size_t rival = formats[row].evidence == LAST_WORD ? next_to_fit(row + 1, LAST_WORD, head)
                                                            : COUNT_OF(formats);
    if (rival == COUNT_OF(formats))
        return formats[row].format;
    error_set(
        err,
        "each line ends in two numbers, and the first may be part of a name or the base of a diff; "
        "say -input_format=%s or -input_format=%s",
        formats[row].format->name, formats[rival].format->name);
    return NULL;
}

const struct format *format_detect(struct str head, struct error *err)
{
    struct str rest = head, line;
    if (head_next_line(&rest, &line) && folded_declared(line))
        return folded_declared(line);
    const char *other = NULL;
    for (enum evidence evidence = MAGIC_NUMBER; !other && evidence <= LAST_WORD; evidence++) {
        const size_t row = next_to_fit(0, evidence, head);
        if (row < COUNT_OF(formats))
            return unless_rivalled(row, head, err);
        other = evidence == MAGIC_NUMBER  ? describe_other_binary(head)
                : evidence == BINARY_DATA ? describe_other_text(head)
                                          : NULL;
    }
    line = str_take(head_next_content(&head), 60);
    if (other)
        error_set(err, "%s", other);
    else if (str_starts_with(line, STR("{")) || str_starts_with(line, STR("[{")))
        error_set(err, "this is JSON, but not a profile");
    else
        error_set(err,
                  "this is text, but in no format that cprof recognises (-input_format chooses "
                  "one); it starts with '%.*s'",
                  STR_ARG(line));
    return NULL;
}

bool format_has_signature(const struct format *format)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].format == format)
            return formats[i].evidence < LINE_SHAPE;
    return false;
}

const struct format *format_find(const char *name, struct error *err)
{
    AUTO_OUT struct out names = {0};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcmp(formats[i].format->name, name) == 0)
            return formats[i].format;
        out_printf(&names, "%s%s", i ? ", " : "", formats[i].format->name);
    }
    error_set(err, "-input_format: '%s' is none of %.*s", name, STR_ARG(out_contents(&names)));
    return NULL;
}

uint32_t printed_function(struct builder *builder, struct str name, struct str file)
{
    const string_id id = builder_string(builder, name);
    const bool mangled = str_starts_with(name, STR("_Z")) || str_starts_with(name, STR("_R"));
    return builder_function(builder, (struct function){.name = id,
                                                       .system_name = mangled ? id : 0,
                                                       .file = builder_string(builder, file)});
}
