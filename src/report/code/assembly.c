#include "report/code/assembly.h"

#include <ctype.h>

#include "query/nodes.h"
#include "symbols/binary.h"
#include "symbols/call_sites.h"
#include "symbols/objdump.h"
#include "symbols/slides.h"
#include "symbols/symbolize.h"
#include "util/path.h"
#include "util/pattern.h"

/* A location that the view's samples pass through. */
struct site {
    uint64_t address; /* as its binary counts, once that is open */
    uint32_t location;
    bool matches;
};

typedef VEC(struct site) site_vec;

struct owner {
    uint32_t instruction, routine; /* each counts from 1; 0 is code that is not shown */
};

struct assembler {
    struct assembly *assembly;
    const struct view *view;
    struct objdump_options objdump;
    enum demangling demangling;
    uint64_t address;     /* what the pattern says, if it is a number; or 0 */
    struct owner *owners; /* by location */
    struct out name_buffer, short_buffer;
};

static uint64_t parse_address(const char *text)
{
    char *end;
    const uint64_t address = strtoull(text, &end, 0);
    return isdigit((unsigned char)text[0]) && !*end ? address : 0;
}

static bool *find_sampled_locations(const struct view *view)
{
    const struct profile *p = &view->profile;
    bool *sampled = mem_zeroed(p->locations.len, sizeof *sampled);
    for (size_t i = 0; i < p->samples.len; i++)
        if (sample_weight(view, i).sum)
            for_each_frame (frame, p, &p->samples.items[i])
                sampled[*frame] = true;
    return sampled;
}

static void collect_sites(struct assembler *a, struct pattern *pattern, enum inlined_copies copies,
                          site_vec *sites)
{
    const struct profile *p = &a->view->profile;
    AUTO_FREE bool *sampled = find_sampled_locations(a->view);
    AUTO_FREE bool *matches = mem_zeroed(p->functions.len, sizeof *matches);
    for (size_t i = 0; i < p->functions.len; i++) {
        const struct str name = profile_string(p, p->functions.items[i].name);
        matches[i] =
            pattern_matches(pattern, query_function_name(a->view->query, name, &a->short_buffer));
    }
    AUTO_FREE bool *has_own_code = mem_zeroed(pool_size(&p->strings), sizeof *has_own_code);
    for (uint32_t i = 0; i < p->locations.len; i++) {
        const struct location *location = &p->locations.items[i];
        if (!sampled[i] || !location->address || location->mapping == NO_INDEX)
            continue;
        vec_push(sites, (struct site){location->address, i});
        if (location->lines.count && copies == COPIES_IF_ONLY_INLINED) {
            const struct span lines = location->lines;
            const struct line *outermost = &p->lines.items[lines.first + lines.count - 1];
            has_own_code[line_function(p, outermost)->name] = true;
            vec_last(sites).matches = matches[outermost->function];
        }
    }
    vec_for_each (site, sites)
        for_each_line (line, p, &p->locations.items[site->location])
            site->matches |= matches[line->function] && !has_own_code[line_function(p, line)->name];
}

static const struct mapping *site_mapping(const struct profile *p, const struct site *site)
{
    return &p->mappings.items[p->locations.items[site->location].mapping];
}

/* Gives the sites the binary's addresses, and lists the symbols to show in ascending order. */
static void choose_functions(const struct assembler *a, const struct binary *binary,
                             site_vec *sites, symbol_vec *functions)
{
    AUTO_FREE bool *chosen = mem_zeroed(binary->symbols.len, sizeof *chosen);
    const struct profile *p = &a->view->profile;
    AUTO_VEC slide_vec slides = {0};
    slides_find(&slides, binary, p, site_mapping(p, sites->items));
    vec_for_each (site, sites) {
        const uint64_t bias = slides.len ? slides_choose(&slides, binary, site->address)
                                         : binary_bias(binary, site_mapping(p, site));
        site->address -= bias;
        const struct symbol *symbol = binary_symbol_at(binary, site->address);
        if (symbol)
            chosen[symbol - binary->symbols.items] |=
                site->matches ||
                (a->address && (symbol == binary_symbol_at(binary, a->address) ||
                                symbol == binary_symbol_at(binary, a->address - bias)));
    }
    for (size_t i = 0; i < binary->symbols.len; i++)
        if (chosen[i])
            vec_push(functions, binary->symbols.items[i]);
}

