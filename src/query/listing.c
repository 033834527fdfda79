#include "query/listing.h"

#include "query/nodes.h"

enum { CONTEXT_LINES = 5 };

/* Something whose cost is measured: a routine, or one line of it. Place 0 is all else. */
struct place {
    string_id name, file;
    int64_t number; /* WHOLE_ROUTINE for the routine itself */
};

#define WHOLE_ROUTINE INT64_MIN
/* Line numbers are clamped, so that adding the context cannot overflow. */
#define MAX_LINE (INT64_MAX / 2)

struct place_details {
    uint32_t routine; /* its place */
    int64_t first_line;
    string_id recorded_file;
};

struct lister {
    struct listing *listing;
    const struct view *view;
    VEC(struct place) places;
    VEC(struct place_details) details;
    struct table table;
    uint32_t *routines; /* by function: its routine's place, or 0 if it does not match */
    struct cost *costs;
};

static uint32_t add_place(struct lister *l, struct place place, struct place_details details)
{
    const uint32_t index = table_intern(&l->table, &l->places, &place);
    if (index == l->details.len)
        vec_push(&l->details, details);
    l->details.items[index].first_line =
        MIN(l->details.items[index].first_line, details.first_line);
    return index;
}

static void match_functions(struct lister *l, struct pattern *pattern)
{
    const struct profile *p = &l->view->profile;
    struct pool *strings = &l->listing->strings;
    AUTO_OUT struct out name_buffer = {0}, file_buffer = {0};
    vec_for_each (function, &p->functions) {
        const struct str full_name = profile_string(p, function->name);
        const struct str name = query_function_name(l->view->query, full_name, &name_buffer);
        if (!pattern_matches(pattern, name))
            continue;
        const struct str file =
            query_file_name(l->view->query, profile_string(p, function->file), &file_buffer);
        const struct place routine = {pool_intern(strings, name), pool_intern(strings, file),
                                      WHOLE_ROUTINE};
        l->routines[function - p->functions.items] =
            add_place(l, routine, (struct place_details){.recorded_file = function->file});
    }
}

/* A matching line stands for two places, so that one pass measures both. */
static void measure_places(struct lister *l)
{
    const struct profile *p = &l->view->profile;
    AUTO_STACK_MAP struct stack_map map = {0};
    AUTO_VEC index_vec entries = {0};
    vec_for_each (location, &p->locations) {
        entries.len = 0;
        for_each_line (line, p, location) {
            const uint32_t routine = l->routines[line->function];
            if (routine) {
                struct place place = l->places.items[routine];
                place.number = MAX(MIN(line->number, MAX_LINE), -MAX_LINE);
                const int32_t start = line_function(p, line)->start_line;
                const int64_t first = start ? start : place.number - CONTEXT_LINES;
                vec_push(
                    &entries,
                    entry_of(add_place(l, place, (struct place_details){routine, first, 0}), 0));
            }
            if (routine || !entries.len)
                vec_push(&entries, entry_of(routine, 0));
        }
        if (!entries.len)
            vec_push(&entries, entry_of(0, 0));
        stack_map_add(&map, &entries);
    }
    l->costs = stack_costs(l->view, &map, l->places.len);
}

static int compare_places(const void *left, const void *right, void *context)
{
    const struct lister *l = context;
    const struct pool *strings = &l->listing->strings;
    const struct place *a = &l->places.items[*(const uint32_t *)left];
    const struct place *b = &l->places.items[*(const uint32_t *)right];
    if (a->name != b->name)
        return str_compare(pool_get(strings, a->name), pool_get(strings, b->name));
    if (a->file != b->file)
        return str_compare(pool_get(strings, a->file), pool_get(strings, b->file));
    return COMPARE(a->number, b->number);
}

static void collect_routines(const struct lister *l)
{
    struct listing *listing = l->listing;
    AUTO_VEC index_vec sampled = {0};
    for (uint32_t i = 1; i < l->places.len; i++)
        if (l->places.items[i].number != WHOLE_ROUTINE &&
            (l->costs[i].flat.sum || l->costs[i].cum.sum))
            vec_push(&sampled, i);
    vec_sort(&sampled, compare_places, l);
    uint32_t current = 0;
    vec_for_each (index, &sampled) {
        const struct place *place = &l->places.items[*index];
        const struct place_details *details = &l->details.items[*index];
        if (details->routine != current) {
            current = details->routine;
            vec_push(&listing->routines, (struct routine){
                                             .name = pool_get(&listing->strings, place->name),
                                             .file = pool_get(&listing->strings, place->file),
                                             .recorded_file = view_string(
                                                 l->view, l->details.items[current].recorded_file),
                                             .first_line = INT64_MAX,
                                             .cost.cum = l->costs[current].cum,
                                             .lines.first = (uint32_t)listing->lines.len,
                                         });
        }
        struct routine *routine = &vec_last(&listing->routines);
        routine->first_line = MAX(MIN(routine->first_line, details->first_line), 1);
        routine->last_line = place->number + CONTEXT_LINES;
        routine->lines.count++;
        weight_add(&routine->cost.flat, l->costs[*index].flat);
        vec_push(&listing->lines, (struct listed_line){place->number, l->costs[*index]});
    }
}

bool listing_init(struct listing *listing, const struct view *view, const char *pattern_text,
                  struct error *err)
{
    *listing = (struct listing){0};
    pool_init_over(&listing->strings, &view->profile.strings);
    AUTO_PATTERN struct pattern *pattern =
        pattern_create(str_of(pattern_text), &view->profile.strings, err);
    if (!pattern)
        return false;
    struct lister l = {listing, view,
                       .routines = mem_zeroed(view->profile.functions.len, sizeof(uint32_t))};
    add_place(&l, (struct place){NO_INDEX, NO_INDEX, 0}, (struct place_details){0});
    match_functions(&l, pattern);
    measure_places(&l);
    collect_routines(&l);
    vec_deinit(&l.places);
    vec_deinit(&l.details);
    table_deinit(&l.table);
    free(l.routines);
    free(l.costs);
    return listing->routines.len ||
           fail(err, "no function with samples matches '%s'", pattern_text);
}

void listing_deinit(struct listing *listing)
{
    vec_deinit(&listing->routines);
    vec_deinit(&listing->lines);
    pool_deinit(&listing->strings);
}
