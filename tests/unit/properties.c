/* What must hold for every profile. */
#include "profile/merge.h"
#include "profile/write.h"
#include "query/nodes.h"
#include "random_profile.h"

static void merge(struct profile *result, const struct profile *a, const struct profile *b,
                  enum merge_role role)
{
    AUTO_MERGER struct merger merger;
    merger_init(&merger);
    struct error err;
    CHECK(merger_add(&merger, a, "a", MERGE_ADD, &err) && merger_add(&merger, b, "b", role, &err) &&
              merger_finish(&merger, result, &err),
          "%s", err.message);
}

static void writing_then_reading_changes_nothing(uint64_t seed, size_t samples)
{
    AUTO_PROFILE struct profile original, copy = {0};
    random_profile(seed, samples, &original);
    profile_renumber_locations(&original);
    AUTO_OUT struct out file = {0};
    struct error err;
    CHECK(profile_write(&original, 1, &file, &err) &&
              input_read(source_from_memory(out_contents(&file)),
                         (struct input_options){.large = seed % 2}, &copy, &err),
          "%s", err.message);
    CHECK(same_report(&original, &copy, "raw"), "seed %d", (int)seed);
}

static void merging_is_associative(uint64_t seed)
{
    AUTO_PROFILE struct profile a, b, c, ab, bc, ab_c, a_bc;
    random_profile(seed * 3, 200, &a);
    random_profile(seed * 3 + 1, 200, &b);
    random_profile(seed * 3 + 2, 200, &c);
    merge(&ab, &a, &b, MERGE_ADD);
    merge(&bc, &b, &c, MERGE_ADD);
    merge(&ab_c, &ab, &c, MERGE_ADD);
    merge(&a_bc, &a, &bc, MERGE_ADD);
    CHECK(same_report(&ab_c, &a_bc, "raw"), "seed %d", (int)seed);
}

static void a_profile_minus_itself_is_empty(uint64_t seed)
{
    AUTO_PROFILE struct profile a, difference;
    random_profile(seed, 200, &a);
    merge(&difference, &a, &a, MERGE_SUBTRACT);
    AUTO_FREE char *raw = report_text(&difference, "raw");
    CHECK(difference.samples.len == 0 && strstr(raw, "\nLocations\nMappings\n"), "seed %d",
          (int)seed);
}

static int64_t sum_of_flats(const struct profile *profile, const struct query *query)
{
    AUTO_VIEW struct view view;
    struct error err;
    CHECK(view_init(&view, profile, query, &err), "%s", err.message);
    AUTO_NODES struct nodes nodes;
    nodes_init(&nodes, &view, (struct node_shape){.granularity = query->granularity});
    AUTO_FREE struct cost *costs = stack_costs(&view, &nodes.map, nodes.list.len);
    int64_t sum = 0;
    for (size_t i = 0; i < nodes.list.len; i++) {
        CHECK(costs[i].flat.sum <= costs[i].cum.sum && costs[i].cum.sum <= view.total, "node %zu",
              i);
        sum += costs[i].flat.sum;
    }
    return sum;
}

static void flats_sum_to_the_total_and_filters_partition_it(uint64_t seed)
{
    AUTO_PROFILE struct profile profile;
    random_profile(seed, 200, &profile);
    int64_t total = 0;
    for (size_t i = 0; i < profile.samples.len; i++)
        total += sample_values(&profile, i)[1];
    for (enum granularity by = BY_DEFAULT; by <= BY_PACKAGES; by++)
        CHECK(sum_of_flats(&profile, &(struct query){.granularity = by, .noinlines = seed % 2}) ==
                  total,
              "seed %d, granularity %d", (int)seed, by);
    AUTO_FREE char *text = mem_printf("^f%d", (int)seed % 6);
    const string_list pattern = {&text, 1, 0};
    const int64_t focused = sum_of_flats(&profile, &(struct query){.focus = pattern});
    const int64_t rest = sum_of_flats(&profile, &(struct query){.ignore = pattern});
    CHECK(focused && rest && focused + rest == total, "seed %d", (int)seed);
}

static void one_thread_and_many_print_the_same(void)
{
    AUTO_PROFILE struct profile profile;
    random_profile(1, 40000, &profile);
    static const char *const reports[] = {"top",       "tree", "peek",   "dot",
                                          "callgrind", "tags", "folded", "flamegraph"};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        setenv("CPROF_THREADS", "1", 1);
        AUTO_FREE char *one = report_text(&profile, reports[i]);
        setenv("CPROF_THREADS", "5", 1);
        AUTO_FREE char *many = report_text(&profile, reports[i]);
        CHECK(strcmp(one, many) == 0, "%s", reports[i]);
    }
}

int main(void)
{
    for (uint64_t seed = 1; seed <= 30; seed++) {
        writing_then_reading_changes_nothing(seed, seed == 1 ? 30000 : 200);
        merging_is_associative(seed);
        a_profile_minus_itself_is_empty(seed);
        flats_sum_to_the_total_and_filters_partition_it(seed);
    }
    one_thread_and_many_print_the_same();
    return 0;
}
