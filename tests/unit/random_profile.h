/* Seeded random profiles, and reports as text, for the property tests. */
#pragma once

#include "check.h"
#include "command/command.h"
#include "input/input.h"
#include "profile/builder.h"

/* Profiles of different seeds share most of their functions and some of their stacks. */
static inline void random_profile(uint64_t seed, size_t samples, struct profile *profile)
{
    AUTO_BUILDER struct builder b;
    builder_init(&b);
    builder_column(&b, STR("samples"), STR("count"));
    builder_column(&b, STR("cpu"), STR("nanoseconds"));
    builder_period(&b, STR("cpu"), STR("nanoseconds"), 1000);
    b.profile.duration_nanos = (int64_t)random_below(&seed, 1000000);
    vec_push(&b.profile.mappings, (struct mapping){1, 0x1000, 0x9000, .has_functions = true});
    uint32_t locations[200];
    for (size_t i = 0; i < COUNT_OF(locations); i++) {
        uint64_t fixed = random_below(&seed, 300);
        const uint64_t address = 0x1000 + fixed;
        struct line lines[6];
        const size_t count = random_below(&fixed, 4) ? 1 : random_below(&fixed, COUNT_OF(lines));
        for (size_t j = 0; j < count; j++) {
            AUTO_FREE char *text = mem_printf("f%d", (int)random_below(&fixed, 60));
            const string_id name = builder_string(&b, str_of(text));
            const struct function function = {name, name, builder_string(&b, STR("f.c")), 1};
            lines[j] =
                (struct line){builder_function(&b, function), 0, (int64_t)random_below(&fixed, 9)};
        }
        locations[i] = builder_location(&b, (struct location){.address = address}, lines, count);
    }
    while (samples--) {
        uint32_t stack[40];
        const size_t depth = 1 + random_below(&seed, random_below(&seed, 2) ? 2 : COUNT_OF(stack));
        for (size_t i = 0; i < depth; i++)
            stack[i] = locations[random_below(&seed, COUNT_OF(locations))];
        struct label labels[] = {
            {builder_string(&b, STR("zone")),
             .text = builder_string(&b, random_below(&seed, 2) ? STR("eu") : STR("us"))},
            {builder_string(&b, STR("bytes")), .number = 8 << random_below(&seed, 8)},
        };
        const int64_t count = 1 + (int64_t)random_below(&seed, 9);
        builder_append_sample(&b, stack, depth,
                              builder_label_set(&b, labels, random_below(&seed, 3)),
                              (int64_t[]){count, count * 1000});
    }
    struct error err;
    CHECK(builder_finish(&b, profile, &err), "%s", err.message);
}

/* The caller frees the text. */
static inline char *report_text(const struct profile *profile, const char *name)
{
    AUTO_OPTIONS struct options options;
    options_init(&options);
    const struct dataset data = {.profile = *profile};
    struct request request = {report_find(str_of(name)), "f1", &data, .options = &options};
    AUTO_OUT struct out out = {0};
    struct error err;
    CHECK(report_write(&request, &out, &err), "%s: %s", name, err.message);
    return str_dup(out_contents(&out));
}

static inline bool same_report(const struct profile *a, const struct profile *b, const char *name)
{
    AUTO_FREE char *left = report_text(a, name), *right = report_text(b, name);
    return strcmp(left, right) == 0;
}
