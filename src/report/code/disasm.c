#include "report/code/assembly.h"
#include "report/writers.h"
#include "util/path.h"
#include "util/task.h"

/* The width of an instruction's text, and the column of the remark that follows it. */
enum { TEXT_WIDTH = 40, REMARK_COLUMN = 74 };

static void write_remark(struct out *out, const struct assembly *assembly, const struct frame *at)
{
    out_char(out, ';');
    out_text(out, assembly_string(assembly, at->function));
    out_char(out, ' ');
    if (at->file)
        out_text(out, path_base(assembly_string(assembly, at->file)));
    if (at->file && at->line)
        out_printf(out, ":%d", at->line);
}

/* `place` is NULL if it is the same as the previous instruction's. */
static void write_instruction(const struct report *report, const struct assembly *assembly,
                              const struct costed_instruction *instruction,
                              const struct frame *place)
{
    struct out *out = report->out;
    const struct str text = assembly_string(assembly, instruction->text);
    if (place && text.len >= TEXT_WIDTH) {
        out_repeat(out, ' ', REMARK_COLUMN);
        write_remark(out, assembly, place);
        out_char(out, '\n');
    }
    const int64_t cum = weight_value(&report->view, instruction->cost.cum);
    const enum style style = heat_of(&report->view, cum);
    out_style_begin(out, style);
    out_value_or_dot(out, &report->notation, weight_value(&report->view, instruction->cost.flat),
                     10);
    out_char(out, ' ');
    out_value_or_dot(out, &report->notation, cum, 10);
    out_printf(out, " %10jx: ", (uintmax_t)instruction->address);
    out_text(out, text);
    out_style_end(out, style);
    if (place && text.len < TEXT_WIDTH) {
        out_pad(out, text_width(text), TEXT_WIDTH);
        write_remark(out, assembly, place);
    }
    out_char(out, '\n');
}

static void write_routine(const struct report *report, const struct assembly *assembly,
                          const struct code_routine *routine)
{
    out_routine_heading(report, assembly_string(assembly, routine->name), STR(""), &routine->cost);
    struct frame last = {0};
    span_for_each (instruction, &assembly->instructions, routine->instructions) {
        const struct frame at =
            instruction->frames.count ? assembly->frames.items[instruction->frames.first] : last;
        const bool moved =
            at.function != last.function || at.file != last.file || at.line != last.line;
        write_instruction(report, assembly, instruction, moved ? &at : NULL);
        last = at;
    }
}

bool write_disasm(struct report *report, struct error *err)
{
    AUTO_ASSEMBLY struct assembly assembly;
    if (!assembly_init(&assembly, report, COPIES_IF_ONLY_INLINED, err))
        return false;
    if (!assembly.routines.len && assembly.problems.len)
        return fail(err, "no machine code to show: %s", assembly.problems.items[0]);
    if (!assembly.routines.len)
        return fail(err, "no function with sampled addresses matches '%s'", report->argument);
    vec_for_each (problem, &assembly.problems)
        warning("%s", *problem);
    out_printf(report->out, "Total: %s\n",
               format_value(&report->notation, report->view.total).text);
    vec_for_each (routine, &assembly.routines)
        write_routine(report, &assembly, routine);
    return true;
}
