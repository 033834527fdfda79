#include "input/json/spans.h"

void spans_deinit(struct spans *spans)
{
    vec_deinit(&spans->whole);
    vec_deinit(&spans->halves);
}

/* A span comes before those within it. */
static int compare_spans(const void *left, const void *right, void *context)
{
    (void)context;
    const struct timed_span *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start)
           : a->end != b->end   ? COMPARE(b->end, a->end)
                                : COMPARE(a->order, b->order);
}

static void sort_spans(struct timed_span *items, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (compare_spans(&items[i - 1], &items[i], NULL) > 0) {
            sort_stable(items, count, sizeof *items, compare_spans, NULL);
            return;
        }
}

static bool encloses(const struct timed_span *outer, const struct timed_span *inner)
{
    return outer->start <= inner->start && inner->end <= outer->end;
}

/*
 * Of two spans with the same times, only their order says which is the outer. Some programs write a
 * span when it begins and others when it ends, and the spans that do differ show which.
 */
static bool is_written_at_ends(const struct spans *spans)
{
    ptrdiff_t votes = 0;
    for (size_t i = 1; i < spans->whole.len; i++) {
        const struct timed_span *span = &spans->whole.items[i];
        votes += encloses(span, span - 1) - encloses(span - 1, span);
    }
    return votes > 0;
}

/* An end closes the last beginning that is still open. With none open, that was not recorded. */
static void pair_halves(struct spans *spans)
{
    AUTO_VEC VEC(size_t) open = {0};
    sort_spans(spans->halves.items, spans->halves.len);
    vec_for_each (half, &spans->halves)
        if (half->frame != NO_INDEX) {
            vec_push(&open, spans->whole.len);
            vec_push(&spans->whole,
                     (struct timed_span){half->start, SPAN_UNFINISHED, half->frame, half->order});
        } else if (open.len) {
            spans->whole.items[open.items[--open.len]].end = half->start;
        }
}

struct open_span {
    int64_t end;
    uint32_t branch, labels;
};

struct sweep {
    const struct nesting *nesting;
    VEC(struct open_span) open;
    int64_t time; /* all before it has been charged */
};

static void charge_until(struct sweep *sweep, int64_t time)
{
    const int64_t length = time - sweep->time;
    if (length > 0 && sweep->open.len)
        stack_tree_add_timed(sweep->nesting->tree, vec_last(&sweep->open).branch,
                             vec_last(&sweep->open).labels, &length, 1,
                             sweep->time - sweep->nesting->start, length);
    sweep->time = MAX(sweep->time, time);
}

/*
 * Times are rounded, so a span may overlap its sibling or outlast its parent. It counts as within
 * an open span if most of it is. Either way every moment is charged once.
 */
static void close_before(struct sweep *sweep, int64_t start, int64_t end)
{
    for (; sweep->open.len; sweep->open.len--) {
        const int64_t open_end = vec_last(&sweep->open).end;
        if (open_end > start && open_end - start >= end - open_end)
            break;
        charge_until(sweep, MIN(open_end, start));
    }
    charge_until(sweep, start);
}

void spans_nest(struct spans *spans, const struct nesting *nesting)
{
    if (is_written_at_ends(spans))
        vec_for_each (span, &spans->whole)
            span->order = ~span->order;
    pair_halves(spans);
    sort_spans(spans->whole.items, spans->whole.len);
    struct sweep sweep = {nesting, .time = nesting->start};
    const uint32_t root = stack_tree_grow(nesting->tree, NO_INDEX, NO_INDEX);
    vec_for_each (span, &spans->whole) {
        const int64_t end = MIN(span->end, nesting->end);
        if (end <= span->start)
            continue;
        close_before(&sweep, span->start, end);
        const uint32_t parent = sweep.open.len ? vec_last(&sweep.open).branch : root;
        vec_push(&sweep.open,
                 (struct open_span){end, stack_tree_child(nesting->tree, parent, span->frame),
                                    nesting->labels_of(nesting->context, span->frame)});
    }
    close_before(&sweep, nesting->end, nesting->end);
    vec_deinit(&sweep.open);
}
