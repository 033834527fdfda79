/* Lines of "option=value", which reach the parsers of tag filters, patterns, units and numbers. */
#include "../unit/random_profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct dataset dataset;
    if (!dataset.profile.samples.len)
        random_profile(1, 20, &dataset.profile);
    AUTO_OPTIONS struct options options;
    options_init(&options);
    struct error err;
    struct str rest = {(const char *)data, size}, line, name, value;
    while (rest.len && str_next_field(&rest, '\n', &line)) {
        str_cut(line, '=', &name, &value);
        const struct option *option = option_find(name);
        AUTO_FREE char *text = str_dup(value);
        if (option && !option_add(&options, option, name, text, &err))
            return 0;
    }
    static const char *const reports[] = {"top",       "tree",   "dot", "tags",
                                          "callgrind", "traces", "raw"};
    struct request request = {report_find(str_of(reports[size % COUNT_OF(reports)])),
                              .data = &dataset, .options = &options};
    AUTO_OUT struct out out = {0};
    CHECK(report_write(&request, &out, &err) || out.len == 0, "a partial report: %s", err.message);
    return 0;
}
