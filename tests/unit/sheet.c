/* One list of columns gives all four formats. */
#include "encode/sheet.h"

#include "check.h"

static void check_format(enum data_format format, const char *expected)
{
    static const struct sheet_column columns[] = {
        {"name", NULL, COLUMN_NAME, IN_ALL},
        {"cost", NULL, COLUMN_VALUE, IN_ALL, 6},
        {"share", "%", COLUMN_SHARE, FOR_PEOPLE | IN_JSON, 6},
        {"growth", NULL, COLUMN_GROWTH, IN_ALL, 7},
        {"odd", NULL, COLUMN_FLAG, IN_ALL, 3},
        {"via", NULL, COLUMN_REMARK, IN_ALL},
    };
    AUTO_OUT struct out out = {0};
    struct json json = {.out = &out};
    struct sheet sheet = {format, columns, COUNT_OF(columns), notation_of(STR("ms"), STR("")), 8000,
                          {1, 1}, &out,    .json = &json};
    const struct cell rows[][COUNT_OF(columns)] = {
        {{.text = STR("a|b")}, {2000}, {2000}, {.number = {1.5}}, {true}, {.text = STR("=c")}},
        {{.text = STR("\033")}, {4}, {4000}, {.number = {-30}}},
    };
    sheet_begin(&sheet, "rows");
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        sheet_row(&sheet, STYLE_PLAIN, rows[i]);
    sheet_end(&sheet);
    CHECK(strcmp(out_contents(&out).ptr, expected) == 0, "%s", out.data);
}

int main(void)
{
    check_format(FORMAT_TEXT, "  cost      %  growth  odd\n"
                              "    2s 25.00% +1.50ms  yes  a|b\n"
                              "                              =c\n"
                              "   4ms 50.00%   -30ms  no   \\x1b\n");
    check_format(FORMAT_MARKDOWN, "| cost | % | growth | odd | name | via |\n"
                                  "|--:|--:|--:|:--|:--|:--|\n"
                                  "| 2s | 25.00% | +1.50ms | yes | `a\\|b` | `=c` |\n"
                                  "| 4ms | 50.00% | -30ms | no | `\\x1b` |  |\n");
    check_format(FORMAT_CSV, "name,cost,growth,odd,via\n"
                             "a|b,2000,1.5,true,'=c\n"
                             "\\x1b,4,-30,false,\n");
    check_format(FORMAT_JSON,
                 "\"rows\":[{\"name\":\"a|b\",\"cost\":2000,\"share\":25,\"growth\":1.5,"
                 "\"odd\":true,\"via\":\"=c\"},{\"name\":\"\\u001b\",\"cost\":4,\"share\":50,"
                 "\"growth\":-30,\"odd\":false,\"via\":null}]");
    return 0;
}
