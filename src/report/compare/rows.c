/* The table of -compare, in any format. */
#include "report/compare/compare.h"

enum {
    NAME,
    MEASURE,
    JSON_STATUS,
    OLD_VALUE,
    NEW_VALUE,
    DIFFERENCE,
    UNIT,
    PERCENT,
    BEYOND_NOISE,
    VERDICT,
    CSV_STATUS,
    CALLER,
    COLUMNS
};

struct change_sheet {
    struct sheet_column columns[COLUMNS];
    struct sheet sheet;
};

static void begin_sheet(struct change_sheet *s, const struct findings *f, struct out *out,
                        struct json *json)
{
    const bool cum = f->measure == MEASURE_CUM;
    *s = (struct change_sheet){
        .columns =
            {
                [NAME] = {"name", NULL, COLUMN_NAME, IN_ALL},
                [MEASURE] = {"measure", NULL, COLUMN_WORD, IN_CSV},
                [JSON_STATUS] = {"status", NULL, COLUMN_WORD, IN_JSON},
                [OLD_VALUE] = {"old", cum ? "old cum" : "old flat", COLUMN_AMOUNT, IN_ALL, 10},
                [NEW_VALUE] = {"new", cum ? "new cum" : "new flat", COLUMN_AMOUNT, IN_ALL, 10},
                [DIFFERENCE] = {"difference", "diff", COLUMN_GROWTH, IN_ALL, 10},
                [UNIT] = {"unit", NULL, COLUMN_WORD, IN_CSV},
                [PERCENT] = {"percent", "change", COLUMN_CHANGE, IN_ALL, 8},
                [BEYOND_NOISE] = {"beyond_noise", NULL, COLUMN_FLAG, IN_JSON},
                [VERDICT] = {"verdict", NULL, COLUMN_WORD, IN_ALL, 7},
                [CSV_STATUS] = {"status", NULL, COLUMN_WORD, IN_CSV},
                [CALLER] = {"caller", "largest source", COLUMN_REMARK, FOR_PEOPLE | IN_CSV},
            },
        .sheet = {f->options->format, s->columns, COLUMNS, f->notation, .out = out, .json = json},
    };
    sheet_begin(&s->sheet, "rows");
}

/* `row` may be TOTAL_ROW. */
static void write_row(struct sheet *sheet, const struct findings *f, uint32_t row,
                      const struct change *change)
{
    const struct comparison *c = &f->comparison;
    const amount growth = change_growth(change);
    const char *novelty = row_novelty(f, row);
    const struct str status = str_of(novelty ? novelty : "both");
    struct cell cells[COLUMNS] = {
        [MEASURE].text = str_of(row == TOTAL_ROW ? "total" : measure_name(f->measure)),
        [JSON_STATUS].text = status,
        [OLD_VALUE].number = change_value(change, OLD),
        [NEW_VALUE].number = change_value(change, NEW),
        [DIFFERENCE].number = growth,
        [UNIT].text = view_string(&c->set.view, view_column(&c->set.view)->unit),
        [PERCENT] = {.number = change_percent(change, growth), .instead = novelty},
        [BEYOND_NOISE].stored = change->beyond_noise,
        [VERDICT] = {.text = str_of(change_verdict(change)),
                     .strong = change->beyond_noise && growth > 0},
        [CSV_STATUS].text = status,
    };
    struct code_place place;
    struct quantity via;
    if (row == TOTAL_ROW) {
        cells[NAME].instead = sheet->format == FORMAT_TEXT ? "(total)" : "total";
    } else {
        const struct compared_row *compared = &c->rows.items[row];
        place = node_place(compared_nodes(c), row);
        cells[NAME] = (struct cell){.text = compared_label(c, row), .place = &place};
        if (compared->caller != NO_INDEX) {
            via = quantity_printf("%s via ",
                                  format_growth(&f->notation, compared->caller_growth).text);
            cells[CALLER] =
                (struct cell){.text = compared_label(c, compared->caller), .before = via.text};
        }
    }
    const enum style trend = growth > 0 ? STYLE_GREW : STYLE_SHRANK;
    sheet_row(sheet, change->beyond_noise ? trend : STYLE_DIM, cells);
}

static void write_caller(struct json *json, const struct comparison *c,
                         const struct compared_row *row)
{
    if (row->caller == NO_INDEX) {
        json_null(json, "caller");
        return;
    }
    json_open(json, "caller", '{');
    json_string(json, "name", compared_label(c, row->caller));
    json_number(json, "difference", row->caller_growth);
    json_close(json, '}');
}

void compare_write_rows(const struct findings *f, struct out *out, struct json *json)
{
    const struct comparison *c = &f->comparison;
    struct change_sheet s;
    begin_sheet(&s, f, out, json);
    if (!json)
        write_row(&s.sheet, f, TOTAL_ROW, &c->total);
    vec_for_each (row, &f->shown) {
        write_row(&s.sheet, f, *row, compared_change(c, *row, f->measure));
        if (json)
            write_caller(json, c, &c->rows.items[*row]);
    }
    sheet_end(&s.sheet);
}

void compare_write_tripped(const struct findings *f, const struct outcome *outcome,
                           struct json *json)
{
    struct change_sheet s;
    begin_sheet(&s, f, json->out, json);
    vec_for_each (row, &outcome->tripped)
        write_row(&s.sheet, f, *row, outcome_change(outcome, &f->comparison, *row));
    sheet_end(&s.sheet);
}
