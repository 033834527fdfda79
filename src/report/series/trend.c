/* -trend: each row over a series of profiles, or over the slices of one recording. */
#include "compare/series/trend.h"

#include <math.h>

#include "profile/stretch.h"
#include "report/series/series.h"
#include "util/task.h"

enum { MAX_SLICES = 1000, SPARKLINE_WIDTH = 24 };
enum { NAME, FIRST, LAST, RATE, SPARKLINE, VERDICT, UNIT, FIXED_COLUMNS };

static const char *const verdict_words[] = {
    [TREND_GROWS] = "grows",   [TREND_ROSE] = "rose",     [TREND_SHRINKS] = "shrinks",
    [TREND_FELL] = "fell",     [TREND_VARIES] = "varies", [TREND_STEADY] = "steady",
    [TREND_UNSURE] = "unsure",
};

static const char *const basis_words[] = {
    [BASIS_VALUE] = "value", [BASIS_PER_SECOND] = "per_second", [BASIS_INCREASE] = "increase"};

/* What people see a rate per. */
struct pace {
    const char *title;
    double seconds;
};

struct trend_report {
    struct report *report;
    struct query query;
    struct grid grid;
    struct trend trend;
    struct pace pace;
    size_t omitted, growing, suspects;
    struct out sparkline;
};

static void trend_report_deinit(struct trend_report *t)
{
    trend_deinit(&t->trend);
    grid_deinit(&t->grid);
    out_deinit(&t->sparkline);
}

static bool add_slices(void *context, const struct run *run, struct profile *profile,
                       struct error *err)
{
    struct trend_report *t = context;
    const int64_t slices = t->report->options->slices;
    if (slices < 1 || slices > MAX_SLICES)
        return fail(err, "slices must be from 1 to %d", MAX_SLICES);
    if (!profile->recordings.len)
        return fail(err,
                    "a trend needs several profiles, -watch, or a recording with a time for "
                    "each sample; %s is one profile without times",
                    run->name);
    t->query.keeps_times = true;
    return grid_add_slices(&t->grid, run->name, profile, (uint32_t)slices, err);
}

static bool fill_grid(struct trend_report *t, struct error *err)
{
    const struct dataset *data = t->report->data;
    if (data->rounds.runs.len)
        return series_add_runs(&t->grid, t->report, &data->rounds, err);
    if (data->base.runs.len)
        warning("a trend leaves the base out");
    return data->subject.runs.len == 1 ? side_visit(data, &data->subject, add_slices, t, err)
                                       : series_add_runs(&t->grid, t->report, &data->subject, err);
}

enum rank { RANK_GROWS, RANK_SUSPECT, RANK_ROSE, RANK_OTHER };

static enum rank rank_of(const struct trend *trend, const struct trend_row *row)
{
    if (row->verdict == TREND_UNSURE)
        return row->rise > 0 && !trend_is_too_short(trend) ? RANK_SUSPECT : RANK_OTHER;
    return row->verdict == TREND_GROWS  ? RANK_GROWS
           : row->verdict == TREND_ROSE ? RANK_ROSE
                                        : RANK_OTHER;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    struct trend_report *t = context;
    const struct trend_row *a = left, *b = right;
    const enum rank rank = rank_of(&t->trend, a);
    int order = COMPARE(rank, rank_of(&t->trend, b));
    if (!order)
        order = rank < RANK_OTHER ? COMPARE(b->rise, a->rise) : COMPARE(b->peak, a->peak);
    return order ? order : nodes_compare(&t->grid.set.nodes, a->row, b->row);
}

/* A leak is small at first, so a row that grows, or may, stays however small it is. */
static void choose_rows(struct trend_report *t)
{
    struct trend *trend = &t->trend;
    const double least = series_row_fraction(t->report->options) * trend->total.peak;
    const size_t count = trend->rows.len, limit = series_row_limit(t->report->options);
    trend->rows.len = 0;
    for (size_t i = 0; i < count; i++) {
        const enum rank rank = rank_of(trend, &trend->rows.items[i]);
        t->growing += rank == RANK_GROWS;
        t->suspects += rank == RANK_SUSPECT;
        if (rank <= RANK_SUSPECT || trend->rows.items[i].peak >= least)
            trend->rows.items[trend->rows.len++] = trend->rows.items[i];
    }
    vec_sort(&trend->rows, compare_rows, t);
    trend->rows.len = limit ? MIN(trend->rows.len, limit) : trend->rows.len;
    t->omitted = count - trend->rows.len;
}

static struct pace pace_of(const struct trend *trend)
{
    const double span = trend->times[trend->count - 1];
    return !trend->is_timed ? (struct pace){"per step", 1}
           : span < 120     ? (struct pace){"per second", 1}
           : span < 7200    ? (struct pace){"per minute", 60}
                            : (struct pace){"per hour", 3600};
}

