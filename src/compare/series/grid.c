#include "compare/series/grid.h"

#include <ctype.h>
#include <math.h>

#include "profile/merge.h"
#include "profile/stretch.h"
#include "util/groups.h"

void grid_init(struct grid *grid, const struct query *query, enum measure measure,
               bool across_builds)
{
    *grid = (struct grid){.measure = measure};
    row_set_init(&grid->set, query, across_builds);
}

static void forget_parts(struct grid *grid)
{
    vec_for_each (part, &grid->parts)
        free(part->name);
    vec_for_each (row, &grid->rows)
        vec_deinit(&row->cells);
    vec_deinit(&grid->parts);
    vec_deinit(&grid->rows);
    grid->size = grid->filled_rows = 0;
}

void grid_deinit(struct grid *grid)
{
    forget_parts(grid);
    row_set_deinit(&grid->set);
}

void grid_restart(struct grid *grid)
{
    forget_parts(grid);
    row_set_restart(&grid->set);
}

static void add_cell(struct grid *grid, const struct tally *tally, const struct tally_cell *cell)
{
    const int64_t sum = cell->sums[grid->measure];
    const size_t at = (size_t)(cell - tally->cells.items) * MEASURES + grid->measure;
    if (!sum && !(tally->counts.len && tally->counts.items[at]))
        return;
    struct grid_row *row = &grid->rows.items[cell->row];
    grid->filled_rows += !row->cells.len;
    put_number(&row->cells, (int64_t)grid->parts.len - 1 - row->last_part);
    put_number(&row->cells, sum / vec_last(&grid->parts).step);
    if (tally->counts.len)
        put_number(&row->cells, tally->counts.items[at]);
    row->last_part = (uint32_t)grid->parts.len - 1;
    row->size += fabs((double)sum);
    grid->size += fabs((double)sum);
    if (cell->variances[grid->measure] > 0)
        row->samples += (double)sum * (double)sum / cell->variances[grid->measure];
}

/* Takes over the part's name and the tally. */
static void add_part(struct grid *grid, struct grid_part part, struct tally *tally)
{
    vec_for_each (cell, &tally->cells)
        if (part.step != 1)
            part.step = common_divisor((int64_t)magnitude(cell->sums[grid->measure]), part.step);
    part.step = MAX(part.step, 1);
    vec_push(&grid->parts, part);
    while (grid->rows.len < row_count(&grid->set))
        vec_push(&grid->rows, (struct grid_row){0});
    vec_for_each (cell, &tally->cells)
        add_cell(grid, tally, cell);
    tally_deinit(tally);
    vec_last(&grid->parts).totals = *tally;
}

static bool open_run(struct grid *grid, struct matched_run *run, const char *name,
                     const struct profile *profile, struct error *err)
{
    const bool ok = matched_run_init(run, &grid->set, name, profile, err);
    grid->has_negatives |= run->view.has_negatives;
    return ok;
}

bool grid_add_run(struct grid *grid, const char *name, const struct profile *profile,
                  struct error *err)
{
    AUTO_MATCHED_RUN struct matched_run run;
    if (!open_run(grid, &run, name, profile, err))
        return false;
    const struct profile *p = &run.view.profile;
    struct tally tally;
    tally_init(&tally, &run);
    add_part(grid, (struct grid_part){mem_strdup(name), p->time_nanos, p->duration_nanos}, &tally);
    return true;
}

struct slicer {
    const struct view *view;
    struct recording whole;
    uint32_t count;
    index_vec open;      /* the events that have begun and not ended */
    struct weight *sums; /* by sample, for the slice at hand: many events share a sample */
    index_vec touched;
};

static int64_t slice_start(const struct slicer *s, uint32_t slice)
{
    const __int128_t length = (__int128_t)s->whole.end - s->whole.start;
    return s->whole.start + (int64_t)((length * slice + s->count - 1) / s->count);
}

static uint32_t slice_at(const struct slicer *s, int64_t time)
{
    if (time >= s->whole.end || time <= s->whole.start)
        return time <= s->whole.start ? 0 : s->count - 1;
    return (uint32_t)((__int128_t)(time - s->whole.start) * s->count /
                      (s->whole.end - s->whole.start));
}

