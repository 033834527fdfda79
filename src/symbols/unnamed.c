/* The line that tells the user which binaries are missing, how much that matters, and the cure. */
#include "profile/quantity.h"
#include "symbols/resolve.h"
#include "symbols/search.h"
#include "util/out.h"
#include "util/path.h"
#include "util/task.h"

enum { MAX_LISTED = 3 };

/* The samples that have an unnamed address of one binary as their leaf, and anywhere. */
struct share {
    const struct wanted_binary *binary;
    int64_t flat, cum;
    size_t last_sample;
};

/* Returns the total. `owners` gives each unnamed location's index in `shares`, `owning` in all. */
static int64_t measure(const struct profile *p, const uint32_t *owners, size_t owning,
                       struct share *shares)
{
    uint32_t column = profile_find_column(p, profile_string(p, p->default_column));
    if (!p->default_column || column == NO_INDEX)
        column = (uint32_t)p->columns.len - 1;
    int64_t total = 0;
    for (size_t i = 0; i < p->samples.len; i++) {
        const int64_t value = (int64_t)MIN(magnitude(sample_values(p, i)[column]), INT64_MAX);
        const struct sample *sample = &p->samples.items[i];
        total = add_clamped(total, value);
        size_t unseen = owning;
        for_each_frame (frame, p, sample) {
            if (owners[*frame] == NO_INDEX || shares[owners[*frame]].last_sample == i + 1)
                continue;
            struct share *share = &shares[owners[*frame]];
            share->last_sample = i + 1;
            share->cum = add_clamped(share->cum, value);
            if (frame == p->frames.items + sample->stack.first)
                share->flat = add_clamped(share->flat, value);
            if (!--unseen)
                break;
        }
    }
    return total;
}

static int compare_shares(const void *left, const void *right, void *context)
{
    (void)context;
    const struct share *a = left, *b = right;
    if (!a->cum != !b->cum)
        return a->cum ? -1 : 1;
    if (a->flat != b->flat)
        return COMPARE(b->flat, a->flat);
    return a->cum != b->cum ? COMPARE(b->cum, a->cum) : COMPARE(a->binary, b->binary);
}

static void out_share(struct out *out, const struct profile *p, const struct share *share,
                      int64_t total)
{
    const struct wanted_binary *binary = share->binary;
    const struct str path = profile_string(p, p->mappings.items[binary->mapping].file);
    const struct quantity flat = format_percent(share->flat, total);
    const struct quantity cum = format_percent(share->cum, total);
    const struct str name = path.len ? path_base(path) : STR("the program");
    out_printf(out, "%.*s (%s flat, %s cum", STR_ARG(name), str_trim(quantity_str(&flat)).ptr,
               str_trim(quantity_str(&cum)).ptr);
    if (binary->opened || binary->problem)
        out_printf(out, "; %s", binary->opened ? "no symbols for them" : binary->problem);
    out_char(out, ')');
}

bool report_unnamed(const struct profile *p, const struct wanted_binary *binaries, size_t count)
{
    if (!p->columns.len)
        return false;
    AUTO_FREE uint32_t *owners = new_index_map(p->locations.len);
    AUTO_VEC VEC(struct share) shares = {0};
    size_t owning = 0;
    for (uint32_t i = 0; i < count; i++) {
        vec_push(&shares, (struct share){&binaries[i]});
        /* The vDSO names only its entry points, and there is no cure for that. */
        if (str_is(profile_string(p, p->mappings.items[binaries[i].mapping].file), VDSO_NAME))
            continue;
        bool any = false;
        vec_for_each (index, &binaries[i].locations) {
            if (location_lacks_name(p, &p->locations.items[*index])) {
                owners[*index] = i;
                any = true;
            }
        }
        owning += any;
    }
    const int64_t total = owning ? measure(p, owners, owning, shares.items) : 0;
    vec_sort(&shares, compare_shares, NULL);
    while (shares.len && !vec_last(&shares).cum)
        shares.len--;
    if (!shares.len)
        return false;

    AUTO_OUT struct out line = {0};
    bool all_opened = true;
    for (size_t i = 0; i < MIN(shares.len, MAX_LISTED); i++) {
        out_puts(&line, i ? ", " : "");
        out_share(&line, p, &shares.items[i], total);
        all_opened &= shares.items[i].binary->opened;
    }
    if (shares.len > MAX_LISTED)
        out_printf(&line, " and %zu more", shares.len - MAX_LISTED);
    warning("unnamed addresses in %s; %s", out_contents(&line).ptr,
            all_opened ? "use unstripped binaries, install debug symbols or set DEBUGINFOD_URLS"
                       : "name the binary before the profile, or set PPROF_BINARY_PATH");
    return true;
}