static string_id add_name(struct assembler *a, struct str symbol, enum demangling style)
{
    struct pool *strings = &a->assembly->strings;
    const struct str terminated = pool_get(strings, pool_intern(strings, symbol));
    const struct str name = demangle(terminated, style, &a->name_buffer);
    return pool_intern(strings, query_function_name(a->view->query, name, &a->short_buffer));
}

static void add_routine(struct assembler *a, const struct symbol *function,
                        const instruction_vec *code)
{
    struct assembly *assembly = a->assembly;
    const size_t first = vec_count_below(code, function->start);
    const size_t end = vec_count_below(code, function->end);
    if (first == end)
        return;
    /* The whole signature tells overloads apart. */
    const enum demangling style = a->demangling == DEMANGLE_NONE ? DEMANGLE_NONE : DEMANGLE_FULL;
    vec_push(&assembly->routines, (struct code_routine){add_name(a, function->name, style),
                                                        {(uint32_t)assembly->instructions.len,
                                                         (uint32_t)(end - first)}});
    for (size_t i = first; i < end; i++)
        vec_push(&assembly->instructions,
                 (struct costed_instruction){code->items[i].address, code->items[i].text});
}

/* A caller's address lies inside its call instruction, not at the start. */
static void claim_sites(struct assembler *a, const struct symbol *function, const site_vec *sites)
{
    const struct assembly *assembly = a->assembly;
    const struct span span = vec_last(&assembly->routines).instructions;
    const struct costed_instruction *code = assembly->instructions.items + span.first;
    uint32_t at = 0;
    for (size_t i = vec_count_below(sites, function->start);
         i < sites->len && sites->items[i].address < function->end; i++) {
        while (at + 1 < span.count && code[at + 1].address <= sites->items[i].address)
            at++;
        a->owners[sites->items[i].location] =
            (struct owner){span.first + at + 1, (uint32_t)assembly->routines.len};
    }
}

/* Gives frames to the instructions from `first` on. */
static bool add_frames(struct assembler *a, const struct binary *binary, size_t first,
                       struct error *err)
{
    struct assembly *assembly = a->assembly;
    AUTO_VEC VEC(uint64_t) addresses = {0};
    for (size_t i = first; i < assembly->instructions.len; i++)
        vec_push(&addresses, assembly->instructions.items[i].address);
    AUTO_FRAME_TABLE struct frame_table table;
    frame_table_init(&table, addresses.items, addresses.len);
    const bool whole = binary_find_frames(binary, &table, false, err);
    AUTO_FREE uint32_t *names = new_index_map(pool_size(&table.strings));
    for (size_t i = 0; i < addresses.len; i++) {
        const struct span stack = frame_table_find(&table, addresses.items[i]);
        assembly->instructions.items[first + i].frames =
            (struct span){(uint32_t)assembly->frames.len, stack.count};
        span_for_each (found, &table.frames, stack) {
            if (names[found->function] == NO_INDEX)
                names[found->function] =
                    add_name(a, pool_get(&table.strings, found->function), a->demangling);
            struct frame frame = *found;
            frame.function = names[found->function];
            frame.file = pool_intern(&assembly->strings, pool_get(&table.strings, found->file));
            vec_push(&assembly->frames, frame);
        }
    }
    return whole;
}

static bool add_binary(struct assembler *a, site_vec *sites, struct error *err)
{
    const struct profile *p = &a->view->profile;
    struct assembly *assembly = a->assembly;
    AUTO_BINARY struct binary binary;
    const struct mapping *mapping = site_mapping(p, sites->items);
    if (!binary_init(&binary, p, mapping, NEED_CODE, err) ||
        !call_sites_check(&binary, p, (uint32_t)(mapping - p->mappings.items), err))
        return false;
    AUTO_VEC symbol_vec functions = {0};
    choose_functions(a, &binary, sites, &functions);
    if (!functions.len)
        return a->address || fail(err,
                                  "%s has no symbols for the profile's addresses; is it "
                                  "stripped, or of another build?",
                                  binary.file->path);
    AUTO_VEC instruction_vec code = {0};
    if (!objdump_disassemble(binary.file, &functions, &a->objdump, &code, &assembly->strings, err))
        return false;
    if (!code.len)
        return fail(err, "objdump found no instructions in %s", binary.file->path);
    vec_sort(sites, compare_addresses, NULL);
    const size_t first = assembly->instructions.len;
    vec_for_each (function, &functions) {
        const size_t before = assembly->routines.len;
        add_routine(a, function, &code);
        if (assembly->routines.len > before)
            claim_sites(a, function, sites);
    }
    return add_frames(a, &binary, first, err);
}

