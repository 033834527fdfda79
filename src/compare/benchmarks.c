#include "compare/benchmarks.h"

/*
 * launch() calls runN() in two places. The call for a fixed count is at most 16 lines into it, and
 * the one in the loop that fills the time is at least 26, from Go 1.22 to Go 1.26.
 */
enum { FIRST_TIMED_LINE = 21 };

static bool calls_for_time(const struct profile *p, const struct location *location,
                           string_id launch)
{
    for_each_line (line, p, location) {
        const struct function *function = line_function(p, line);
        if (function->name == launch && function->start_line &&
            line->number >= (int64_t)function->start_line + FIRST_TIMED_LINE)
            return true;
    }
    return false;
}

bool benchmarks_are_timed(const struct profile *p)
{
    const string_id launch = pool_find(&p->strings, STR("testing.(*B).launch"));
    for (size_t i = 0; launch != NO_INDEX && i < p->frames.len; i++)
        if (calls_for_time(p, &p->locations.items[p->frames.items[i]], launch))
            return true;
    return false;
}

/* The name of the function that `runner` called, or the empty string. */
static struct str benchmark_of(const struct profile *p, const struct sample *sample,
                               string_id runner)
{
    string_id callee = 0;
    for_each_frame (frame, p, sample) {
        for_each_line (line, p, &p->locations.items[*frame]) {
            const string_id name = line_function(p, line)->name;
            if (name != runner) {
                callee = name;
                continue;
            }
            const struct str text = profile_string(p, callee);
            const bool is_harness =
                str_starts_with(text, STR("runtime.")) || str_starts_with(text, STR("testing."));
            return is_harness ? STR("") : text;
        }
    }
    return STR("");
}

struct selection {
    const uint32_t *parts; /* by sample */
    uint32_t wanted;
};

static bool is_selected(void *context, struct sample *sample, size_t index)
{
    (void)sample;
    const struct selection *selection = context;
    return selection->parts[index] == selection->wanted;
}

bool benchmarks_visit(const struct profile *p, struct pool *names, part_visitor *visit,
                      void *context, struct error *err)
{
    const string_id runner = pool_find(&p->strings, STR("testing.(*B).runN"));
    if (runner == NO_INDEX)
        return visit(context, 0, p, err);
    CLEANUP(key_set_deinit) struct key_set found = {0};
    key_set_add(&found, 0);
    AUTO_FREE uint32_t *parts = mem_alloc(p->samples.len, sizeof *parts);
    for (size_t i = 0; i < p->samples.len; i++)
        parts[i] =
            key_set_add(&found, pool_intern(names, benchmark_of(p, &p->samples.items[i], runner)));
    for (uint32_t wanted = 0; wanted < found.keys.len; wanted++) {
        AUTO_PROFILE struct profile part;
        profile_init_view(&part, p);
        profile_filter_samples(&part, is_selected, &(struct selection){parts, wanted});
        if (!visit(context, (string_id)found.keys.items[wanted], &part, err))
            return false;
    }
    return true;
}
