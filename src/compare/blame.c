/* Where to look for a row's growth: its caller, and the line of the program's own code. */
#include "compare/ledger.h"
#include "compare/sides.h"
#include "query/own/own.h"

/* A line of the program's own, counted from the start of its function. */
struct site {
    string_id function;
    uint32_t zero;
    int64_t offset;
};

struct blamer {
    struct comparison *comparison;
    enum measure measure;
    const bool *wanted; /* by row */
    struct ledger callers, functions, lines;
    VEC(struct site) sites;
    struct table site_table;
    VEC(struct own_line) places; /* by site: where it is, on the new side if that has it */
    bool failed;
    struct error *err;
};

static void blamer_deinit(struct blamer *b)
{
    ledger_deinit(&b->callers);
    ledger_deinit(&b->functions);
    ledger_deinit(&b->lines);
    vec_deinit(&b->sites);
    table_deinit(&b->site_table);
    vec_deinit(&b->places);
}

/* One run, as the blame sees it. */
struct blamed_run {
    const struct matched_run *run;
    struct ownership ownership;
    uint32_t *sites; /* by line of the profile, or NO_INDEX until it is needed */
};

static uint32_t site_of(struct blamer *b, const struct blamed_run *r, const struct line *line)
{
    const struct profile *p = &r->run->view.profile;
    uint32_t *known = &r->sites[line - p->lines.items];
    if (*known != NO_INDEX)
        return *known;
    struct pool *strings = &b->comparison->set.nodes.strings;
    const struct function *function = line_function(p, line);
    AUTO_OUT struct out scratch = {0};
    struct own_line place = {.line = line->number};
    place.function = pool_intern(
        strings, query_function_name(&r->run->query, profile_string(p, function->name), &scratch));
    place.file = pool_intern(
        strings, query_file_name(&r->run->query, profile_string(p, function->file), &scratch));
    const struct site site = {place.function,
                              .offset = add_clamped(line->number, -(int64_t)function->start_line)};
    *known = table_intern(&b->site_table, &b->sites, &site);
    if (*known >= b->places.len)
        vec_push(&b->places, place);
    b->places.items[*known] = place;
    return *known;
}

/* The nearest of the program's own lines, from entry `first` of a sample's stack outwards. */
static uint32_t own_site(struct blamer *b, const struct blamed_run *r, size_t sample, size_t first)
{
    const struct profile *p = &r->run->view.profile;
    size_t at = 0;
    for_each_frame (frame, p, &p->samples.items[sample]) {
        const struct location *location = &p->locations.items[*frame];
        const uint32_t entries = r->run->nodes.map.locations.items[*frame].count;
        for (uint32_t i = 0; i < MIN(entries, location->lines.count); i++) {
            const struct line *line = &p->lines.items[location->lines.first + i];
            if (at + i >= first && line_is_own(&r->ownership, location, line))
                return site_of(b, r, line);
        }
        at += entries;
    }
    return NO_INDEX;
}

/* Books a sample to the row at entry `at` of its stack. */
static void blame_entry(struct blamer *b, const struct blamed_run *r, const struct stack_walk *walk,
                        size_t at, double growth)
{
    const uint32_t *rows = r->run->rows, row = rows[entry_id(walk->stack.items[at])];
    for (size_t outer = at + 1; outer < walk->stack.len; outer++) {
        const uint32_t caller = rows[entry_id(walk->stack.items[outer])];
        if (caller != row) {
            ledger_add(&b->callers, row, caller, growth);
            break;
        }
    }
    const uint32_t site = own_site(b, r, walk->next - 1, at);
    if (site != NO_INDEX) {
        ledger_add(&b->functions, row, b->sites.items[site].function, growth);
        ledger_add(&b->lines, row, site, growth);
    }
}

static void blame_run(void *context, const struct matched_run *run, int side, double scale)
{
    struct blamer *b = context;
    const struct profile *p = &run->view.profile;
    struct blamed_run r = {run, .sites = new_index_map(p->lines.len)};
    AUTO_FREE size_t *seen = mem_zeroed(run->nodes.list.len, sizeof *seen);
    b->failed = b->failed || !ownership_init(&r.ownership, p, run->query.own, b->err);
    struct stack_walk walk = {run, b->wanted, b->measure};
    while (!b->failed && stack_walk_next(&walk)) {
        for (size_t at = 0; at < (b->measure == MEASURE_FLAT ? 1 : walk.stack.len); at++) {
            const uint32_t node = entry_id(walk.stack.items[at]);
            if (seen[node] != walk.next && b->wanted[run->rows[node]])
                blame_entry(b, &r, &walk, at, (double)walk.value * (side == NEW ? scale : -scale));
            seen[node] = walk.next;
        }
    }
    ownership_deinit(&r.ownership);
    free(r.sites);
}

static struct blame *blame_at(const struct blamer *b, const struct ledger *ledger, size_t at)
{
    return &comparison_open_cause(b->comparison, ledger_row(ledger, at), b->measure)->blame;
}

static void choose_callers(const struct blamer *b)
{
    for (size_t at = 0; at < b->callers.growths.len; at++) {
        struct blame *blame = blame_at(b, &b->callers, at);
        const uint32_t caller = ledger_key(&b->callers, at);
        const double growth = b->callers.growths.items[at];
        if (growth > blame->caller_growth ||
            (growth > 0 && growth == blame->caller_growth &&
             comparison_order(b->comparison, caller, blame->caller) < 0)) {
            blame->caller = caller;
            blame->caller_growth = growth;
        }
    }
}

/* The function comes first, because its lines may have shifted, and then they all seem to change.
 */
static void choose_lines(const struct blamer *b)
{
    for (size_t at = 0; at < b->functions.growths.len; at++) {
        struct blame *blame = blame_at(b, &b->functions, at);
        if (b->functions.growths.items[at] > blame->own_growth) {
            blame->own.function = ledger_key(&b->functions, at);
            blame->own_growth = b->functions.growths.items[at];
        }
    }
    AUTO_FREE double *best = mem_zeroed(b->comparison->rows.len, sizeof *best);
    for (size_t at = 0; at < b->lines.growths.len; at++) {
        struct blame *blame = blame_at(b, &b->lines, at);
        const uint32_t row = ledger_row(&b->lines, at);
        const struct own_line *place = &b->places.items[ledger_key(&b->lines, at)];
        if (place->function == blame->own.function && b->lines.growths.items[at] > best[row]) {
            best[row] = b->lines.growths.items[at];
            blame->own = *place;
        }
    }
}

bool comparison_blame(struct comparison *c, const index_vec *rows, enum measure measure,
                      struct error *err)
{
    AUTO_FREE bool *wanted = mem_zeroed(c->rows.len, sizeof *wanted);
    bool any = false;
    vec_for_each (row, rows)
        any |= wanted[*row] = change_has_grown(compared_change(c, *row, measure));
    /* A mean is not the sum of its callers' parts. */
    if (!any || c->params.query->mean)
        return true;
    CLEANUP(blamer_deinit) struct blamer b = {c, measure, wanted, .err = err};
    if (!sides_revisit(c, blame_run, &b, err) || b.failed)
        return false;
    choose_callers(&b);
    choose_lines(&b);
    return true;
}