static void add_binaries(struct assembler *a, const site_vec *sites)
{
    CLEANUP(key_set_deinit) struct key_set keys = {0};
    AUTO_VEC VEC(site_vec) groups = {0};
    vec_for_each (site, sites) {
        const struct mapping *m = site_mapping(&a->view->profile, site);
        const uint32_t index = key_set_add(&keys, key_of_pair(m->file, m->build_id));
        if (index >= groups.len)
            vec_push(&groups, (site_vec){0});
        vec_push(&groups.items[index], *site);
    }
    vec_for_each (group, &groups) {
        bool wanted = a->address != 0;
        vec_for_each (site, group)
            wanted |= site->matches;
        struct error err;
        if (wanted && !add_binary(a, group, &err))
            string_list_add(&a->assembly->problems, err.message);
        vec_deinit(group);
    }
}

/* A location stands for its instruction and its routine, so that one pass measures both. */
static void measure(const struct assembler *a)
{
    struct assembly *assembly = a->assembly;
    const uint32_t instruction_count = (uint32_t)assembly->instructions.len;
    AUTO_STACK_MAP struct stack_map map = {0};
    AUTO_VEC index_vec entries = {0};
    for (size_t i = 0; i < a->view->profile.locations.len; i++) {
        entries.len = 0;
        vec_push(&entries, entry_of(a->owners[i].instruction, 0));
        if (a->owners[i].routine)
            vec_push(&entries, entry_of(instruction_count + a->owners[i].routine, 0));
        stack_map_add(&map, &entries);
    }
    AUTO_FREE struct cost *costs =
        stack_costs(a->view, &map, 1 + instruction_count + assembly->routines.len);
    vec_for_each (routine, &assembly->routines) {
        routine->cost.cum = costs[1 + instruction_count + (routine - assembly->routines.items)].cum;
        span_for_each (instruction, &assembly->instructions, routine->instructions) {
            instruction->cost = costs[1 + (instruction - assembly->instructions.items)];
            weight_add(&routine->cost.flat, instruction->cost.flat);
        }
    }
}

static int compare_routines(const void *left, const void *right, void *assembly)
{
    const struct code_routine *a = left, *b = right;
    return a->name == b->name ? COMPARE(a->instructions.first, b->instructions.first)
                              : str_compare(assembly_string(assembly, a->name),
                                            assembly_string(assembly, b->name));
}

bool assembly_init(struct assembly *assembly, const struct report *report,
                   enum inlined_copies copies, struct error *err)
{
    *assembly = (struct assembly){0};
    pool_init(&assembly->strings);
    const struct options *options = report->options;
    const struct profile *p = &report->view.profile;
    const struct str argument = str_of(report->argument);
    AUTO_PATTERN struct pattern *pattern = pattern_create(argument, &p->strings, err);
    struct symbol_mode mode;
    if (!pattern || !symbol_mode_parse(options->load.symbolize, &mode, err))
        return false;
    struct assembler a = {assembly,
                          &report->view,
                          {options->tools, options->intel_syntax},
                          mode.demangling,
                          parse_address(argument.ptr),
                          mem_zeroed(p->locations.len, sizeof(struct owner))};
    AUTO_VEC site_vec sites = {0};
    collect_sites(&a, pattern, copies, &sites);
    add_binaries(&a, &sites);
    if (assembly->routines.len)
        measure(&a);
    vec_sort(&assembly->routines, compare_routines, assembly);
    out_deinit(&a.name_buffer);
    out_deinit(&a.short_buffer);
    free(a.owners);
    return true;
}

void assembly_deinit(struct assembly *assembly)
{
    vec_deinit(&assembly->routines);
    vec_deinit(&assembly->instructions);
    vec_deinit(&assembly->frames);
    pool_deinit(&assembly->strings);
    string_list_deinit(&assembly->problems);
}

void assembly_of_line(const struct assembly *assembly, const struct routine *routine, int64_t line,
                      index_vec *instructions)
{
    const string_id function = pool_find(&assembly->strings, routine->name);
    for (uint32_t i = 0; i < assembly->instructions.len; i++) {
        /* A profile and a binary may spell a file's folder differently. */
        span_for_each (frame, &assembly->frames, assembly->instructions.items[i].frames) {
            if (frame->line == line && frame->function == function &&
                str_equal(path_base(assembly_string(assembly, frame->file)),
                          path_base(routine->recorded_file))) {
                vec_push(instructions, i);
                break;
            }
        }
    }
}
