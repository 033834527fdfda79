/* Source with its machine code, as one HTML file. <details> folds the code away without scripts. */
#include "encode/markup.h"
#include "report/code/assembly.h"
#include "report/code/source_listing.h"
#include "report/writers.h"
#include "util/path.h"

static const char style_sheet[] =
    ":root{color-scheme:light dark;--ink:#1f2328;--paper:#fff;--dim:#656d76;--band:#f3f5f7}\n"
    "@media(prefers-color-scheme:dark){"
    ":root{--ink:#e6edf3;--paper:#0d1117;--dim:#8d96a0;--band:#1a2029}}\n"
    "body{margin:1.5em;color:var(--ink);background:var(--paper);"
    "font:14px/1.5 system-ui,sans-serif}\n"
    "h1{font-size:1.3em;margin:0}h2{font-size:1.1em;margin:1.8em 0 0}\n"
    "h1,h2,p{overflow-wrap:anywhere}p{margin:.2em 0 .6em;color:var(--dim)}a{color:inherit}\n"
    ".legend{white-space:pre-line}.problem{border-left:3px solid #d4a72c;padding-left:.6em}\n"
    ".code{font:13px/1.5 ui-monospace,monospace;overflow-x:auto;tab-size:4}\n"
    ".row{display:flex;white-space:pre;min-width:max-content}\n"
    ".row>span{flex:none}.row>span:nth-child(-n+3){width:10ch;text-align:right}\n"
    ".row>span:nth-child(3),.head,.place{color:var(--dim)}\n"
    ".row::before{content:'';flex:none;width:2ch;color:var(--dim)}\n"
    ".row>span:nth-child(4){padding-left:2ch}.place{padding-left:2ch}\n"
    "summary{cursor:pointer}summary.row::before{content:'\\25b8'}\n"
    "[open]>summary.row::before{content:'\\25be'}summary:hover{outline:1px solid var(--dim);"
    "outline-offset:-1px}\n"
    "details>div{background:var(--band);min-width:max-content}\n"
    "details>div .row>span:nth-child(3){width:18ch}\n"
    "details>div .row>span:nth-child(4){min-width:44ch}\n"
    ".warm{background:#f8823326}.hot{background:#f8513d4d}\n"
    ".grew{background:#f8513d33}.shrank{background:#2ea04333}\n";

/* An instruction, as it belongs to one line of one function. */
struct attachment {
    uint64_t place; /* the function's name, and the last element of its file's */
    int32_t line;
    uint32_t instruction;
};

struct page {
    const struct report *report;
    struct out *out;
    struct source_listing listing;
    struct assembly assembly;
    VEC(struct attachment) attachments; /* in the order of their fields */
};

/* The rest of one routine's attachments, in the order of lines. */
struct cursor {
    size_t attachment, attachments_end;
};

static int compare_attachments(const void *left, const void *right, void *context)
{
    (void)context;
    const struct attachment *a = left, *b = right;
    if (a->place != b->place)
        return COMPARE(a->place, b->place);
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->instruction, b->instruction);
}

/* A profile and a binary may spell a file's folder differently. */
static uint64_t place_of(struct page *page, struct str function, struct str file)
{
    struct pool *strings = &page->assembly.strings;
    return key_of_pair(pool_intern(strings, function), pool_intern(strings, path_base(file)));
}

static void attach_instructions(struct page *page)
{
    const struct assembly *assembly = &page->assembly;
    for (uint32_t i = 0; i < assembly->instructions.len; i++) {
        span_for_each (frame, &assembly->frames, assembly->instructions.items[i].frames) {
            const uint64_t place = place_of(page, assembly_string(assembly, frame->function),
                                            assembly_string(assembly, frame->file));
            vec_push(&page->attachments, (struct attachment){place, frame->line, i});
        }
    }
    vec_sort(&page->attachments, compare_attachments, NULL);
}

static void write_value(const struct page *page, struct weight weight)
{
    const int64_t value = weight_value(&page->report->view, weight);
    const struct quantity text = format_value(&page->report->notation, value);
    out_markup(page->out, quantity_str(&text));
}

/* Opens a row, and writes its first two cells. */
static void begin_row(const struct page *page, const char *element, const struct cost *cost)
{
    static const char *const classes[] = {[STYLE_WARM] = " warm",
                                          [STYLE_HOT] = " hot",
                                          [STYLE_GREW] = " grew",
                                          [STYLE_SHRANK] = " shrank"};
    const struct view *view = &page->report->view;
    const enum style heat = heat_of(view, weight_value(view, cost->cum));
    out_printf(page->out, "<%s class=\"row%s\"><span>", element, str_of(classes[heat]).ptr);
    if (cost->flat.sum)
        write_value(page, cost->flat);
    out_puts(page->out, "</span><span>");
    if (cost->cum.sum)
        write_value(page, cost->cum);
    out_puts(page->out, "</span>");
}

static void write_instruction(const struct page *page, const struct costed_instruction *instruction)
{
    const struct assembly *assembly = &page->assembly;
    struct out *out = page->out;
    begin_row(page, "div", &instruction->cost);
    out_printf(out, "<span>%jx</span><span>", (uintmax_t)instruction->address);
    out_markup(out, assembly_string(assembly, instruction->text));
    out_puts(out, "</span>");
    if (instruction->frames.count > 1) {
        const struct frame *frames = assembly->frames.items + instruction->frames.first;
        out_puts(out, "<span class=\"place\">");
        out_markup(out, assembly_string(assembly, frames->function));
        out_char(out, ' ');
        out_markup(out, path_base(assembly_string(assembly, frames->file)));
        out_printf(out, ":%d, inlined into ", frames->line);
        out_markup(out, assembly_string(assembly, frames[instruction->frames.count - 1].function));
        out_puts(out, "</span>");
    }
    out_puts(out, "</div>\n");
}

