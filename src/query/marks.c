#include "query/marks.h"

struct marking {
    const struct profile *profile;
    const uint8_t *marks;
    uint32_t *frames; /* the new stacks, each where the old one began; NULL if nothing is hidden */
    uint32_t *kept;   /* by sample: its new depth plus one, or 0 if it goes */
};

static void judge_samples(void *context, unsigned worker, size_t begin, size_t end)
{
    (void)worker;
    const struct marking *m = context;
    const struct profile *p = m->profile;
    for (size_t i = begin; i < end; i++) {
        const struct span stack = p->samples.items[i].stack;
        if ((stack_marks(p, stack, m->marks) & (FOCUSED | IGNORED)) != FOCUSED)
            continue;
        if (!m->frames) {
            m->kept[i] = stack.count + 1;
            continue;
        }
        uint32_t depth = 0;
        span_for_each (frame, &p->frames, stack) {
            m->frames[stack.first + depth] = *frame;
            depth += !(m->marks[*frame] & HIDDEN);
        }
        m->kept[i] = depth ? depth + 1 : 0;
    }
}

static bool keep_judged(void *context, struct sample *sample, size_t index)
{
    const uint32_t kept = ((const struct marking *)context)->kept[index];
    sample->stack.count = kept - 1;
    return kept;
}

void filter_by_marks(struct view *view, const uint8_t *marks, bool hides)
{
    struct profile *p = &view->profile;
    const size_t length = p->frames.len;
    AUTO_FREE uint32_t *kept = mem_zeroed(p->samples.len, sizeof *kept);
    struct marking marking = {p, marks, hides ? mem_zeroed(length + 1, sizeof(uint32_t)) : NULL,
                              kept};
    stack_pass(view, judge_samples, &marking);
    profile_filter_samples(p, keep_judged, &marking);
    if (hides) {
        vec_deinit(&p->frames);
        p->frames = (index_vec){marking.frames, length, length + 1};
    }
}