static void tally_slice(struct slicer *s, uint32_t slice, struct tallier *tallier)
{
    const struct profile *p = &s->view->profile;
    const struct stretch stretch = {slice ? slice_start(s, slice) : ALL_TIME.from,
                                    slice + 1 < s->count ? slice_start(s, slice + 1) : ALL_TIME.to};
    size_t still_open = 0;
    vec_for_each (index, &s->open) {
        const struct event *event = &p->events.items[*index];
        const int64_t *values = event_values(p, *index);
        struct weight *sum = &s->sums[event->sample];
        if (!sum->sum && !sum->count)
            vec_push(&s->touched, event->sample);
        weight_add_clamped(
            sum, (struct weight){event_share(event, values[s->view->column], stretch),
                                 s->view->query->mean
                                     ? event_share(event, values[s->view->counts], stretch)
                                     : 0});
        if (add_clamped(event->start, event->length) >= stretch.to)
            s->open.items[still_open++] = *index;
    }
    s->open.len = still_open;
    vec_for_each (sample, &s->touched) {
        tallier_add(tallier, *sample, s->sums[*sample]);
        s->sums[*sample] = (struct weight){0};
    }
    s->touched.len = 0;
}

bool grid_add_slices(struct grid *grid, const char *name, const struct profile *profile,
                     uint32_t count, struct error *err)
{
    AUTO_MATCHED_RUN struct matched_run run;
    if (!open_run(grid, &run, name, profile, err))
        return false;
    const struct profile *p = &run.view.profile;
    AUTO_FREE struct weight *sums = mem_zeroed(p->samples.len, sizeof *sums);
    struct slicer s = {&run.view, p->recordings.items[0], count, .sums = sums};
    AUTO_FREE uint32_t *firsts = mem_alloc(p->events.len, sizeof *firsts), *order, *starts;
    for (size_t i = 0; i < p->events.len; i++)
        firsts[i] = slice_at(&s, p->events.items[i].start);
    group_by_key(firsts, p->events.len, sizeof *firsts, 0, count, &order, &starts);

    const struct notation nanos = notation_of(STR("ns"), STR(""));
    AUTO_TALLIER struct tallier tallier;
    tallier_init(&tallier, &run);
    for (uint32_t slice = 0; slice < count; slice++) {
        vec_append(&s.open, order + starts[slice], starts[slice + 1] - starts[slice]);
        tally_slice(&s, slice, &tallier);
        struct tally tally;
        tallier_finish(&tallier, &tally);
        const int64_t start = slice_start(&s, slice);
        const struct grid_part part = {mem_strdup(format_value(&nanos, start).text), start,
                                       slice_start(&s, slice + 1) - start};
        add_part(grid, part, &tally);
    }
    vec_deinit(&s.open);
    vec_deinit(&s.touched);
    grid->is_sliced = true;
    return true;
}

static bool no_such_key(const struct profile *p, struct str key, struct error *err)
{
    enum { MOST_KEYS = 12 };
    CLEANUP(key_set_deinit) struct key_set keys = {0};
    AUTO_OUT struct out known = {0};
    vec_for_each (label, &p->labels) {
        const size_t count = keys.keys.len;
        if (count < MOST_KEYS && key_set_add(&keys, label->key) == count)
            out_printf(&known, ", %.*s", STR_ARG(profile_string(p, label->key)));
    }
    return fail(err, "no sample has the label '%.*s'; the keys are: source%s", STR_ARG(key),
                out_contents(&known).ptr);
}

bool grid_add_labels(struct grid *grid, const char *name, const struct profile *profile,
                     struct str key, struct error *err)
{
    AUTO_MATCHED_RUN struct matched_run run;
    if (!open_run(grid, &run, name, profile, err))
        return false;
    const struct profile *p = &run.view.profile;
    CLEANUP(pool_deinit) struct pool values;
    pool_init(&values);
    AUTO_OUT struct out text = {0};
    AUTO_FREE string_id *by_set = mem_alloc(p->label_sets.len, sizeof *by_set);
    for (uint32_t set = 0; set < p->label_sets.len; set++) {
        label_set_value(&run.view, set, key, &text);
        by_set[set] = pool_intern(&values, out_contents(&text));
    }
    if (pool_size(&values) == 1)
        return no_such_key(p, key, err);
    AUTO_FREE uint32_t *by_sample = mem_alloc(p->samples.len, sizeof *by_sample), *order, *starts;
    for (size_t i = 0; i < p->samples.len; i++)
        by_sample[i] = by_set[p->samples.items[i].labels];
    group_by_key(by_sample, p->samples.len, sizeof *by_sample, 0, pool_size(&values), &order,
                 &starts);

