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
    SOURCE,
    OWN,
    OWN_PLACE,
    COLUMNS
};

struct change_sheet {
    struct sheet_column columns[COLUMNS];
    struct sheet sheet;
};

static void begin_sheet(struct change_sheet *s, const struct findings *f, const char *key,
                        struct out *out, struct json *json)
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
                [SOURCE] = {"moved_from", NULL, COLUMN_NAME, IN_CSV},
                [OWN] = {"own", "own code", COLUMN_REMARK, FOR_PEOPLE | IN_CSV},
                [OWN_PLACE] = {"own_line", NULL, COLUMN_NAME, IN_CSV},
            },
        .sheet = {f->options->format, s->columns, COLUMNS, f->notation, .out = out, .json = json},
    };
    sheet_begin(&s->sheet, key);
}

/* The texts of one row's remarks. */
struct remarks {
    struct quantity source, own;
    struct out place, function_and_place;
};

static void remarks_deinit(struct remarks *r)
{
    out_deinit(&r->place);
    out_deinit(&r->function_and_place);
}

/* People are told where a row's cost moved from, or else through what it grew. */
static void fill_remarks(struct remarks *r, const struct findings *f, uint32_t row,
                         enum measure measure, struct cell *cells)
{
    const struct comparison *c = &f->comparison;
    const struct move *move = &compared_cause(c, row, measure)->move;
    const struct blame *blame = &compared_cause(c, row, measure)->blame;
    const bool for_people = f->options->format != FORMAT_CSV;
    if (move->amount > 0)
        cells[SOURCE].text = move_source(c, move);
    if (move->amount > 0 && for_people) {
        r->source = quantity_printf("%s moved from ",
                                    format_amount(&f->notation, amount_real(move->amount)).text);
        cells[CALLER] = (struct cell){.text = move_source(c, move), .before = r->source.text};
    } else if (blame->caller_growth > 0) {
        r->source = quantity_printf(
            "%s via ", format_growth(&f->notation, amount_real(blame->caller_growth)).text);
        cells[CALLER] =
            (struct cell){.text = compared_label(c, blame->caller), .before = r->source.text};
    }
    if (blame->own_growth == 0 ||
        (for_people && (move->explains_all || !blames_other_function(c, row, blame))))
        return;
    write_own_place(c, &blame->own, &r->place);
    out_str(&r->function_and_place, nodes_string(compared_nodes(c), blame->own.function));
    if (for_people && r->place.len) {
        out_char(&r->function_and_place, ' ');
        out_str(&r->function_and_place, out_contents(&r->place));
    }
    if (for_people && str_equal(cells[CALLER].text, out_contents(&r->function_and_place)))
        return;
    r->own = quantity_printf("%s through ",
                             format_growth(&f->notation, amount_real(blame->own_growth)).text);
    cells[OWN] = (struct cell){.text = out_contents(&r->function_and_place), .before = r->own.text};
    cells[OWN_PLACE].text = out_contents(&r->place);
}

static void write_origins(struct json *json, const struct comparison *c, const struct move *move,
                          const struct blame *blame)
{
    const struct nodes *nodes = compared_nodes(c);
    if (blame->caller_growth > 0) {
        json_open(json, "caller", '{');
        json_string(json, "name", compared_label(c, blame->caller));
        json_number(json, "difference", amount_real(blame->caller_growth));
        json_close(json, '}');
    } else {
        json_null(json, "caller");
    }
    if (move->amount > 0) {
        json_open(json, "moved_from", '{');
        json_string(json, "name", move_source(c, move));
        json_number(json, "difference", amount_real(move->amount));
        json_close(json, '}');
    }
    if (blame->own_growth > 0) {
        json_open(json, "own", '{');
        json_code_place(json, &(struct code_place){nodes_string(nodes, blame->own.function),
                                                   nodes_string(nodes, blame->own.file),
                                                   blame->own.line});
        json_number(json, "difference", amount_real(blame->own_growth));
        json_close(json, '}');
    }
}

/* `row` may be TOTAL_ROW. */
static void write_row(struct sheet *sheet, const struct findings *f, uint32_t row,
                      enum measure measure)
{
    const struct comparison *c = &f->comparison;
    const struct compared_row *compared = row == TOTAL_ROW ? NULL : &c->rows.items[row];
    const struct change *change = compared ? &compared->changes[measure] : &c->total;
    const struct move *move = compared ? &compared_cause(c, row, measure)->move : NULL;
    const bool is_real = change->beyond_noise && !(move && move->explains_all);
    const double growth = change_growth(change);
    const char *novelty = row_novelty(f, row);
    const struct str status = str_of(novelty ? novelty : "both");
    struct cell cells[COLUMNS] = {
        [MEASURE].text = str_of(row == TOTAL_ROW ? "total" : measure_name(measure)),
        [JSON_STATUS].text = status,
        [OLD_VALUE].number = change_exact_value(change, OLD),
        [NEW_VALUE].number = change_exact_value(change, NEW),
        [DIFFERENCE].number = change_exact_growth(change),
        [UNIT].text = view_string(&c->set.view, view_column(&c->set.view)->unit),
        [PERCENT] = {.number = amount_real(change_percent(change, growth)), .instead = novelty},
        [BEYOND_NOISE].stored = change->beyond_noise,
        [VERDICT] = {.text = str_of(change_verdict(change, move)), .strong = is_real && growth > 0},
        [CSV_STATUS].text = status,
    };
    struct code_place place;
    CLEANUP(remarks_deinit) struct remarks remarks = {0};
    if (!compared) {
        cells[NAME].instead = sheet->format == FORMAT_TEXT ? "(total)" : "total";
    } else {
        place = node_place(compared_nodes(c), row);
        cells[NAME] = (struct cell){.text = compared_label(c, row), .place = &place};
        fill_remarks(&remarks, f, row, measure, cells);
    }
    const enum style trend = growth > 0 ? STYLE_GREW : STYLE_SHRANK;
    sheet_row(sheet, is_real ? trend : STYLE_DIM, cells);
    if (move && sheet->json)
        write_origins(sheet->json, c, move, &compared_cause(c, row, measure)->blame);
}

void compare_write_rows(const struct findings *f, struct out *out, struct json *json)
{
    struct change_sheet s;
    begin_sheet(&s, f, "rows", out, json);
    if (!json)
        write_row(&s.sheet, f, TOTAL_ROW, f->measure);
    vec_for_each (row, &f->shown)
        write_row(&s.sheet, f, *row, f->measure);
    sheet_end(&s.sheet);
}

void compare_write_rule_rows(const struct findings *f, const struct outcome *outcome,
                             const char *key, const index_vec *rows, struct json *json)
{
    struct change_sheet s;
    begin_sheet(&s, f, key, json->out, json);
    vec_for_each (row, rows)
        write_row(&s.sheet, f, *row, outcome->rule.measure);
    sheet_end(&s.sheet);
}
