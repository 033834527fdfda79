/*
 * The filters that match function, file and binary names. Each first judges every location, with
 * one run of the pattern per distinct string, and then passes over the samples with look-ups alone.
 */
#include "profile/names.h"
#include "query/filters.h"
#include "query/marks.h"
#include "util/task.h"

static bool location_matches(const struct profile *p, const struct location *location,
                             struct pattern *pattern)
{
    for_each_line (line, p, location)
        if (line_matches(p, line, pattern))
            return true;
    return object_matches(p, location, pattern);
}

/* Keeps the lines for which matching equals `wanted`; a matching binary decides for them all. */
static void keep_lines(struct profile *p, struct location *location, struct pattern *pattern,
                       bool wanted)
{
    if (object_matches(p, location, pattern)) {
        location->lines.count = wanted ? location->lines.count : 0;
        return;
    }
    /* The kept lines are copied, because another location may share the originals. */
    const struct span old = location->lines;
    location->lines = (struct span){(uint32_t)p->lines.len, 0};
    for (uint32_t i = old.first; i < old.first + old.count; i++) {
        if (line_matches(p, &p->lines.items[i], pattern) == wanted) {
            vec_push(&p->lines, p->lines.items[i]);
            location->lines.count++;
        }
    }
}

bool filter_by_name(struct view *view, struct error *err)
{
    struct profile *p = &view->profile;
    const struct query *q = view->query;
    AUTO_PATTERN struct pattern *focus = NULL, *ignore = NULL, *hide = NULL, *show = NULL;
    if (!pattern_create_any(&focus, &q->focus, &p->strings, err) ||
        !pattern_create_any(&ignore, &q->ignore, &p->strings, err) ||
        !pattern_create_any(&hide, &q->hide, &p->strings, err) ||
        !pattern_create_any(&show, &q->show, &p->strings, err))
        return false;
    if (!focus && !ignore && !hide && !show)
        return true;
    if (hide || show)
        vec_own(&p->locations);

    AUTO_FREE uint8_t *marks = mem_alloc(p->locations.len, 1);
    uint8_t seen = 0;
    bool any_hide = false, any_show = false;
    vec_for_each (location, &p->locations) {
        uint8_t mark = ignore && location_matches(p, location, ignore)  ? IGNORED
                       : !focus || location_matches(p, location, focus) ? FOCUSED
                                                                        : 0;
        if (hide && location_matches(p, location, hide)) {
            any_hide = true;
            keep_lines(p, location, hide, false);
            mark |= location->lines.count ? 0 : HIDDEN;
        }
        if (show) {
            keep_lines(p, location, show, true);
            any_show |= location->lines.count > 0;
            mark |= location->lines.count ? 0 : HIDDEN;
        }
        seen |= marks[location - p->locations.items] = mark;
    }
    view_note_match(view, "focus", focus, seen & FOCUSED);
    view_note_match(view, "ignore", ignore, seen & IGNORED);
    view_note_match(view, "hide", hide, any_hide);
    view_note_match(view, "show", show, any_show);

    filter_by_marks(view, marks, seen & HIDDEN);
    return true;
}

struct new_roots {
    struct profile *profile;
    const uint32_t *roots; /* for a location that matches, the one to stand at the root */
};

static bool keep_from_root(void *context, struct sample *sample, size_t index)
{
    (void)index;
    const struct new_roots *n = context;
    for (; sample->stack.count; sample->stack.count--) {
        const size_t top = sample->stack.first + sample->stack.count - 1;
        const uint32_t root = n->roots[n->profile->frames.items[top]];
        if (root == NO_INDEX)
            continue;
        if (root != n->profile->frames.items[top]) {
            vec_own(&n->profile->frames);
            n->profile->frames.items[top] = root;
        }
        return true;
    }
    return false;
}

bool filter_show_from(struct view *view, struct error *err)
{
    struct profile *p = &view->profile;
    AUTO_PATTERN struct pattern *pattern = NULL;
    if (!pattern_create_any(&pattern, &view->query->show_from, &p->strings, err))
        return false;
    if (!pattern)
        return true;
    const size_t count = p->locations.len;
    AUTO_FREE uint32_t *roots = new_index_map(count);
    uint64_t last_id = 0;
    vec_for_each (location, &p->locations)
        last_id = MAX(last_id, location->id);
    for (uint32_t i = 0; i < count; i++) {
        struct location cut = p->locations.items[i];
        if (!location_matches(p, &cut, pattern))
            continue;
        roots[i] = i;
        if (object_matches(p, &cut, pattern))
            continue;
        while (!line_matches(p, &p->lines.items[cut.lines.first + cut.lines.count - 1], pattern))
            cut.lines.count--;
        /* The same location may also occur below the root, where it must stay whole. */
        if (cut.lines.count < p->locations.items[i].lines.count) {
            cut.id = ++last_id;
            roots[i] = (uint32_t)p->locations.len;
            vec_push(&p->locations, cut);
        }
    }
    profile_filter_samples(p, keep_from_root, &(struct new_roots){p, roots});
    view_note_match(view, "show_from", true, p->samples.len > 0);
    return true;
}

