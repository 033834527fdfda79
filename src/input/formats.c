#include "input/format.h"
#include "input/stream/lines.h"

/* Those with a signature come first, and the loosest last. */
static const struct format *const binary_formats[] = {
    &legacy_cpu_format,
    &perf_data_format,
    &proto_format,
    NULL,
};
static const struct format *const text_formats[] = {
    &heap_format,        &jemalloc_format, &java_format, &contention_format,
    &thread_format,      &go_count_format, &v8_format,   &go_dump_format,
    &perf_script_format, &folded_format,   NULL,
};

static const struct format *first_to_recognize(const struct format *const *formats, struct str head)
{
    while (*formats && !(*formats)->recognizes(head))
        formats++;
    return *formats;
}

const struct format *format_detect(struct str head, struct error *err)
{
    const char *other = describe_other_binary(head);
    const struct format *format = other ? NULL : first_to_recognize(binary_formats, head);
    if (!format && !other && !(other = describe_other_text(head)))
        format = first_to_recognize(text_formats, head);
    if (format)
        return format;
    const struct str line = str_take(head_next_content(&head), 60);
    if (other)
        error_set(err, "%s", other);
    else if (str_starts_with(line, STR("{")) || str_starts_with(line, STR("[{")))
        error_set(err, "this is JSON, but not a profile");
    else
        error_set(err, "this is text, but in no format that cprof reads; it starts with '%.*s'",
                  STR_ARG(line));
    return NULL;
}

static const struct format *find_in(const struct format *const *formats, const char *name)
{
    while (*formats && strcmp((*formats)->name, name) != 0)
        formats++;
    return *formats;
}

const struct format *format_find(const char *name)
{
    const struct format *format = find_in(binary_formats, name);
    return format                       ? format
           : strcmp(name, "proto") == 0 ? &proto_format
                                        : find_in(text_formats, name);
}

uint32_t printed_function(struct builder *builder, struct str name, struct str file)
{
    const string_id id = builder_string(builder, name);
    const bool mangled = str_starts_with(name, STR("_Z")) || str_starts_with(name, STR("_R"));
    return builder_function(builder, (struct function){.name = id,
                                                       .system_name = mangled ? id : 0,
                                                       .file = builder_string(builder, file)});
}
