/*
 * Reads any input, and writes the reports of one that loads. FUZZ_FORMAT, such as "folded", names a
 * reader to use whatever the input looks like.
 */
#include <stdio.h>

#include "command/command.h"
#include "input/format.h"
#include "input/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool read_input(struct str bytes, struct profile *profile)
{
    const char *name = getenv("FUZZ_FORMAT");
    struct error err;
    const struct format *format = name && *name ? format_find(name, &err) : NULL;
    if (name && *name && !format) {
        fprintf(stderr, "FUZZ_FORMAT: cannot fuzz '%s'\n", name);
        exit(EXIT_ERROR);
    }
    /* Some kinds of perf.data would start perf. */
    setenv("PATH", "/nonexistent", true);
    const struct input_options options = {.format = format, .keep_times = bytes.len % 2};
    return input_read(source_from_memory(bytes), options, profile, &err);
}

/* The dataset has no runs. Of the reports that take a pattern, all but peek read other files. */
static bool is_self_contained(const struct report_kind *kind)
{
    return !kind->graphviz && !kind->viewer && !(kind->needs & NEED_RUNS) &&
           (!kind->argument || strcmp(kind->name, "peek") == 0) && strcmp(kind->name, "html") != 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dataset dataset = {0};
    if (!read_input((struct str){(const char *)data, size}, &dataset.profile))
        return 0;
    AUTO_OPTIONS struct options options;
    options_init(&options);
    for_each_report (kind) {
        struct request request = {kind, kind->argument ? "." : NULL, &dataset, .options = &options};
        AUTO_OUT struct out out = {0};
        struct error err;
        if (is_self_contained(kind) && !report_write(&request, &out, &err) && !err.message[0])
            abort();
    }
    profile_deinit(&dataset.profile);
    return 0;
}
