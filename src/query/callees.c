/*
 * A counting sort, with no hashing. A pass over the stacks files each occurrence of a call under
 * its caller. One caller's occurrences are then added up in an array that the callee indexes. So
 * that they take little more memory than the stacks do, the callers take turns, in a few rounds.
 */
#include "query/callees.h"

#include "util/task.h"

enum {
    MAX_PARTS = 8,
    MAX_ROUNDS = 4,
    /* These count occurrences. A slab's are turned into edges together, and then visited. */
    LEAST_ROUND = 1 << 20,
    SLAB_SIZE = 1 << 20,
    BIN_SIZE = 16,
};

struct occurrence {
    uint32_t callee; /* an entry */
    uint32_t sample;
};

/* The places of one caller's occurrences. Both are NO_INDEX if it is not in this round. */
struct shelf {
    uint32_t first, end;
};

/* A range of the samples. It has its own shelves, so that one thread can file it with no lock. */
struct part {
    size_t begin, end;
    size_t *sizes;         /* by node: how often it is in these stacks */
    struct shelf *shelves; /* by node */
    uint32_t bin;          /* where the calls of other rounds go, which is faster than a test */
};

/* What is known of a callee of the caller at hand. */
struct slot {
    uint32_t edge;
    uint32_t last_sample; /* NO_INDEX if it has no edge yet */
};

struct adder {
    struct slot *slots; /* by node */
    edge_vec edges;
} __attribute__((aligned(64))); /* so that two workers never share a cache line */

/* Where a caller's edges are. */
struct result {
    uint32_t adder;
    struct span edges;
};

struct sorter {
    const struct nodes *nodes;
    const index_vec *callers;
    unsigned part_count;
    struct part parts[MAX_PARTS];
    struct occurrence *occurrences;
    size_t slab; /* the place among the callers of the first that has a result */
    VEC(struct result) results;
    struct adder adders[MAX_PARTS];
};

static void sorter_deinit(struct sorter *s)
{
    for (unsigned i = 0; i < s->part_count; i++) {
        free(s->parts[i].sizes);
        free(s->parts[i].shelves);
        free(s->adders[i].slots);
        vec_deinit(&s->adders[i].edges);
    }
    free(s->occurrences);
    vec_deinit(&s->results);
}

static uint32_t caller_at(const struct sorter *s, size_t place)
{
    return s->callers ? s->callers->items[place] : (uint32_t)place;
}

static void measure_part(void *context, unsigned worker, size_t index, size_t end)
{
    (void)worker, (void)end;
    struct sorter *s = context;
    const struct profile *p = &s->nodes->view->profile;
    const struct stack_map *map = &s->nodes->map;
    struct part *part = &s->parts[index];
    *part = (struct part){p->samples.len * index / s->part_count,
                          p->samples.len * (index + 1) / s->part_count,
                          mem_zeroed(s->nodes->list.len, sizeof *part->sizes),
                          mem_alloc(s->nodes->list.len, sizeof *part->shelves)};
    AUTO_FREE size_t *uses = mem_zeroed(map->locations.len, sizeof *uses);
    for (size_t sample = part->begin; sample < part->end; sample++) {
        const struct sample held = p->samples.items[sample];
        for_each_frame (frame, p, &held)
            uses[*frame]++;
    }
    for (size_t at = 0; at < map->locations.len; at++) {
        const struct location_entries *location = &map->locations.items[at];
        for (uint32_t i = 0; uses[at] && i < location->count; i++)
            part->sizes[entry_id(stack_map_entries(map, location)[i])] += uses[at];
    }
}

/* Moves `*place` through the callers until `end`, or until it has passed `size` occurrences.
 * Returns how many it passed. */
static size_t pass_callers(const struct sorter *s, size_t *place, size_t end, size_t size)
{
    size_t passed = 0;
    for (; *place < end && passed < size; ++*place)
        for (unsigned i = 0; i < s->part_count; i++)
            passed += s->parts[i].sizes[caller_at(s, *place)];
    return passed;
}

static void make_shelves(struct sorter *s, size_t begin, size_t end)
{
    uint32_t next = 0;
    for (struct part *part = s->parts; part < s->parts + s->part_count; part++) {
        memset(part->shelves, 0xff, s->nodes->list.len * sizeof *part->shelves);
        for (size_t place = begin; place < end; place++) {
            const uint32_t caller = caller_at(s, place);
            part->shelves[caller] = (struct shelf){next, next};
            next += (uint32_t)part->sizes[caller];
        }
        part->bin = next;
        next += BIN_SIZE;
    }
}

