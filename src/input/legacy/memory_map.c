#include "input/legacy/memory_map.h"

#include "input/format.h"
#include "util/out.h"

/* Where x86-64 programs that are not position-independent are loaded. */
enum { FIXED_LOAD_ADDRESS = 0x400000 };

/* A line such as "build=/out" lets later paths start with "$build". */
struct variables {
    struct key_set names;
    index_vec values;
};

bool memory_map_starts(struct str line)
{
    /* Every record is asked, and one letter is found much sooner than a word. */
    return memchr(line.ptr, 'M', line.len) &&
           (str_find(line, STR("--- Memory map: ---")) || str_find(line, STR("MAPPED_LIBRARIES:")));
}

/* A map that was copied out of a log has "... file.cc:12] " before each line. */
static struct str skip_log_prefix(struct str line)
{
    struct str prefix, rest, file;
    int64_t number;
    const bool logged = str_cut(line, ']', &prefix, &rest) && !str_find(prefix, STR("[")) &&
                        split_file_line(prefix, &file, &number);
    return logged ? rest : line;
}

static void define(struct variables *variables, struct builder *builder, struct str line)
{
    struct str name, value;
    if (str_cut(line, '=', &name, &value) && value.len <= 4096 &&
        key_set_add(&variables->names, builder_string(builder, str_trim(name))) ==
            variables->values.len)
        vec_push(&variables->values, builder_string(builder, str_trim(value)));
}

static string_id expand(const struct variables *variables, struct builder *builder, struct str path)
{
    struct str name, rest;
    str_cut(path, '/', &name, &rest);
    const uint32_t found = str_consume(&name, STR("$"))
                               ? key_set_find(&variables->names, builder_string(builder, name))
                               : NO_INDEX;
    if (found >= variables->values.len)
        return builder_string(builder, path);
    AUTO_OUT struct out expanded = {0};
    out_str(&expanded, profile_string(&builder->profile, variables->values.items[found]));
    out_str(&expanded, str_drop(path, name.len + 1));
    return builder_string(builder, out_contents(&expanded));
}

static bool is_made_of(struct str word, const char *characters)
{
    for (size_t i = 0; i < word.len; i++)
        if (!strchr(characters, word.ptr[i]))
            return false;
    return word.len > 0;
}

/* Takes permissions off `*text`, if it has any. False if they forbid execution. */
static bool take_permissions(struct str *text)
{
    struct str rest = *text;
    const struct str word = take_word(&rest);
    if (!is_made_of(word, "-rwxps"))
        return true;
    *text = rest;
    return str_find(word, STR("x"));
}

/* After the range comes "offset major:minor inode path" or "path (@offset) build-id". */
static struct str parse_details(struct str text, struct mapping *mapping, struct str *build_id)
{
    uint64_t offset, device;
    int64_t inode;
    if (scan(&text, "%x %x:%x %d ", &offset, &device, &device, &inode)) {
        mapping->offset = offset;
        mapping->inode = (uint64_t)inode;
        if (str_ends_with(text, STR(" (deleted)")))
            text.len -= strlen(" (deleted)");
        return text;
    }
    const struct str path = take_word(&text);
    if (scan(&text, " (@%x)", &offset))
        mapping->offset = offset;
    const struct str word = take_word(&text);
    if (is_made_of(word, "0123456789abcdefABCDEF"))
        *build_id = word;
    return path;
}

static bool agree(string_id a, string_id b)
{
    return !a || !b || a == b;
}

/* The kernel splits a mapping where part of it has been remapped, as onto huge pages. */
static bool join(struct mapping *last, struct mapping next)
{
    if (last->limit != next.start || !agree(last->file, next.file) ||
        !agree(last->build_id, next.build_id) ||
        (last->offset && next.offset && next.offset - last->offset != next.start - last->start))
        return false;
    last->limit = next.limit;
    last->inode = next.inode ? next.inode : last->inode;
    last->file = next.file ? next.file : last->file;
    last->build_id = next.build_id ? next.build_id : last->build_id;
    return true;
}

/* A word and a number may be a setting, so a folded stack counts only if it has several frames. */
bool refuse_another_profile(struct str line, struct builder *builder)
{
    const struct format *format = format_detect(line, &(struct error){0});
    const bool starts = format_has_signature(format) || format == &go_dump_format ||
                        proto_format.recognizes(line) || (format && str_find(line, STR(";")));
    if (starts)
        builder->fault = "this holds several profiles, one after another; give each as a file";
    return starts;
}

void memory_map_read(struct lines *lines, struct builder *builder)
{
    struct variables variables = {0};
    while (lines_next_content(lines)) {
        struct str text = skip_log_prefix(lines->line), build_id = STR("");
        struct mapping mapping = {0};
        if (lines->unfinished && is_made_of(text, "0123456789abcdef-: rwxps"))
            builder_cut_short(builder, "it ends in the middle of its memory map");
        if (!scan(&text, "%x-%x", &mapping.start, &mapping.limit) &&
            !scan(&text, "%x %x", &mapping.start, &mapping.limit)) {
            refuse_another_profile(text, builder);
            define(&variables, builder, text);
            continue;
        }
        str_consume(&text, STR(":"));
        if (!take_permissions(&text))
            continue;
        mapping.file = expand(&variables, builder, parse_details(text, &mapping, &build_id));
        mapping.build_id = builder_string(builder, build_id);
        if (!builder->profile.mappings.len || !join(&vec_last(&builder->profile.mappings), mapping))
            vec_push(&builder->profile.mappings, mapping);
    }
    key_set_deinit(&variables.names);
    vec_deinit(&variables.values);
}