    AUTO_TALLIER struct tallier tallier;
    tallier_init(&tallier, &run);
    for (string_id value = 0; value < pool_size(&values); value++) {
        for (uint32_t i = starts[value]; i < starts[value + 1]; i++)
            tallier_add(&tallier, order[i], sample_weight(&run.view, order[i]));
        AUTO_TALLY struct tally tally;
        tallier_finish(&tallier, &tally);
        const struct str shown = value ? pool_get(&values, value) : STR("(none)");
        if (tally.cells.len || tally.total.sum)
            add_part(grid, (struct grid_part){str_dup(shown), .is_leftover = !value}, &tally);
    }
    return true;
}

void grid_reader_init(struct grid_reader *reader, const struct grid *grid)
{
    const size_t count = grid->parts.len;
    *reader = (struct grid_reader){
        grid, mem_alloc(count, sizeof(amount)), mem_alloc(count, sizeof(amount)),
        grid->set.view.query->mean ? mem_alloc(count, sizeof(int64_t)) : NULL};
    for (size_t i = 0; i < count; i++)
        reader->scales[i] = tally_scale(&grid->parts.items[i].totals, &grid->set);
}

void grid_reader_deinit(struct grid_reader *reader)
{
    free(reader->scales);
    free(reader->values);
    free(reader->counts);
}

/* Sets one value of the row at hand, and returns its magnitude. */
static double set_value(struct grid_reader *reader, size_t part, struct weight weight)
{
    if (reader->counts)
        reader->counts[part] = weight.count;
    reader->values[part] =
        tally_value(&reader->grid->parts.items[part].totals, weight, reader->scales[part]);
    return fabs(reader->values[part].near);
}

void grid_read(struct grid_reader *reader, uint32_t index)
{
    const struct grid *grid = reader->grid;
    double size = 0, samples = 0;
    if (index == TOTAL_ROW) {
        for (size_t part = 0; part < grid->parts.len; part++) {
            const struct tally *totals = &grid->parts.items[part].totals;
            size += set_value(reader, part, totals->total);
            if (totals->total_variance > 0)
                samples += pow((double)totals->total.sum, 2) / totals->total_variance;
        }
    } else {
        const struct grid_row *row = &grid->rows.items[index];
        memset(reader->values, 0, grid->parts.len * sizeof *reader->values);
        if (reader->counts)
            memset(reader->counts, 0, grid->parts.len * sizeof *reader->counts);
        const uint8_t *next = row->cells.items;
        for (size_t part = 0; (size_t)(next - row->cells.items) < row->cells.len;) {
            part += (size_t)take_number(&next);
            struct weight weight = {take_number(&next) * grid->parts.items[part].step};
            weight.count = reader->counts ? take_number(&next) : 0;
            size += set_value(reader, part, weight);
        }
        samples = row->samples;
    }
    reader->grain = samples > 0 ? size / samples : 0;
}

double grid_risk(const struct grid *grid, uint32_t row)
{
    if (row == TOTAL_ROW || grid->size == 0)
        return FALSE_ALARM_RATE / 4;
    return FALSE_ALARM_RATE * (1.0 / grid->filled_rows + grid->rows.items[row].size / grid->size) /
           2;
}

void grid_large_rows(const struct grid *grid, index_vec *rows)
{
    enum { MOST_ROWS = 200 };
    for (uint32_t row = 0; row < grid->rows.len; row++)
        if (grid->rows.items[row].size * MOST_ROWS > grid->size)
            vec_push(rows, row);
}

static int compare_doubles(const void *a, const void *b, void *unused)
{
    (void)unused;
    return COMPARE(*(const double *)a, *(const double *)b);
}

double median_of(double *numbers, size_t count)
{
    if (!count)
        return 0;
    sort_stable(numbers, count, sizeof *numbers, compare_doubles, NULL);
    return numbers[(count - 1) / 2];
}

int compare_naturally(const char *left, const char *right)
{
    const char *a = left, *b = right;
    while (*a && *b) {
        if (!isdigit((unsigned char)*a) || !isdigit((unsigned char)*b)) {
            if (*a != *b)
                break;
            a++, b++;
            continue;
        }
        a += strspn(a, "0"), b += strspn(b, "0");
        const size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
        const int order =
            a_digits == b_digits ? memcmp(a, b, a_digits) : COMPARE(a_digits, b_digits);
        if (order)
            return order;
        a += a_digits, b += b_digits;
    }
    return *a == *b ? strcmp(left, right) : COMPARE((unsigned char)*a, (unsigned char)*b);
}