static void file_part(void *context, unsigned worker, size_t index, size_t end)
{
    (void)worker, (void)end;
    enum { SAMPLES_PER_CHECK = 4096, PREFETCH_DISTANCE = 4 };
    const struct sorter *s = context;
    const struct view *view = s->nodes->view;
    const struct part part = s->parts[index];
    struct occurrence *const occurrences = s->occurrences;
    AUTO_VEC index_vec stack = {0};
    for (size_t sample = part.begin;
         sample < part.end && (sample % SAMPLES_PER_CHECK || !task_cancelled()); sample++) {
        const struct weight weight = sample_weight(view, sample);
        if (!weight.sum && !weight.count)
            continue;
        stack_expand(&s->nodes->map, &view->profile, sample, &stack);
        const uint32_t *const entries = stack.items;
        for (size_t at = stack.len; at-- > 1;) {
            struct shelf *shelf = &part.shelves[entry_id(entries[at])];
            const uint32_t place = MIN(shelf->end, part.bin);
            shelf->end += place < part.bin;
            prefetch(&occurrences[place + PREFETCH_DISTANCE]);
            occurrences[place] = (struct occurrence){entries[at - 1], (uint32_t)sample};
        }
    }
}

/* Where a call recurs, the one nearest the root was filed first, and speaks for the sample. */
static void add_shelf(const struct sorter *s, struct adder *adder, uint32_t caller,
                      struct shelf shelf)
{
    enum { PREFETCH_DISTANCE = 16 };
    const struct view *view = s->nodes->view;
    for (uint32_t place = shelf.first; place < shelf.end; place++) {
        const struct occurrence *each = &s->occurrences[place];
        if (place + PREFETCH_DISTANCE < shelf.end)
            prefetch(sample_values(&view->profile, each[PREFETCH_DISTANCE].sample));
        const uint32_t callee = entry_id(each->callee);
        struct slot *slot = &adder->slots[callee];
        if (callee == caller || slot->last_sample == each->sample)
            continue;
        if (slot->last_sample == NO_INDEX) {
            slot->edge = (uint32_t)adder->edges.len;
            vec_push(&adder->edges, (struct edge){caller, callee, .inlined = true});
        }
        slot->last_sample = each->sample;
        struct edge *edge = &adder->edges.items[slot->edge];
        weight_add(&edge->weight, sample_weight(view, each->sample));
        edge->inlined &= (each->callee & ENTRY_INLINED) != 0;
    }
}

static void add_callers(void *context, unsigned worker, size_t begin, size_t end)
{
    struct sorter *s = context;
    struct adder *adder = &s->adders[worker];
    if (!adder->slots)
        adder->slots = (struct slot *)new_index_map(2 * s->nodes->list.len);
    for (size_t i = begin; i < end; i++) {
        const uint32_t caller = caller_at(s, s->slab + i), first = (uint32_t)adder->edges.len;
        for (unsigned part = 0; part < s->part_count; part++)
            add_shelf(s, adder, caller, s->parts[part].shelves[caller]);
        for (size_t at = first; at < adder->edges.len; at++)
            adder->slots[adder->edges.items[at].callee].last_sample = NO_INDEX;
        s->results.items[i] = (struct result){worker, {first, (uint32_t)adder->edges.len - first}};
    }
}

static void visit_round(struct sorter *s, size_t place, size_t end, callees_visitor *visit,
                        void *context)
{
    enum { BATCHES = 256 };
    while (place < end) {
        s->slab = place;
        pass_callers(s, &place, end, SLAB_SIZE);
        s->results.len = 0;
        const struct result *results = vec_extend(&s->results, place - s->slab);
        for (unsigned i = 0; i < s->part_count; i++)
            s->adders[i].edges.len = 0;
        parallel_for(s->results.len, s->results.len / BATCHES + 1, s->part_count, add_callers, s);
        for (size_t i = 0; i < s->results.len; i++) {
            const struct span edges = results[i].edges;
            visit(context, caller_at(s, s->slab + i),
                  edges.count ? &s->adders[results[i].adder].edges.items[edges.first] : NULL,
                  edges.count);
        }
    }
}

void callees_visit(const struct nodes *nodes, const index_vec *callers, callees_visitor *visit,
                   void *context)
{
    CLEANUP(sorter_deinit)
    struct sorter s = {nodes, callers, MIN(stack_pass_workers(nodes->view), MAX_PARTS)};
    parallel_for(s.part_count, 1, s.part_count, measure_part, &s);
    const size_t count = callers ? callers->len : nodes->list.len,
                 total = pass_callers(&s, &(size_t){0}, count, SIZE_MAX),
                 affordable = MAX(nodes->view->profile.frames.len / 4 * 3, LEAST_ROUND),
                 rounds = MIN(total / affordable + 1, MAX_ROUNDS);
    for (size_t end = 0, room = 0; end < count;) {
        const size_t begin = end, size = pass_callers(&s, &end, count, total / rounds + 1) +
                                         (size_t)s.part_count * BIN_SIZE;
        if (size >= NO_INDEX)
            out_of_memory();
        if (size > room)
            s.occurrences = mem_resize(s.occurrences, room = size, sizeof *s.occurrences);
        make_shelves(&s, begin, end);
        parallel_for(s.part_count, 1, s.part_count, file_part, &s);
        visit_round(&s, begin, end, visit, context);
    }
}
