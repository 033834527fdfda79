#include "symbols/objdump.h"

#include <ctype.h>
#include <sys/utsname.h>

#include "util/os/parallel.h"
#include "util/os/process.h"
#include "util/path.h"

/* Starting objdump costs as much as reading through a gap of this size. */
enum { MAX_GAP = 32 << 10, MAX_RUN = 256 << 10 };

/* One start of objdump. */
struct run {
    uint64_t start, end;
    struct out output;
    char *failure;
};

struct job {
    const char *program, *path;
    bool intel_syntax;
    VEC(struct run) runs;
};

/* As `uname -m` and the names of cross tools spell it. */
static const char *machine_name(enum elf_machine machine)
{
    switch (machine) {
    case ELF_X86_64:
        return "x86_64";
    case ELF_ARM64:
        return "aarch64";
    case ELF_X86:
        return "i686";
    case ELF_RISCV:
        return "riscv64";
    case ELF_S390:
        return "s390x";
    default:
        return "";
    }
}

/* The list is split by commas, and an entry such as "nm:/opt/bin" is for one tool only. */
static void add_tool_folders(string_list *folders, struct str list)
{
    for (struct str entry; str_next_field(&list, ',', &entry);) {
        if (str_starts_with(entry, STR("nm:")) || str_starts_with(entry, STR("addr2line:")) ||
            str_starts_with(entry, STR("llvm-symbolizer:")))
            continue;
        str_consume(&entry, STR("objdump:"));
        for (struct str folder; str_next_field(&entry, ':', &folder);)
            if (folder.len)
                vec_push(folders, str_dup(folder));
    }
}

/* GNU's objdump usually knows only the machine that it runs on, and LLVM's knows them all. */
static char *choose_program(enum elf_machine machine, const char *tools)
{
    struct utsname host;
    const bool native = uname(&host) == 0 && strcmp(host.machine, machine_name(machine)) == 0;
    AUTO_FREE char *cross = mem_printf("%s-linux-gnu-objdump", machine_name(machine));
    const char *const names[] = {native ? "objdump" : cross, "llvm-objdump", "objdump"};
    CLEANUP(string_list_deinit) string_list folders = {0};
    add_tool_folders(&folders, str_of(tools ? tools : getenv("PPROF_TOOLS")));
    vec_for_each (folder, &folders) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            AUTO_FREE char *path = path_join(str_of(*folder), str_of(names[i]));
            if (process_exists(path))
                return mem_strdup(path);
        }
    }
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (process_exists(names[i]))
            return mem_strdup(names[i]);
    return mem_strdup("objdump");
}

static void start_runs(void *context, unsigned worker, size_t begin, size_t end)
{
    (void)worker;
    const struct job *job = context;
    for (struct run *run = job->runs.items + begin; run < job->runs.items + end; run++) {
        AUTO_FREE char *start = mem_printf("--start-address=%#jx", (uintmax_t)run->start);
        AUTO_FREE char *stop = mem_printf("--stop-address=%#jx", (uintmax_t)run->end);
        const char *syntax = job->intel_syntax ? "-Mintel" : NULL;
        const char *argv[] = {job->program,
                              "--disassemble",
                              "--disassemble-zeroes",
                              "--demangle",
                              "--no-show-raw-insn",
                              start,
                              stop,
                              job->path,
                              syntax,
                              NULL};
        struct error err;
        if (!process_capture((struct command){argv, .package = "binutils"}, &run->output, &err))
            run->failure = mem_strdup(err.message);
    }
}

void objdump_parse(struct str output, instruction_vec *instructions, struct pool *strings)
{
    AUTO_OUT struct out text = {0};
    for (struct str line; str_next_field(&output, '\n', &line);) {
        /* "  401136:\tadd    $0x1,%eax" */
        struct str label, rest;
        if (!str_cut(str_trim(line), ':', &label, &rest) || !rest.len ||
            !isspace((unsigned char)rest.ptr[0]) || !isxdigit((unsigned char)label.ptr[0]))
            continue;
        char *end;
        const uint64_t address = strtoull(label.ptr, &end, 16);
        if (end != str_end(label) ||
            (instructions->len && address <= vec_last(instructions).address))
            continue;
        /* LLVM, and GNU on Arm, put a tab after the mnemonic, which would upset the columns. */
        out_clear(&text);
        rest = str_trim(rest);
        for (struct str field; str_next_field(&rest, '\t', &field);) {
            out_repeat(&text, ' ', text.len ? MAX(7 - (ptrdiff_t)text.len, 1) : 0);
            out_str(&text, field);
        }
        vec_push(instructions,
                 (struct instruction){address, pool_intern(strings, out_contents(&text))});
    }
}

bool objdump_disassemble(const struct elf_file *file, const symbol_vec *functions,
                         const struct objdump_options *options, instruction_vec *instructions,
                         struct pool *strings, struct error *err)
{
    AUTO_FREE char *program = choose_program(file->machine, options->tools);
    /* A name that starts with '-' or '@' would be read as options. */
    AUTO_FREE char *path = mem_printf("%s%s", file->path[0] == '/' ? "" : "./", file->path);
    const bool is_x86 = file->machine == ELF_X86_64 || file->machine == ELF_X86;
    struct job job = {program, path, options->intel_syntax && is_x86};
    vec_for_each (function, functions) {
        struct run *last = job.runs.len ? &vec_last(&job.runs) : NULL;
        if (last && function->start - last->end < MAX_GAP && last->end - last->start < MAX_RUN)
            last->end = function->end;
        else
            vec_push(&job.runs, (struct run){function->start, function->end});
    }
    parallel_for(job.runs.len, 1, parallel_workers_for(job.runs.len, 1), start_runs, &job);
    bool ok = true;
    vec_for_each (run, &job.runs) {
        ok = ok &&
             (!run->failure || fail(err, "cannot disassemble %s: %s", file->path, run->failure));
        objdump_parse(out_contents(&run->output), instructions, strings);
        out_deinit(&run->output);
        free(run->failure);
    }
    vec_deinit(&job.runs);
    return ok;
}
