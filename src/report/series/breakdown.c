/* -breakdown: each row by the values of a label, or by input. */
#include "report/series/breakdown.h"

#include <math.h>

#include "util/task.h"

#define SOURCE_KEY "source"

unsigned breakdown_needs(const char *key, const struct options *options)
{
    (void)options;
    return strcmp(key, SOURCE_KEY) == 0 ? NEED_RUNS : NEED_SUM;
}

static void breakdown_deinit(struct breakdown *b)
{
    grid_reader_deinit(&b->reader);
    grid_deinit(&b->grid);
    free(b->outliers);
    vec_deinit(&b->odd_parts);
    vec_deinit(&b->groups);
    free(b->group_of);
    vec_deinit(&b->rows);
    free(b->values);
}

static bool fill_grid(struct breakdown *b, struct error *err)
{
    const struct dataset *data = b->report->data;
    const char *key = b->report->argument;
    if (strcmp(key, SOURCE_KEY) != 0)
        return grid_add_labels(&b->grid, "breakdown", &data->profile, str_of(key), err);
    if (data->base.runs.len)
        warning("a breakdown by source leaves the base out");
    return series_add_runs(&b->grid, b->report, &data->subject, err);
}

/* Of several parts: their sum or, under -mean, their mean, which weighs each by its count. */
struct joint {
    amount sum, count;
};

static void joint_add(struct joint *joint, amount value, const int64_t *count)
{
    joint->sum = amount_plus(joint->sum, count ? amount_times(value, amount_whole(*count)) : value);
    if (count)
        joint->count = amount_plus(joint->count, amount_whole(*count));
}

static amount joint_value(struct joint joint)
{
    return joint.count.near != 0 ? amount_over(joint.sum, joint.count) : joint.sum;
}

amount breakdown_read(struct breakdown *b, uint32_t row)
{
    const struct grid_reader *reader = &b->reader;
    struct joint all = {0}, rest = {0};
    grid_read(&b->reader, row);
    for (size_t part = 0; part < b->grid.parts.len; part++) {
        const amount value = series_value(b->report, reader->values[part]);
        const int64_t *count = reader->counts ? &reader->counts[part] : NULL;
        joint_add(&all, value, count);
        if (b->groups.items[b->group_of[part]].part == NO_INDEX)
            joint_add(&rest, value, count);
        else
            b->values[b->group_of[part]] = value;
    }
    if (b->groups.len && vec_last(&b->groups).part == NO_INDEX)
        b->values[b->groups.len - 1] = joint_value(rest);
    return joint_value(all);
}

struct str group_name(const struct breakdown *b, const struct group *group, struct quantity *buffer)
{
    if (group->part != NO_INDEX)
        return str_of(b->grid.parts.items[group->part].name);
    *buffer = quantity_printf("(%u others)", group->count);
    return quantity_str(buffer);
}

static int compare_groups(const void *left, const void *right, void *context)
{
    const struct breakdown *b = context;
    const struct group *first = left, *second = right;
    const struct grid_part *parts = b->grid.parts.items;
    int order = amount_compare(amount_abs(second->total), amount_abs(first->total));
    if (!order)
        order = compare_naturally(parts[first->part].name, parts[second->part].name);
    return order ? order : COMPARE(first->part, second->part);
}

static int compare_outliers(const void *left, const void *right, void *context)
{
    const struct outlier *outliers = context;
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const int order = COMPARE(fabs(outliers[b].share - outliers[b].usual_share),
                              fabs(outliers[a].share - outliers[a].usual_share));
    return order ? order : COMPARE(a, b);
}

/* Of all the groups, keeps `most` apart: the outliers, and then the largest. */
static void sum_the_rest(struct breakdown *b, size_t most)
{
    size_t odd_left = MIN(b->odd_parts.len, most), plain_left = most - odd_left, kept = 0;
    vec_for_each (group, &b->groups) {
        size_t *left = b->outliers[group->part].row == NO_INDEX ? &plain_left : &odd_left;
        b->group_of[group->part] = (uint32_t)(*left ? kept : most);
        if (*left) {
            b->groups.items[kept++] = *group;
            --*left;
        }
    }
    b->groups.items[most] = (struct group){NO_INDEX, (uint32_t)(b->groups.len - most)};
    b->groups.len = most + 1;
}

static void choose_groups(struct breakdown *b)
{
    const struct options *o = b->report->options;
    const size_t count = b->grid.parts.len;
    grid_read(&b->reader, TOTAL_ROW);
    for (uint32_t part = 0; part < count; part++) {
        vec_push(&b->groups, (struct group){part, 1, b->reader.values[part]});
        if (b->outliers[part].row != NO_INDEX)
            vec_push(&b->odd_parts, part);
    }
    vec_sort(&b->groups, compare_groups, b);
    vec_sort(&b->odd_parts, compare_outliers, b->outliers);
    b->group_of = mem_alloc(count, sizeof *b->group_of);
    for (uint32_t i = 0; i < count; i++)
        b->group_of[b->groups.items[i].part] = i;
    const size_t most = o->groups >= 0 ? (size_t)o->groups
                        : 1U << o->format & FOR_PROGRAMS
                            ? 0
                            : breakdown_columns_that_fit(b->report) - 1;
    /* A sum of one group would take the column that the group itself could have. */
    if (most && most + 1 < count)
        sum_the_rest(b, most);
    b->values = mem_alloc(b->groups.len, sizeof *b->values);
    b->total = breakdown_read(b, TOTAL_ROW);
    for (size_t i = 0; i < b->groups.len; i++)
        b->groups.items[i].total = b->values[i];
}

