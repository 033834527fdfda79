#include "input/json/v8.h"
#include "profile/jit_names.h"
#include "util/scan.h"

struct js_anonymous {
    uint32_t function;
    struct js_frame frame;
};

void js_functions_deinit(struct js_functions *functions)
{
    vec_deinit(&functions->frames);
    table_deinit(&functions->table);
    vec_deinit(&functions->locations);
    vec_deinit(&functions->anonymous);
}

/* The path of a file: URL, so that -list finds the source. Any other URL stays as it is. */
static string_id source_path(struct builder *builder, string_id id)
{
    struct str url = profile_string(&builder->profile, id);
    if (!str_consume(&url, STR("file://")))
        return id;
    AUTO_OUT struct out path = {0};
    for (size_t i = 0; i < url.len; i++) {
        char c = url.ptr[i];
        if (c == '%' && i + 2 < url.len && hex_digit(url.ptr[i + 1]) >= 0 &&
            hex_digit(url.ptr[i + 2]) >= 0) {
            c = (char)(hex_digit(url.ptr[i + 1]) * 16 + hex_digit(url.ptr[i + 2]));
            i += 2;
        }
        out_char(&path, c);
    }
    return builder_string(builder, out_contents(&path));
}

static string_id name_by_place(struct builder *builder, struct str file, struct js_frame frame)
{
    AUTO_OUT struct out name = {0};
    return builder_string(builder, js_anonymous_name(file, frame.line, frame.column, &name));
}

static uint32_t new_location(struct js_functions *functions, struct js_frame frame)
{
    struct builder *builder = functions->builder;
    const struct str name = profile_string(&builder->profile, frame.name);
    if (str_is(name, "(root)"))
        return NO_INDEX;
    struct function function = {
        .name = frame.name, .file = source_path(builder, frame.url), .start_line = frame.line};
    const bool is_anonymous = !name.len || str_is(name, "(anonymous)");
    if (is_anonymous) {
        const struct str file = profile_string(&builder->profile, function.file);
        function.name = name_by_place(builder, js_short_path(file), frame);
    }
    const struct line line = {builder_function(builder, function), .number = frame.line};
    if (is_anonymous)
        vec_push(&functions->anonymous, (struct js_anonymous){line.function, frame});
    return builder_location(builder, (struct location){0}, &line, 1);
}

uint32_t js_locate(struct js_functions *functions, struct js_frame frame)
{
    const uint32_t at = table_intern(&functions->table, &functions->frames, &frame);
    if (at == functions->locations.len)
        vec_push(&functions->locations, new_location(functions, frame));
    return functions->locations.items[at];
}

/* V8 counts from 0, and writes -1 for none. */
static int32_t read_position(struct json *json)
{
    const int64_t number = json_integer(json);
    return number >= 0 && number < INT32_MAX ? (int32_t)number + 1 : 0;
}

uint32_t js_read_call_frame(struct js_functions *functions, struct json *json)
{
    struct js_frame frame = {0};
    for (struct str key; json_member(json, &key);)
        if (str_is(key, "functionName"))
            frame.name = builder_string(functions->builder, json_text(json));
        else if (str_is(key, "url"))
            frame.url = builder_string(functions->builder, json_text(json));
        else if (str_is(key, "lineNumber"))
            frame.line = read_position(json);
        else if (str_is(key, "columnNumber"))
            frame.column = read_position(json);
        else
            json_skip(json);
    return js_locate(functions, frame);
}

void js_functions_finish(struct js_functions *functions)
{
    struct profile *p = &functions->builder->profile;
    if (!functions->anonymous.len)
        return;
    /* For each name, the one file that has it, or `several`. */
    const uint32_t several = NO_INDEX - 1;
    AUTO_FREE uint32_t *file_of = new_index_map(pool_size(&p->strings));
    vec_for_each (each, &functions->anonymous) {
        const struct function *function = &p->functions.items[each->function];
        uint32_t *file = &file_of[function->name];
        *file = *file == NO_INDEX || *file == function->file ? function->file : several;
    }
    const size_t names = pool_size(&p->strings);
    vec_for_each (each, &functions->anonymous) {
        struct function *function = &p->functions.items[each->function];
        if (function->name < names && file_of[function->name] == several)
            function->name =
                name_by_place(functions->builder, profile_string(p, function->file), each->frame);
    }
}