static bool has_code_at(const struct page *page, const struct cursor *cursor, int64_t number)
{
    return cursor->attachment < cursor->attachments_end &&
           page->attachments.items[cursor->attachment].line == number;
}

static void write_line(const struct page *page, struct cursor *cursor,
                       const struct source_walk *walk)
{
    const int64_t number = walk->number;
    struct out *out = page->out;
    while (cursor->attachment < cursor->attachments_end &&
           page->attachments.items[cursor->attachment].line < number)
        cursor->attachment++;
    const bool has_code = has_code_at(page, cursor, number);
    out_puts(out, has_code ? "<details>" : "");
    begin_row(page, has_code ? "summary" : "div", &walk->cost);
    out_printf(out, "<span>%jd</span><span>", (intmax_t)number);
    out_markup(out, walk->text);
    out_puts(out, has_code ? "</span></summary><div>\n" : "</span></div>\n");
    /* A function that is inlined into itself attaches an instruction more than once. */
    for (uint32_t last = NO_INDEX; has_code_at(page, cursor, number); cursor->attachment++) {
        const uint32_t index = page->attachments.items[cursor->attachment].instruction;
        if (index != last)
            write_instruction(page, &page->assembly.instructions.items[index]);
        last = index;
    }
    out_puts(out, has_code ? "</div></details>\n" : "");
}

static void write_problem(struct out *out, const char *lead, const char *text)
{
    out_printf(out, "<p class=\"problem\">%s", lead);
    out_markup(out, str_of(text));
    out_puts(out, "</p>\n");
}

static void write_lines(struct page *page, const struct routine *routine)
{
    struct source_walk walk = source_walk_start(&page->listing, routine);
    const uint64_t place = place_of(page, routine->name, routine->recorded_file);
    struct cursor cursor = {vec_count_below(&page->attachments, place),
                            vec_count_below(&page->attachments, place + 1)};
    if (cursor.attachment < cursor.attachments_end)
        walk.last_line =
            MAX(walk.last_line, page->attachments.items[cursor.attachments_end - 1].line);
    if (walk.file->problem)
        write_problem(page->out, "No source: ", walk.file->advice);
    if (walk.doubt)
        write_problem(page->out, "", walk.doubt);

    out_puts(page->out, "<div class=\"code\"><div class=\"row head\"><span>flat</span>"
                        "<span>cum</span><span>line</span></div>\n");
    while (source_walk_next(&walk))
        write_line(page, &cursor, &walk);
    out_puts(page->out, "</div>\n");
}

static void write_routine(struct page *page, const struct routine *routine)
{
    const struct view *view = &page->report->view;
    struct out *out = page->out;
    out_puts(out, "<section><h2>");
    out_markup(out, routine->name);
    out_puts(out, "</h2>\n<p>");
    out_markup(out, routine->file.len ? routine->file : STR("No source information"));
    out_puts(out, "<br>");
    write_value(page, routine->cost.flat);
    out_puts(out, " flat, ");
    write_value(page, routine->cost.cum);
    const struct quantity share =
        format_percent(weight_value(view, routine->cost.cum), view->total);
    out_printf(out, " cum, %s of the total</p>\n", str_trim(quantity_str(&share)).ptr);
    write_lines(page, routine);
    out_puts(out, "</section>\n");
}

static void write_head(const struct page *page)
{
    const struct report *report = page->report;
    const struct str pattern = str_of(report->argument);
    struct out *out = page->out;
    out_puts(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Source of ");
    out_markup(out, pattern);
    out_printf(out, "</title>\n<style>\n%s</style></head>\n<body><h1>Source of ", style_sheet);
    out_markup(out, pattern);
    out_puts(out, "</h1>\n<p class=\"legend\">");
    AUTO_OUT struct out legend = {0};
    legend_profile(report, &legend);
    legend_filters(report->options, &legend);
    out_printf(&legend, "Total: %s", format_value(&report->notation, report->view.total).text);
    for (struct str rest = out_contents(&legend), line; str_next_field(&rest, '\n', &line);) {
        out_markup(out, line);
        out_char(out, '\n');
    }
    out_puts(out,
             page->attachments.len ? "Click a marked line for its machine code.</p>\n" : "</p>\n");
    vec_for_each (problem, &page->assembly.problems)
        write_problem(out, "No machine code: ", *problem);
}

/* The most costly first. */
static int compare_routines(const void *left, const void *right, void *view)
{
    const struct routine *a = left, *b = right;
    const uint64_t a_flat = magnitude(weight_value(view, a->cost.flat));
    const uint64_t b_flat = magnitude(weight_value(view, b->cost.flat));
    return a_flat != b_flat ? COMPARE(b_flat, a_flat) : COMPARE(a->lines.first, b->lines.first);
}

static void page_deinit(struct page *page)
{
    source_listing_deinit(&page->listing);
    assembly_deinit(&page->assembly);
    vec_deinit(&page->attachments);
}

bool write_weblist(struct report *report, struct error *err)
{
    CLEANUP(page_deinit) struct page page = {report, .out = report->out};
    if (!source_listing_init(&page.listing, report, err) ||
        !assembly_init(&page.assembly, report, COPIES_ALWAYS, err))
        return false;
    attach_instructions(&page);
    vec_sort(&page.listing.costs.routines, compare_routines, &report->view);
    write_head(&page);
    vec_for_each (routine, &page.listing.costs.routines)
        write_routine(&page, routine);
    out_puts(page.out, "</body></html>\n");
    source_listing_warn(&page.listing);
    return true;
}
