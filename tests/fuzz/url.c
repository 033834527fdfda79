/* A decoded URL, "path?key=value&key=value", answered from a small profile. */
#include "../unit/random_profile.h"
#include "web/site.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* These start a program or look for files. */
static bool reaches_outside(struct str path)
{
    return str_ends_with(path, STR("/api/graph")) || str_ends_with(path, STR("/api/source")) ||
           str_ends_with(path, STR("/api/disasm"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct load_options loading;
    static struct dataset dataset = {.plan.options = &loading};
    if (!dataset.profile.samples.len) {
        random_profile(1, 20, &dataset.profile);
        for (unsigned seed = 1; seed <= 3; seed++) {
            vec_push(&dataset.subject.runs,
                     (struct run){.name = mem_strdup("run"), .is_held = true});
            random_profile(seed, 20, &vec_last(&dataset.subject.runs).profile);
        }
    }
    AUTO_OPTIONS struct options defaults;
    options_init(&defaults);
    AUTO_PARAMETERS struct parameters parameters;
    parameters_init(&parameters, &defaults);
    struct error err;
    struct str path, rest, pair, key, value;
    str_cut((struct str){(const char *)data, size}, '?', &path, &rest);
    while (rest.len && str_next_field(&rest, '&', &pair)) {
        const bool has_value = str_cut(pair, '=', &key, &value);
        if (!parameters_add(&parameters, key, has_value ? value : STR(""), &err))
            return 0;
    }
    const struct options *set = &parameters.options;
    CHECK(!set->output && !set->load.base.len && !set->load.diff_base.len && !set->tools &&
              !set->query.source_path && !set->query.trim_path,
          "a URL named a file");
    if (reaches_outside(path))
        return 0;
    AUTO_RESPONSE struct response response = {0};
    AUTO_FEED struct feed feed;
    CHECK(feed_init(&feed, &dataset, &defaults, &err), "the profile has no view");
    site_answer(&(struct site){.feed = &feed}, path, &parameters, &response);
    CHECK(response.status && response.type, "no answer");
    return 0;
}