/* A row that moves one way fills the height. Any other stands on zero, so that noise looks small.
 */
static struct str draw_sparkline(struct trend_report *t, enum trend_verdict verdict)
{
    static const char *const bars[] = {"\u2581", "\u2582", "\u2583", "\u2584",
                                       "\u2585", "\u2586", "\u2587", "\u2588"};
    const size_t count = t->trend.series_count, width = MIN(count, SPARKLINE_WIDTH);
    double means[SPARKLINE_WIDTH], low = verdict < TREND_VARIES ? INFINITY : 0, high = -low;
    for (size_t bar = 0; bar < width; bar++) {
        const size_t begin = bar * count / width, end = (bar + 1) * count / width;
        means[bar] = 0;
        for (size_t i = begin; i < end; i++)
            means[bar] += t->trend.series[i] / (double)(end - begin);
        low = fmin(low, means[bar]), high = fmax(high, means[bar]);
    }
    out_clear(&t->sparkline);
    for (size_t bar = 0; bar < width; bar++)
        out_puts(&t->sparkline,
                 bars[high > low ? lround((means[bar] - low) / (high - low) * 7) : 0]);
    return out_contents(&t->sparkline);
}

static void write_series_json(const struct trend_report *t, struct json *json)
{
    const struct trend *trend = &t->trend;
    json_open(json, "values", '[');
    for (size_t point = 0; point < trend->count; point++)
        json_number(json, NULL, series_value(t->report, trend_value(trend, point)));
    json_close(json, ']');
    if (trend->basis != BASIS_INCREASE)
        return;
    json_open(json, "rates", '[');
    for (size_t i = 0; i < trend->series_count; i++)
        json_number(json, NULL, series_value(t->report, amount_real(trend->series[i])));
    json_close(json, ']');
}

static void write_row(struct trend_report *t, struct sheet *sheet, struct cell *cells,
                      const struct trend_row *row)
{
    struct trend *trend = &t->trend;
    struct nodes *nodes = &t->grid.set.nodes;
    const bool is_total = row->row == TOTAL_ROW, for_people = 1U << sheet->format & FOR_PEOPLE;
    const struct code_place place = is_total ? (struct code_place){0} : node_place(nodes, row->row);
    trend_read(trend, row->row);
    cells[NAME] = is_total ? (struct cell){.instead = "(total)"}
                           : (struct cell){.text = nodes_label(nodes, row->row), .place = &place};
    cells[FIRST].number = series_value(t->report, trend_value(trend, 0));
    cells[LAST].number = series_value(t->report, trend_value(trend, trend->count - 1));
    cells[RATE].number =
        series_value(t->report, amount_real(row->rate * (for_people ? t->pace.seconds : 1)));
    cells[SPARKLINE].text = draw_sparkline(t, row->verdict);
    cells[VERDICT] = (struct cell){.text = str_of(verdict_words[row->verdict]),
                                   .strong = row->verdict == TREND_GROWS};
    for (size_t i = FIXED_COLUMNS; i < sheet->column_count; i++)
        cells[i].number = series_value(t->report, trend_value(trend, i - FIXED_COLUMNS));
    sheet_row(sheet,
              row->verdict == TREND_GROWS     ? STYLE_GREW
              : row->verdict == TREND_SHRINKS ? STYLE_SHRANK
                                              : STYLE_PLAIN,
              cells);
    if (sheet->json)
        write_series_json(t, sheet->json);
    cells[NAME].place = NULL;
}

static void write_rows(struct trend_report *t, struct json *json)
{
    const struct trend *trend = &t->trend;
    const struct view *view = &t->grid.set.view;
    const unsigned bars = (unsigned)MIN(trend->series_count, SPARKLINE_WIDTH);
    const struct sheet_column fixed[FIXED_COLUMNS] = {
        [NAME] = {"name", NULL, COLUMN_NAME, IN_ALL},
        [FIRST] = {"first", NULL, COLUMN_AMOUNT, IN_ALL, 10},
        [LAST] = {"last", NULL, COLUMN_AMOUNT, IN_ALL, 10},
        [RATE] = {"rate", t->pace.title, COLUMN_GROWTH, IN_ALL, 11},
        [SPARKLINE] = {"trend", NULL, COLUMN_WORD, FOR_PEOPLE, MAX(bars, 5)},
        [VERDICT] = {"verdict", NULL, COLUMN_WORD, IN_ALL, 7},
        [UNIT] = {"unit", NULL, COLUMN_WORD, IN_CSV},
    };
    AUTO_VEC VEC(struct sheet_column) columns = {0};
    vec_append(&columns, fixed, FIXED_COLUMNS);
    for (size_t i = 0; t->report->options->format == FORMAT_CSV && i < trend->count; i++)
        vec_push(&columns, (struct sheet_column){t->grid.parts.items[trend->order[i]].name, NULL,
                                                 COLUMN_AMOUNT, IN_CSV});
    AUTO_FREE struct cell *cells = mem_zeroed(columns.len, sizeof *cells);
    cells[UNIT].text = view_string(view, view_column(view)->unit);
    struct sheet sheet = {t->report->options->format, columns.items,         columns.len,
                          t->report->notation,        .out = t->report->out, .json = json};
    sheet_begin(&sheet, "rows");
    if (!json)
        write_row(t, &sheet, cells, &trend->total);
    vec_for_each (row, &trend->rows)
        write_row(t, &sheet, cells, row);
    sheet_end(&sheet);
}

