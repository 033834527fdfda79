#include "symbols/slides.h"

enum { PAGE = 4096, MAX_SLIDES = 4096 };

struct election {
    struct key_set distances;
    slide_vec *slides;
};

static void vote(struct election *e, uint64_t address, const struct symbol *symbol)
{
    const uint64_t size = MIN(symbol->end - symbol->start, (uint64_t)MAX_SLIDES * PAGE);
    for (uint64_t offset = (address - symbol->start) % PAGE; offset < size; offset += PAGE) {
        const uint64_t distance = address - symbol->start - offset;
        const uint32_t index = key_set_add(&e->distances, distance);
        if (index >= e->slides->len)
            vec_push(e->slides, (struct slide){distance});
        e->slides->items[index].votes++;
    }
}

/* A file's offsets differ little from its addresses, so the smaller distance wins a tie. */
static int compare_slides(const void *left, const void *right, void *context)
{
    (void)context;
    const struct slide *a = left, *b = right;
    return a->votes != b->votes
               ? COMPARE(b->votes, a->votes)
               : COMPARE(magnitude((int64_t)a->distance), magnitude((int64_t)b->distance));
}

/* Chains the symbols by the profile's string for their name. The caller frees both arrays. */
static void chain_symbols(const struct binary *binary, const struct profile *p, uint32_t **first,
                          uint32_t **next)
{
    *first = new_index_map(pool_size(&p->strings));
    *next = new_index_map(binary->symbols.len);
    AUTO_OUT struct out scratch = {0};
    for (uint32_t i = 0; i < binary->symbols.len; i++) {
        AUTO_FREE char *symbol = str_dup(binary->symbols.items[i].name);
        const string_id name =
            pool_find(&p->strings, demangle(str_of(symbol), DEMANGLE_SIMPLE, &scratch));
        if (name != NO_INDEX) {
            (*next)[i] = (*first)[name];
            (*first)[name] = i;
        }
    }
}

void slides_find(slide_vec *slides, const struct binary *binary, const struct profile *p,
                 const struct mapping *mapping)
{
    if (mapping->start || mapping->limit != UINT64_MAX)
        return;
    AUTO_FREE uint32_t *first = NULL, *next = NULL;
    chain_symbols(binary, p, &first, &next);
    struct election election = {.slides = slides};
    vec_for_each (location, &p->locations) {
        if (!location->lines.count || location->mapping == NO_INDEX ||
            !same_binary(&p->mappings.items[location->mapping], mapping))
            continue;
        const struct line *outermost =
            &p->lines.items[location->lines.first + location->lines.count - 1];
        for (uint32_t i = first[line_function(p, outermost)->name]; i != NO_INDEX; i = next[i])
            vote(&election, location->address, &binary->symbols.items[i]);
    }
    key_set_deinit(&election.distances);
    vec_sort(slides, compare_slides, NULL);
    slides->len = MIN(slides->len, MAX_SLIDES);
}

uint64_t slides_choose(const slide_vec *slides, const struct binary *binary, uint64_t address)
{
    vec_for_each (slide, slides)
        vec_for_each (segment, &binary->file->segments)
            if (segment->executable && address - slide->distance - segment->address < segment->size)
                return slide->distance;
    return 0;
}
