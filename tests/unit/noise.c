/* The distributions against known values, and the whole gate against simulated programs. */
#include <math.h>

#include "check.h"
#include "compare/gate.h"
#include "profile/builder.h"

enum { FUNCTIONS = 200, SAMPLES = 3000, TRIALS = 400, MAX_RUNS = 10 };
enum { TICK_NANOS = 10000000, HEAP_PERIOD = 512 << 10 };

#define CULPRIT_SHARE 0.05

static void check_close(double got, double wanted)
{
    CHECK(fabs(got / wanted - 1) < 1e-6, "%.10g, not %.10g", got, wanted);
}

static void test_distributions(void)
{
    /* Student's distribution has closed forms for 1 and 2 degrees, and tends to the normal. */
    for (int step = 0; step < 10; step++) {
        const double t = ldexp(0.25, step);
        check_close(student_tail(t, 1), 0.5 - atan(t) / M_PI);
        check_close(student_tail(t, 2), 0.5 - t / (2 * sqrt(2 + t * t)));
    }
    check_close(student_tail(1, 1e7), erfc(1 / M_SQRT2) / 2);
    enum { TOSSES = 60 };
    const double chance = 0.3;
    double term = pow(chance, TOSSES), tail = 0;
    for (int hits = TOSSES; hits >= 0; hits--) {
        tail += term;
        check_close(binomial_tail(hits, TOSSES - hits, chance), tail);
        term *= hits / (TOSSES - hits + 1.0) * (1 - chance) / chance;
    }
}

static double random_normal(uint64_t *seed)
{
    const double radius = sqrt(-2 * log(1 - random_unit(seed)));
    return radius * cos(2 * M_PI * random_unit(seed));
}

static int64_t random_poisson(uint64_t *seed, double mean)
{
    const double piece = MIN(mean, 500); /* so that exp() does not underflow */
    const double floor = exp(-piece);
    int64_t count = mean > piece ? random_poisson(seed, mean - piece) : 0;
    double product = random_unit(seed);
    for (; product > floor; count++)
        product *= random_unit(seed);
    return count;
}

struct scenario {
    const char *name;
    unsigned runs[SIDES];
    double wander, jitter; /* the deviation of the speed of a whole run, and of each function */
    bool uniform, heap, normalize;
    double most_false, least_found;
    double gain; /* by which the five largest functions got faster */
};

/* Function 0 is the culprit. The others are equal, or follow Zipf's law as real programs do. */
static double share_of(const struct scenario *s, unsigned function)
{
    const double harmonic = log(FUNCTIONS - 0.5) + 0.5772;
    return !function ? CULPRIT_SHARE
                     : (1 - CULPRIT_SHARE) / (s->uniform ? FUNCTIONS - 1 : function * harmonic);
}

static void add_function(struct builder *b, unsigned function, const int64_t *values)
{
    char name[16];
    snprintf(name, sizeof name, "f%u", function);
    const struct function named = {.name = builder_string(b, str_of(name))};
    const struct line line = {.function = builder_function(b, named)};
    const uint32_t location = builder_location(b, (struct location){.mapping = NO_INDEX}, &line, 1);
    builder_append_sample(b, &location, 1, 0, values);
}

static void simulate_run(const struct scenario *s, double slowdown, double gain, uint64_t *seed,
                         struct profile *profile)
{
    AUTO_BUILDER struct builder b;
    builder_init(&b);
    builder_column(&b, s->heap ? STR("alloc_objects") : STR("samples"), STR("count"));
    const struct str type = s->heap ? STR("alloc_space") : STR("cpu"),
                     unit = s->heap ? STR("bytes") : STR("nanoseconds");
    builder_column(&b, type, unit);
    builder_period(&b, type, unit, s->heap ? HEAP_PERIOD : TICK_NANOS);
    const double speed = 1 + s->wander * random_normal(seed);
    for (unsigned f = 0; f < FUNCTIONS; f++) {
        const double factor = speed * (1 + s->jitter * random_normal(seed)) *
                              (!f       ? slowdown
                               : f <= 5 ? 1 - gain
                                        : 1);
        const int64_t count = random_poisson(seed, SAMPLES * share_of(s, f) * factor);
        const double size = 16 << f % 12, objects = (double)count / -expm1(-size / HEAP_PERIOD);
        const int64_t ticks[] = {count, count * TICK_NANOS},
                      heap[] = {(int64_t)objects, (int64_t)(objects * size)};
        if (count)
            add_function(&b, f, s->heap ? heap : ticks);
    }
    struct error err;
    CHECK(builder_finish(&b, profile, &err), "%s", err.message);
}