/* The rows that make outliers stay, however little they are of the whole. */
static void choose_rows(struct breakdown *b)
{
    const struct grid *grid = &b->grid;
    const size_t limit = series_row_limit(b->report->options);
    AUTO_FREE bool *explains = mem_zeroed(grid->rows.len, sizeof *explains);
    vec_for_each (group, &b->groups)
        if (group->part != NO_INDEX && b->outliers[group->part].row != NO_INDEX)
            explains[b->outliers[group->part].row] = true;
    double whole = 0;
    vec_for_each (part, &grid->parts)
        whole += fabs((double)part->totals.total.sum);
    AUTO_VEC score_vec scores = {0};
    AUTO_VEC index_vec ranked = {0};
    for (uint32_t row = 0; row < grid->rows.len; row++) {
        const double size = grid->rows.items[row].size;
        b->omitted += size > 0;
        if (size > 0 && (explains[row] || size >= series_row_fraction(b->report->options) * whole))
            vec_push(&scores, (struct scored_row){(uint64_t)fmin(size, 0x1p63), row});
    }
    ranking_sort_scores(&(struct ranking){&b->grid.set.nodes}, &scores, 0, &ranked);
    for (size_t i = 0; i < ranked.len; i++)
        if (!limit || i < limit || explains[ranked.items[i]])
            vec_push(&b->rows, ranked.items[i]);
    b->omitted -= b->rows.len;
}

static void write_group_json(struct breakdown *b, const struct group *group, struct json *json)
{
    const struct outlier *outlier = group->part == NO_INDEX ? NULL : &b->outliers[group->part];
    struct quantity buffer;
    json_open(json, NULL, '{');
    json_string(json, "name", group_name(b, group, &buffer));
    json_number(json, "total", group->total);
    json_int(json, "count", group->count);
    if (outlier && outlier->row != NO_INDEX) {
        json_open(json, "outlier", '{');
        data_node(json, &b->grid.set.nodes, outlier->row);
        json_double(json, "percent", 100 * outlier->share);
        json_double(json, "usual_percent", 100 * outlier->usual_share);
        json_close(json, '}');
    } else {
        json_null(json, "outlier");
    }
    json_close(json, '}');
}

static void write_json(struct breakdown *b)
{
    struct json json = data_begin(b->report->out, "breakdown", &b->grid.set.view);
    json_string(&json, "key", str_of(b->report->argument));
    json_string(&json, "measure", b->grid.measure == MEASURE_CUM ? STR("cum") : STR("flat"));
    json_number(&json, "total", b->total);
    json_open(&json, "groups", '[');
    vec_for_each (group, &b->groups)
        write_group_json(b, group, &json);
    json_close(&json, ']');
    json_int(&json, "omitted", (int64_t)b->omitted);
    json_open(&json, "rows", '[');
    vec_for_each (row, &b->rows) {
        json_open(&json, NULL, '{');
        data_node(&json, &b->grid.set.nodes, *row);
        json_number(&json, "total", breakdown_read(b, *row));
        json_open(&json, "values", '[');
        for (size_t i = 0; i < b->groups.len; i++)
            json_number(&json, NULL, b->values[i]);
        json_close(&json, ']');
        json_close(&json, '}');
    }
    json_close(&json, ']');
    data_end(&json, b->report->data);
}

/* A line for each row and group, since the groups are not known to whoever reads the header. */
static void write_csv(struct breakdown *b)
{
    enum { NAME, GROUP, VALUE, GROUP_TOTAL, UNIT, OUTLIER, COLUMNS };
    static const struct sheet_column columns[COLUMNS] = {
        {"name", NULL, COLUMN_NAME, IN_CSV},    {"group", NULL, COLUMN_NAME, IN_CSV},
        {"value", NULL, COLUMN_AMOUNT, IN_CSV}, {"group_total", NULL, COLUMN_AMOUNT, IN_CSV},
        {"unit", NULL, COLUMN_WORD, IN_CSV},    {"outlier", NULL, COLUMN_FLAG, IN_CSV},
    };
    const struct view *view = &b->grid.set.view;
    struct sheet sheet = {FORMAT_CSV, columns, COLUMNS, .out = b->report->out};
    struct cell cells[COLUMNS] = {[UNIT].text = view_string(view, view_column(view)->unit)};
    struct quantity buffer;
    sheet_begin(&sheet, "rows");
    vec_for_each (row, &b->rows) {
        breakdown_read(b, *row);
        cells[NAME].text = nodes_label(&b->grid.set.nodes, *row);
        vec_for_each (group, &b->groups) {
            cells[GROUP].text = group_name(b, group, &buffer);
            cells[VALUE].number = b->values[group - b->groups.items];
            cells[GROUP_TOTAL].number = group->total;
            cells[OUTLIER].stored = group->part != NO_INDEX && b->outliers[group->part].row == *row;
            if (cells[VALUE].number.near != 0 || cells[OUTLIER].stored)
                sheet_row(&sheet, STYLE_PLAIN, cells);
        }
    }
    sheet_end(&sheet);
}

bool write_breakdown(struct report *report, struct error *err)
{
    CLEANUP(breakdown_deinit) struct breakdown b = {report};
    series_init(&b.grid, report, &report->options->query, false);
    if (!fill_grid(&b, err) || !series_settle(report, &b.grid, err))
        return false;
    grid_reader_init(&b.reader, &b.grid);
    b.outliers = outliers_find(&b.grid);
    choose_groups(&b);
    choose_rows(&b);
    if (report->options->format == FORMAT_JSON)
        write_json(&b);
    else if (report->options->format == FORMAT_CSV)
        write_csv(&b);
    else
        breakdown_write_table(&b);
    return true;
}
