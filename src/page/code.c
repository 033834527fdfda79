#include "page/code.h"

#include <stdio.h>

#include "report/code/assembly.h"
#include "report/code/source_listing.h"
#include "util/path.h"

enum { MAX_ROUTINES = 20 };

static void open_routine(struct json *json, const struct view *view, struct str name,
                         struct str file, const char *problem, const struct cost *cost)
{
    json_open(json, NULL, '{');
    json_string(json, "name", name);
    json_string(json, "file", file);
    json_string(json, "problem", str_of(problem));
    json_int(json, "flat", weight_value(view, cost->flat));
    json_int(json, "cum", weight_value(view, cost->cum));
    json_open(json, "lines", '[');
}

static void close_routine(struct json *json)
{
    json_close(json, ']');
    json_close(json, '}');
}

static void write_line(struct json *json, const struct view *view, const char *place,
                       const struct cost *cost, struct str text, struct str remark)
{
    json_open(json, NULL, '[');
    json_string(json, NULL, str_of(place));
    json_int(json, NULL, weight_value(view, cost->flat));
    json_int(json, NULL, weight_value(view, cost->cum));
    json_string(json, NULL, text);
    json_string(json, NULL, remark);
    json_close(json, ']');
}

/* `cost_offset` is that of the struct cost in each item. */
static int compare_costs(const void *left, const void *right, void *cost_offset)
{
    const struct cost *a = (const void *)((const char *)left + *(size_t *)cost_offset);
    const struct cost *b = (const void *)((const char *)right + *(size_t *)cost_offset);
    return COMPARE(magnitude(b->cum.sum), magnitude(a->cum.sum));
}

/* Writes how many routines there are, and keeps those that are shown. */
#define keep_costliest(json, routines)                                                             \
    ({                                                                                             \
        json_int(json, "count", (int64_t)(routines)->len);                                         \
        vec_sort(routines, compare_costs,                                                          \
                 &(size_t){offsetof(__typeof__(*(routines)->items), cost)});                       \
        (routines)->len = MIN((routines)->len, MAX_ROUTINES);                                      \
    })

static void write_source(struct json *json, struct source_listing *listing,
                         const struct routine *routine)
{
    const struct view *view = &listing->report->view;
    struct source_walk walk = source_walk_start(listing, routine);
    open_routine(json, view, routine->name, routine->file,
                 !routine->file.len   ? "The profile does not say which file this is in."
                 : walk.file->problem ? walk.file->advice
                                      : walk.doubt,
                 &routine->cost);
    while (source_walk_next(&walk)) {
        char place[DECIMAL_MAX + 2];
        snprintf(place, sizeof place, "%jd", (intmax_t)walk.number);
        write_line(json, view, place, &walk.cost, walk.text, STR(""));
    }
    close_routine(json);
}

bool code_write_source(const struct report *report, struct json *json, struct error *err)
{
    AUTO_SOURCE_LISTING struct source_listing listing;
    if (!source_listing_init(&listing, report, err))
        return false;
    keep_costliest(json, &listing.costs.routines);
    json_open(json, "routines", '[');
    vec_for_each (routine, &listing.costs.routines)
        write_source(json, &listing, routine);
    json_close(json, ']');
    return true;
}

/* An instruction says where it came from if the one before it came from elsewhere. */
static void write_instructions(struct json *json, const struct view *view,
                               const struct assembly *assembly, const struct code_routine *routine)
{
    open_routine(json, view, assembly_string(assembly, routine->name), STR(""), NULL,
                 &routine->cost);
    AUTO_OUT struct out remark = {0};
    const struct frame *last = NULL;
    span_for_each (instruction, &assembly->instructions, routine->instructions) {
        const struct frame *at =
            instruction->frames.count ? &assembly->frames.items[instruction->frames.first] : last;
        out_clear(&remark);
        if (at && at->file && (!last || at->file != last->file || at->line != last->line))
            out_printf(&remark, "%.*s:%d", STR_ARG(path_base(assembly_string(assembly, at->file))),
                       at->line);
        char place[DECIMAL_MAX];
        snprintf(place, sizeof place, "%jx", (uintmax_t)instruction->address);
        write_line(json, view, place, &instruction->cost,
                   assembly_string(assembly, instruction->text), out_contents(&remark));
        last = at;
    }
    close_routine(json);
}

bool code_write_assembly(const struct report *report, struct json *json, struct error *err)
{
    AUTO_ASSEMBLY struct assembly assembly;
    if (!assembly_init(&assembly, report, COPIES_IF_ONLY_INLINED, err))
        return false;
    if (!assembly.routines.len)
        return fail(err, "no machine code to show: %s",
                    assembly.problems.len ? assembly.problems.items[0]
                                          : "no function with sampled addresses matches");
    keep_costliest(json, &assembly.routines);
    json_open(json, "routines", '[');
    vec_for_each (routine, &assembly.routines)
        write_instructions(json, &report->view, &assembly, routine);
    json_close(json, ']');
    return true;
}