struct trial {
    const struct scenario *scenario;
    struct profile profiles[SIDES][MAX_RUNS];
};

static bool supply_runs(void *context, int side, run_taker *take, void *taker, struct error *err)
{
    const struct trial *trial = context;
    for (unsigned run = 0; run < trial->scenario->runs[side]; run++) {
        AUTO_PROFILE struct profile profile;
        profile_init_view(&profile, &trial->profiles[side][run]);
        if (!take(taker, "run", &profile, err))
            return false;
    }
    return true;
}

/* Whether flat>10% trips: by any row for equal programs, and otherwise by the culprit. */
static bool trips(const struct scenario *s, double slowdown, uint64_t *seed)
{
    struct trial trial = {s};
    for (int side = 0; side < SIDES; side++)
        for (unsigned run = 0; run < s->runs[side]; run++)
            simulate_run(s, side == NEW ? slowdown : 1, side == NEW ? s->gain : 0, seed,
                         &trial.profiles[side][run]);
    const struct query query = {.sample_index = s->heap ? (char[]){"alloc_objects"} : NULL};
    const struct compare_params params = {&query, s->normalize, false, 1, s->heap ? 0 : 0.005};
    struct comparison comparison;
    struct gate gate;
    const string_list rules = {(char *[]){(char[]){"flat>10%"}}, 1};
    struct error err;
    CHECK(comparison_init(&comparison, (struct run_supply){supply_runs, &trial}, params, &err) &&
              gate_init(&gate, &comparison, &rules, MEASURE_FLAT, &err),
          "%s", err.message);
    bool tripped = false;
    vec_for_each (row, &gate.outcomes.items->tripped)
        tripped |= slowdown == 1 || str_is(compared_label(&comparison, *row), "f0");
    gate_deinit(&gate);
    comparison_deinit(&comparison);
    for (int side = 0; side < SIDES; side++)
        for (unsigned run = 0; run < s->runs[side]; run++)
            profile_deinit(&trial.profiles[side][run]);
    return tripped;
}

static double trip_rate(const struct scenario *s, double slowdown)
{
    uint64_t seed = 2024;
    unsigned count = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++)
        count += trips(s, slowdown, &seed);
    return (double)count / TRIALS;
}

static const struct scenario scenarios[] = {
    {"1 run a side", {1, 1}, .most_false = 0.05, .least_found = 0.95},
    {"1 run, equal functions", {1, 1}, .uniform = true, .most_false = 0.05, .least_found = 0.95},
    {"1 run, heap objects", {1, 1}, .heap = true, .most_false = 0.05, .least_found = 0.95},
    {"1 run, wandering, normalized", {1, 1}, 0.1, .normalize = true, 0.05, 0.95},
    {"1 run, wandering", {1, 1}, 0.1, .most_false = 0.05, .least_found = 0.95},
    {"2 runs", {2, 2}, .most_false = 0.05, .least_found = 0.8},
    {"2 runs, wandering", {2, 2}, 0.1, .most_false = 0.05, .least_found = 0.2},
    {"3 runs, wandering", {3, 3}, 0.1, .most_false = 0.05, .least_found = 0.3},
    {"5 runs, wandering", {5, 5}, 0.1, .most_false = 0.05, .least_found = 0.85},
    {"5 runs, a busy machine", {5, 5}, 0.25, 0.05, .most_false = 0.05, .least_found = 0.85},
    {"5 runs, wandering, equal functions", {5, 5}, 0.1, .uniform = true, .most_false = 0.05, 0.85},
    {"5 runs, each function wandering", {5, 5}, .jitter = 0.1, .most_false = 0.05, 0.85},
    {"5 runs, beside a gain", {5, 5}, .most_false = 0.05, 0.85, .gain = 0.8},
    {"5 runs, wandering, beside a gain", {5, 5}, 0.1, .most_false = 0.05, 0.85, .gain = 0.4},
    {"10 old runs and 1 new, wandering", {10, 1}, 0.1, .most_false = 0.05, .least_found = 0.85},
};

int main(void)
{
    test_distributions();
    for (const struct scenario *s = scenarios; s < scenarios + COUNT_OF(scenarios); s++) {
        const double false_alarms = trip_rate(s, 1), found = trip_rate(s, 2);
        printf("%-36s %5.1f%% false alarms, %5.1f%% of doublings found\n", s->name,
               100 * false_alarms, 100 * found);
        CHECK(false_alarms <= s->most_false && found >= s->least_found, "%s", s->name);
    }
    return 0;
}
