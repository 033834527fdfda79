/*
 * Writes a synthetic CPU profile to standard output: generate FUNCTIONS SAMPLES DEPTH LABELS SEED.
 *
 * The program is a fixed call graph in which each function has a few call sites, some inlined, and
 * a few callees take most of the calls. A stack is a random walk from the root, DEPTH frames long
 * on average. LABELS is how many distinct values the label has; 0 means one for every sample.
 */
#include <unistd.h>

#include "../unit/check.h"
#include "profile/builder.h"
#include "profile/write.h"

enum { SITES = 6 };

struct program {
    struct builder builder;
    uint64_t functions;
    uint32_t *locations; /* by function and site */
};

/* Below `limit`, and mostly small. */
static uint64_t skewed(uint64_t *seed, uint64_t limit)
{
    const double x = random_unit(seed);
    return (uint64_t)(x * x * x * (double)limit);
}

static struct line line_in(struct program *p, uint64_t function, uint64_t site)
{
    const unsigned number = (unsigned)function, package = number / 40;
    AUTO_FREE char *name =
        mem_printf("example.com/service/pkg%u.(*Type%u).method%u", package, number / 8, number);
    AUTO_FREE char *file = mem_printf("example.com/service/pkg%u/file%u.go", package, number / 8);
    const string_id name_id = builder_string(&p->builder, str_of(name));
    const int32_t start = (int32_t)(10 + number % 8 * 30);
    const struct function record = {name_id, name_id, builder_string(&p->builder, str_of(file)),
                                    start};
    return (struct line){builder_function(&p->builder, record), 0, start + 1 + (int64_t)site * 3};
}

static uint32_t location_of(struct program *p, uint64_t function, uint64_t site)
{
    uint32_t *known = &p->locations[function * SITES + site];
    if (*known == NO_INDEX) {
        uint64_t seed = function * SITES + site;
        struct line lines[5];
        size_t count = 0;
        while (count < COUNT_OF(lines) - 1 && random_below(&seed, 4) == 0)
            lines[count++] = line_in(p, skewed(&seed, p->functions), 0);
        lines[count++] = line_in(p, function, site);
        const struct location location = {.address = 0x400000 + function * 256 + site * 16};
        *known = builder_location(&p->builder, location, lines, count);
    }
    return *known;
}

static void walk(struct program *p, uint64_t *seed, uint32_t *stack, size_t depth)
{
    for (uint64_t function = 0; depth--;) {
        const uint64_t site = skewed(seed, SITES);
        stack[depth] = location_of(p, function, site);
        /* Now and then a call goes through a function value, which reaches the whole program. */
        uint64_t edge = function * SITES + site;
        function = random_below(seed, 8) ? skewed(&edge, p->functions) : skewed(seed, p->functions);
    }
}

int main(int argc, char **argv)
{
    int64_t arguments[5];
    CHECK(argc == 6, "usage: generate FUNCTIONS SAMPLES DEPTH LABELS SEED");
    for (int i = 1; i < argc; i++)
        CHECK(str_to_int(str_of(argv[i]), &arguments[i - 1]), "%s is not a number", argv[i]);
    const uint64_t samples = arguments[1], depth = arguments[2], labels = arguments[3];
    uint64_t seed = arguments[4] * 7919;
    struct program p = {.functions = arguments[0],
                        .locations = new_index_map(arguments[0] * SITES)};
    struct builder *b = &p.builder;
    builder_init(b);
    builder_column(b, STR("samples"), STR("count"));
    builder_column(b, STR("cpu"), STR("nanoseconds"));
    builder_period(b, STR("cpu"), STR("nanoseconds"), 10000000);
    b->profile.duration_nanos = (int64_t)samples * 10000000;
    vec_push(&b->profile.mappings,
             (struct mapping){1, 0x400000, UINT32_MAX, 0, builder_string(b, STR("/srv/service")),
                              .has_functions = true});
    AUTO_FREE uint32_t *stack = mem_alloc(2 * depth, sizeof *stack);
    for (uint64_t i = 0; i < samples; i++) {
        const size_t length = 1 + random_below(&seed, depth) + random_below(&seed, depth);
        walk(&p, &seed, stack, length);
        AUTO_FREE char *route =
            mem_printf("/api/%ju", (uintmax_t)(labels ? skewed(&seed, labels) : i));
        struct label label = {builder_string(b, STR("route")),
                              .text = builder_string(b, str_of(route))};
        const uint32_t set = builder_label_set(b, &label, !labels || random_below(&seed, 3) == 0);
        const int64_t count = 1 + (int64_t)skewed(&seed, 6);
        builder_append_sample(b, stack, length, set, (int64_t[]){count, count * 10000000});
    }
    AUTO_OUT struct out out;
    out_init_fd(&out, STDOUT_FILENO);
    struct error err;
    CHECK(profile_write(&b->profile, 1, &out, &err) && out_flush(&out, &err), "%s", err.message);
    builder_deinit(b);
    free(p.locations);
    return 0;
}
