/* The request is "0x1+0x2+...", and the reply has a line "0x1 name" for each that is known. */
#include "load/remote_symbols.h"

#include "input/stream/lines.h"
#include "util/out.h"

static bool is_unnamed(const struct location *location)
{
    return location->address && !location->lines.count;
}

/* Gives each address in the reply a line, and puts that line's index in `line_of`. */
static bool read_names(struct source *reply, const struct key_set *addresses, uint32_t *line_of,
                       struct profile *profile, struct error *err)
{
    AUTO_STREAM struct stream stream;
    stream_init(&stream, reply);
    CLEANUP(key_set_deinit) struct key_set names = {0};
    const size_t first_function = profile->functions.len;
    for (struct lines lines = {.stream = &stream}; lines_next(&lines);) {
        struct str text = lines.line;
        uint64_t address;
        const uint32_t at =
            scan(&text, " 0x%x ", &address) ? key_set_find(addresses, address) : NO_INDEX;
        if (at == NO_INDEX || !text.len || line_of[at] != NO_INDEX)
            continue;
        const string_id name = pool_intern(&profile->strings, text);
        const size_t function = first_function + key_set_add(&names, name);
        if (function == profile->functions.len)
            vec_push(&profile->functions, (struct function){.name = name, .system_name = name});
        line_of[at] = (uint32_t)profile->lines.len;
        vec_push(&profile->lines, (struct line){.function = (uint32_t)function});
    }
    return !stream.failed || fail(err, "%s", stream.error.message);
}

static void attach_names(struct profile *profile, const struct key_set *addresses,
                         const uint32_t *line_of)
{
    vec_for_each (location, &profile->locations) {
        const uint32_t line =
            is_unnamed(location) ? line_of[key_set_find(addresses, location->address)] : NO_INDEX;
        if (line == NO_INDEX)
            continue;
        /* Locations do not share lines, so that each can be edited by itself. */
        location->lines = (struct span){(uint32_t)profile->lines.len, 1};
        vec_push(&profile->lines, profile->lines.items[line]);
        if (location->mapping != NO_INDEX)
            profile->mappings.items[location->mapping].has_functions = true;
    }
}

bool remote_symbols_resolve(struct profile *profile, const struct http_request *origin,
                            struct error *err)
{
    CLEANUP(key_set_deinit) struct key_set addresses = {0};
    vec_for_each (location, &profile->locations)
        if (is_unnamed(location))
            key_set_add(&addresses, location->address);
    if (!addresses.keys.len)
        return true;
    AUTO_OUT struct out question = {0};
    vec_for_each (address, &addresses.keys)
        out_printf(&question, "%s0x%jx", question.len ? "+" : "", (uintmax_t)*address);

    AUTO_FREE char *path = url_symbol_path(&origin->url);
    struct http_request request = *origin;
    request.url.path = str_of(path);
    request.url.query = STR("");
    request.post = out_contents(&question);
    request.expected_seconds = 0;
    struct source *reply = http_open(&request, err);
    AUTO_FREE uint32_t *line_of = new_index_map(addresses.keys.len);
    if (!reply || !read_names(reply, &addresses, line_of, profile, err))
        return fail_within(err, "no names from %s", path);
    attach_names(profile, &addresses, line_of);
    return true;
}