static struct quantity finding(const struct trend_report *t)
{
    if (trend_is_too_short(&t->trend))
        return quantity_printf("That is too few to tell a trend.");
    if (t->growing)
        return quantity_printf("%zu %s.", t->growing, t->growing == 1 ? "row grows" : "rows grow");
    if (t->suspects)
        return quantity_printf("%zu %s may grow; more points would tell.", t->suspects,
                               t->suspects == 1 ? "row" : "rows");
    return quantity_printf("No row grows beyond noise.");
}

static void write_json(struct trend_report *t)
{
    struct trend *trend = &t->trend;
    struct json json = data_begin(t->report->out, "trend", &t->grid.set.view);
    json_string(&json, "measure", t->grid.measure == MEASURE_CUM ? STR("cum") : STR("flat"));
    json_string(&json, "basis", str_of(basis_words[trend->basis]));
    json_string(&json, "finding", str_of(finding(t).text));
    json_bool(&json, "sliced", t->grid.is_sliced);
    json_bool(&json, "timed", trend->is_timed);
    json_open(&json, "points", '[');
    for (size_t point = 0; point < trend->count; point++) {
        const struct grid_part *part = &t->grid.parts.items[trend->order[point]];
        json_open(&json, NULL, '{');
        json_string(&json, "name", str_of(part->name));
        json_int(&json, "time_nanos", part->time_nanos);
        json_int(&json, "duration_nanos", part->duration_nanos);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    trend_read(trend, TOTAL_ROW);
    json_open(&json, "total", '{');
    json_number(&json, "rate", series_value(t->report, amount_real(trend->total.rate)));
    json_string(&json, "verdict", str_of(verdict_words[trend->total.verdict]));
    write_series_json(t, &json);
    json_close(&json, '}');
    json_int(&json, "omitted", (int64_t)t->omitted);
    write_rows(t, &json);
    data_end(&json, t->report->data);
}

static void describe_points(const struct trend_report *t, struct out *out)
{
    const struct trend *trend = &t->trend;
    const struct grid_part *first = &t->grid.parts.items[trend->order[0]];
    const struct notation nanos = notation_of(STR("ns"), STR(""));
    if (t->grid.is_sliced) {
        out_printf(out, "%zu slices of %s, from %s into the recording", trend->count,
                   format_value(&nanos, first->duration_nanos).text, first->name);
        return;
    }
    out_printf(out, "%zu %s%s", trend->count,
               t->report->data->rounds.runs.len ? "round" : "profile",
               trend->count == 1 ? "" : "s");
    if (trend->count == 1)
        return;
    if (trend->is_timed) {
        out_printf(out, " over %s, from ",
                   format_amount(&nanos, amount_real(trend->times[trend->count - 1] * 1e9)).text);
        out_time(out, first->time_nanos, false);
    } else {
        out_puts(out,
                 first->time_nanos ? ", some of the same time" : " in the order of their names");
    }
    if (trend->basis == BASIS_INCREASE)
        out_puts(out, "; the values accumulate, so their rate is drawn and judged");
}

bool write_trend(struct report *report, struct error *err)
{
    CLEANUP(trend_report_deinit) struct trend_report t = {report, report->options->query};
    series_init(&t.grid, report, &t.query, true);
    if (!fill_grid(&t, err) || !series_settle(report, &t.grid, err))
        return false;
    trend_init(&t.trend, &t.grid);
    t.pace = pace_of(&t.trend);
    choose_rows(&t);
    if (report->options->format == FORMAT_JSON) {
        write_json(&t);
    } else if (report->options->format == FORMAT_CSV) {
        write_rows(&t, NULL);
    } else {
        AUTO_OUT struct out about = {0};
        describe_points(&t, &about);
        out_printf(&about, ". %s", finding(&t).text);
        series_heading(report, &t.grid, out_contents(&about).ptr);
        write_rows(&t, NULL);
        series_footer(report, t.omitted);
    }
    return true;
}