static bool may_be_program(struct str path)
{
    struct str rest = path;
    for (const char *at; (at = str_find(rest, STR(".so")));) {
        rest = str_between(at + strlen(".so"), str_end(path));
        if (!rest.len ||
            (rest.len > 1 && (*rest.ptr == '.' || *rest.ptr == '_') && is_digit(rest.ptr[1])))
            return false;
    }
    return path.len && path.ptr[0] != '[';
}

static void number_mappings(struct profile *profile)
{
    for (size_t i = 0; i < profile->mappings.len; i++)
        profile->mappings.items[i].id = i + 1;
}

void mappings_make_main(struct profile *profile, uint32_t main)
{
    struct mapping *mappings = profile->mappings.items;
    if (main < profile->mappings.len) {
        const struct mapping first = mappings[0];
        mappings[0] = mappings[main];
        mappings[main] = first;
        vec_for_each (location, &profile->locations)
            if (location->mapping == 0 || location->mapping == main)
                location->mapping = main - location->mapping;
    }
    number_mappings(profile);
}

void mappings_choose_main(struct profile *profile)
{
    uint32_t main = 0;
    while (main < profile->mappings.len &&
           !may_be_program(profile_string(profile, profile->mappings.items[main].file)))
        main++;
    mappings_make_main(profile, main);
}

static void extend_to_file_start(struct mapping *mapping)
{
    mapping->start -= mapping->offset;
    mapping->offset = 0;
}

/* Text that was moved to huge pages leaves the program's own mapping without its beginning. */
static void repair_main(struct profile *profile)
{
    struct mapping *main = profile->mappings.items;
    if (profile->mappings.len > 1 && main[0].limit == main[1].start &&
        str_starts_with(profile_string(profile, main->file), STR("/anon_hugepage")))
        memmove(main, main + 1, --profile->mappings.len * sizeof *main);
    if (profile->mappings.len && main->start - main->offset == FIXED_LOAD_ADDRESS)
        extend_to_file_start(main);
}

/* Mappings in order of start. They may overlap, so each has the highest limit up to it. */
struct range {
    uint64_t start, limit, reach;
    uint32_t mapping;
};
typedef VEC(struct range) range_vec;

static int by_start(const void *a, const void *b, void *context)
{
    (void)context;
    return COMPARE(((const struct range *)a)->start, ((const struct range *)b)->start);
}

static void sort_ranges(const struct profile *profile, range_vec *ranges)
{
    vec_for_each (mapping, &profile->mappings)
        vec_push(ranges,
                 (struct range){mapping->start, mapping->limit, .mapping = (uint32_t)ranges->len});
    vec_sort(ranges, by_start, NULL);
    uint64_t reach = 0;
    vec_for_each (range, ranges)
        range->reach = reach = MAX(reach, range->limit);
}

/* The first mapping listed that holds the address, or NO_INDEX. */
static uint32_t find_range(const range_vec *ranges, uint64_t address)
{
    size_t above = 0;
    for (size_t end = ranges->len; above < end;) {
        const size_t middle = (above + end) / 2;
        if (ranges->items[middle].start <= address)
            above = middle + 1;
        else
            end = middle;
    }
    uint32_t found = NO_INDEX;
    for (; above && ranges->items[above - 1].reach > address; above--)
        if (ranges->items[above - 1].limit > address)
            found = MIN(found, ranges->items[above - 1].mapping);
    return found;
}

/* Some profilers leave out the first part of a file's mapping, which the offset gives away. */
static uint32_t adopt_stray(struct profile *profile, index_vec *widened, uint64_t address)
{
    vec_for_each (index, widened) {
        const struct mapping *mapping = &profile->mappings.items[*index];
        if (mapping->start <= address && address < mapping->limit)
            return *index;
    }
    uint32_t index = 0;
    vec_for_each (mapping, &profile->mappings) {
        if (mapping->start - mapping->offset <= address && address < mapping->start)
            break;
        index++;
    }
    if (index < profile->mappings.len)
        extend_to_file_start(&profile->mappings.items[index]);
    else
        vec_push(&profile->mappings, (struct mapping){.limit = UINT64_MAX});
    vec_push(widened, index);
    return index;
}

void mappings_assign(struct profile *profile)
{
    repair_main(profile);
    AUTO_VEC range_vec ranges = {0};
    AUTO_VEC index_vec widened = {0};
    sort_ranges(profile, &ranges);
    vec_for_each (location, &profile->locations) {
        if (!location->address || location->address == UINT64_MAX)
            continue;
        location->mapping = find_range(&ranges, location->address);
        if (location->mapping == NO_INDEX)
            location->mapping = adopt_stray(profile, &widened, location->address);
    }
    number_mappings(profile);
}
