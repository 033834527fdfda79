/* The filter -own: stacks keep the program's own frames, which so carry what they call. */
#include "query/filters.h"
#include "query/own/own.h"

enum role { FOREIGN, OWN, LABEL /* a frame that tagroot or tagleaf added, which stays */ };

/*
 * Leaves a location only its own lines. One that has none is left its outermost line, for the
 * stacks that start with it and have nothing else to show.
 */
static enum role trim_location(struct profile *p, const struct ownership *ownership,
                               struct location *location)
{
    const struct span old = location->lines;
    if (!old.count)
        return address_is_own(ownership, p, location) ? OWN : FOREIGN;
    uint32_t own_count = 0;
    for_each_line (line, p, location)
        own_count += line_is_own(ownership, location, line);
    if (!own_count) {
        location->lines = (struct span){old.first + old.count - 1, 1};
        return FOREIGN;
    }
    if (own_count == old.count)
        return OWN;
    /* The kept lines are copied, because another location may share the originals. */
    location->lines = (struct span){(uint32_t)p->lines.len, own_count};
    for (uint32_t i = old.first; i < old.first + old.count; i++)
        if (line_is_own(ownership, location, &p->lines.items[i]))
            vec_push(&p->lines, p->lines.items[i]);
    return OWN;
}

/* Appends the frames that stay, and returns whether any is the program's. */
static bool trim_stack(const struct profile *p, const struct sample *sample, const uint8_t *roles,
                       index_vec *kept)
{
    const uint32_t *stack = p->frames.items + sample->stack.first;
    const size_t first = kept->len, depth = sample->stack.count;
    uint8_t seen = 0;
    vec_reserve(kept, depth);
    for (size_t i = 0; i < depth; i++) {
        kept->items[kept->len] = stack[i];
        kept->len += roles[stack[i]] != FOREIGN;
        seen |= roles[stack[i]];
    }
    if (seen & OWN)
        return true;
    size_t root_end = depth;
    while (root_end && roles[stack[root_end - 1]] == LABEL)
        root_end--;
    kept->len = first;
    for (size_t i = 0; i < depth; i++)
        if (roles[stack[i]] == LABEL || i + 1 == root_end)
            kept->items[kept->len++] = stack[i];
    return false;
}

bool filter_own(struct view *view, const struct profile *original, struct error *err)
{
    struct profile *p = &view->profile;
    if (!view->query->own)
        return true;
    AUTO_OWNERSHIP struct ownership ownership;
    if (!ownership_init(&ownership, original, view->query->own, err))
        return false;
    AUTO_FREE uint8_t *roles = mem_alloc(p->locations.len, 1);
    vec_own(&p->locations);
    vec_for_each (location, &p->locations) {
        const bool is_label =
            location->lines.count &&
            p->lines.items[location->lines.first].function >= original->functions.len;
        roles[location - p->locations.items] =
            (uint8_t)(is_label ? LABEL : trim_location(p, &ownership, location));
    }
    index_vec frames = {0};
    bool matched = !p->samples.len;
    vec_reserve(&frames, 1);
    vec_own(&p->samples);
    vec_for_each (sample, &p->samples) {
        const uint32_t first = (uint32_t)frames.len;
        matched |= trim_stack(p, sample, roles, &frames);
        sample->stack = (struct span){first, (uint32_t)frames.len - first};
    }
    vec_deinit(&p->frames);
    p->frames = frames;
    view_note_match(view, "own", true, matched);
    return true;
}