/* For each function, whether its name without parameters matches `drop` and not `keep`. */
static bool *match_functions(const struct profile *p, struct pattern *drop, struct pattern *keep)
{
    bool *matches = mem_alloc(p->functions.len, sizeof *matches);
    vec_for_each (function, &p->functions) {
        const struct str name = name_without_parameters(profile_string(p, function->name));
        matches[function - p->functions.items] =
            function->name && pattern_matches(drop, name) && !(keep && pattern_matches(keep, name));
    }
    return matches;
}

/* Removes the leaf end of a run. */
static void drop_leaves(struct span *span, uint32_t count)
{
    span->first += count;
    span->count -= count;
}

bool filter_prune_from(struct view *view, struct error *err)
{
    struct profile *p = &view->profile;
    AUTO_PATTERN struct pattern *pattern = NULL;
    if (!pattern_create_any(&pattern, &view->query->prune_from, &p->strings, err))
        return false;
    if (!pattern)
        return true;
    AUTO_FREE bool *matches = match_functions(p, pattern, NULL);
    AUTO_FREE bool *is_leaf = mem_zeroed(p->locations.len, sizeof *is_leaf);
    vec_own(&p->locations);
    vec_for_each (location, &p->locations) {
        uint32_t at = 0;
        while (at < location->lines.count &&
               !matches[p->lines.items[location->lines.first + at].function])
            at++;
        if ((is_leaf[location - p->locations.items] = at < location->lines.count))
            drop_leaves(&location->lines, at);
    }
    vec_own(&p->samples);
    vec_for_each (sample, &p->samples) {
        uint32_t at = 0;
        while (at < sample->stack.count && !is_leaf[p->frames.items[sample->stack.first + at]])
            at++;
        drop_leaves(&sample->stack, at < sample->stack.count ? at : 0);
    }
    return true;
}

static struct pattern *whole_name_pattern(const struct profile *p, string_id text,
                                          struct error *err)
{
    AUTO_OUT struct out source = {0};
    out_puts(&source, "^(");
    out_str(&source, profile_string(p, text));
    out_puts(&source, ")$");
    return pattern_create(out_contents(&source), NULL, err);
}

enum drop { DROP_NOTHING, DROP_CALLEES, DROP_WHOLE };

static void drop_from_stack(const struct profile *p, struct sample *sample, const uint8_t *drops)
{
    const uint32_t *stack = p->frames.items + sample->stack.first;
    uint32_t at = sample->stack.count;
    /* Matching frames at the root stay, or a sample could lose its whole stack. */
    while (at && drops[stack[at - 1]] != DROP_NOTHING)
        at--;
    while (at && drops[stack[at - 1]] == DROP_NOTHING)
        at--;
    if (at)
        drop_leaves(&sample->stack, drops[stack[at - 1]] == DROP_WHOLE ? at : at - 1);
}

void filter_drop_frames(struct view *view)
{
    struct profile *p = &view->profile;
    if (!p->drop_frames)
        return;
    struct error err;
    AUTO_PATTERN struct pattern *drop = whole_name_pattern(p, p->drop_frames, &err), *keep = NULL;
    if (!drop || (p->keep_frames && !(keep = whole_name_pattern(p, p->keep_frames, &err)))) {
        warning("ignoring the profile's drop_frames: %s", err.message);
        return;
    }
    AUTO_FREE bool *matches = match_functions(p, drop, keep);
    AUTO_FREE uint8_t *drops = mem_alloc(p->locations.len, 1);
    bool any = false;
    vec_own(&p->locations);
    vec_for_each (location, &p->locations) {
        uint32_t at = location->lines.count;
        while (at && !matches[p->lines.items[location->lines.first + at - 1].function])
            at--;
        const enum drop what = !at                          ? DROP_NOTHING
                               : at < location->lines.count ? DROP_CALLEES
                                                            : DROP_WHOLE;
        if (what == DROP_CALLEES)
            drop_leaves(&location->lines, at);
        drops[location - p->locations.items] = (uint8_t)what;
        any |= what != DROP_NOTHING;
    }
    if (!any)
        return;
    vec_own(&p->samples);
    vec_for_each (sample, &p->samples)
        drop_from_stack(p, sample, drops);
}

void filter_noinlines(struct view *view)
{
    struct profile *p = &view->profile;
    vec_own(&p->mappings);
    vec_for_each (mapping, &p->mappings)
        mapping->has_inline_frames = false;
    vec_own(&p->locations);
    vec_for_each (location, &p->locations)
        drop_leaves(&location->lines, location->lines.count ? location->lines.count - 1 : 0);
    if (view->query->showcolumns)
        return;
    vec_own(&p->lines);
    vec_for_each (line, &p->lines)
        line->column = 0;
}
