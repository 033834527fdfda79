/*
 * libdw describes a frame with DWARF expressions. Those that compilers and the C library write all
 * come down to a register, a load and two offsets, so they are reduced to that once.
 */
#include "symbols/call_frames.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/dwarf_sections.h"
#include "symbols/search.h"
#include "util/os/dynlib.h"
#include "util/os/memory.h"
#include "util/path.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(F)                                                                         \
    F(dwarf_cfi_addrframe) F(dwarf_cfi_end) F(dwarf_end) F(dwarf_errno) F(dwarf_frame_cfa)         \
    F(dwarf_frame_info) F(dwarf_frame_register) F(dwarf_getcfi) F(dwarf_getcfi_elf)
/* clang-format on */
DYNLIB(libdw, "libdw.so.1", "libdw1", LIBDW_FUNCTIONS);

enum { X86_64_REGISTERS = 16, MAX_OPERANDS = 8, CONSTANT = UNWIND_CFA + 1 };

struct unwind_table {
    struct binary binary;
    uint64_t bias;
    Dwarf_CFI *eh_frame; /* or NULL */
    /* Go, and C without unwind tables, have .debug_frame. It is opened when it is first needed. */
    bool has_tried_debug_frame;
    Dwarf *dwarf;
};

/* A value on an expression's stack. With the base CONSTANT, it is just its offset. */
struct term {
    unsigned base;
    bool is_loaded;
    uint64_t offset, addend;
};

struct evaluation {
    struct term stack[MAX_OPERANDS];
    size_t depth;
    uint64_t address;
    unsigned register_count;
};

static bool push(struct evaluation *e, unsigned base, uint64_t offset)
{
    if (e->depth == MAX_OPERANDS)
        return false;
    e->stack[e->depth++] = (struct term){base, .offset = offset};
    return true;
}

/* A PLT entry's rule depends on the low bits of rip, which are the same wherever it is loaded. */
static bool push_register(struct evaluation *e, uint64_t number, uint64_t offset)
{
    if (number == X86_64_REGISTERS && e->register_count == X86_64_REGISTERS)
        return push(e, CONSTANT, e->address + offset);
    return number < e->register_count && push(e, (unsigned)number, offset);
}

static bool load(struct evaluation *e)
{
    struct term *top = e->depth ? &e->stack[e->depth - 1] : NULL;
    if (!top || top->is_loaded || top->base == CONSTANT)
        return false;
    return top->is_loaded = true;
}

static bool combine(struct evaluation *e, uint8_t operation)
{
    if (e->depth < 2 || e->stack[e->depth - 1].base != CONSTANT)
        return false;
    const uint64_t right = e->stack[--e->depth].offset;
    struct term *left = &e->stack[e->depth - 1];
    if (operation == DW_OP_plus || operation == DW_OP_minus) {
        *(left->is_loaded ? &left->addend : &left->offset) +=
            operation == DW_OP_plus ? right : -right;
        return true;
    }
    left->offset = operation == DW_OP_and  ? left->offset & right
                   : operation == DW_OP_ge ? (int64_t)left->offset >= (int64_t)right
                                           : left->offset << right % 64;
    return left->base == CONSTANT;
}

static bool apply(struct evaluation *e, const Dwarf_Op *op)
{
    switch (op->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(e, CONSTANT, op->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return push(e, CONSTANT, op->number);
    case DW_OP_breg0 ... DW_OP_breg31:
        return push_register(e, op->atom - DW_OP_breg0, op->number);
    case DW_OP_bregx:
        return push_register(e, op->number, op->number2);
    case DW_OP_regx:
        return push_register(e, op->number, 0);
    case DW_OP_call_frame_cfa:
        return push(e, UNWIND_CFA, 0);
    case DW_OP_plus_uconst:
        return push(e, CONSTANT, op->number) && combine(e, DW_OP_plus);
    case DW_OP_plus:
    case DW_OP_minus:
    case DW_OP_and:
    case DW_OP_ge:
    case DW_OP_shl:
        return combine(e, op->atom);
    case DW_OP_deref:
        return load(e);
    default:
        return op->atom == DW_OP_stack_value;
    }
}

/* A register's expression gives the place where it is kept, unless its last step says otherwise. */
static bool reduce(struct evaluation e, const Dwarf_Op *ops, size_t count, bool is_place,
                   struct unwind_value *value)
{
    for (size_t i = 0; i < count; i++)
        if (!apply(&e, &ops[i]))
            return false;
    if (!e.depth || (is_place && ops[count - 1].atom != DW_OP_stack_value &&
                     ops[count - 1].atom != DW_OP_regx && !load(&e)))
        return false;
    const struct term top = e.stack[e.depth - 1];
    *value = (struct unwind_value){(int32_t)top.offset, (int32_t)top.addend, (uint8_t)top.base,
                                   top.is_loaded};
    return top.base != CONSTANT && (uint64_t)value->offset == top.offset &&
           (uint64_t)value->addend == top.addend;
}

static bool read_return_address(struct evaluation e, Dwarf_Frame *frame, int number,
                                struct unwind_rule *rule)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    if (number < 0 || libdw.dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return false;
    if (count)
        return reduce(e, ops, count, true, &rule->return_address);
    /* With no expression, it is either undefined or still in its register. */
    rule->is_outermost = ops != NULL;
    rule->return_address.base = (uint8_t)number;
    return rule->is_outermost || (unsigned)number < e.register_count;
}

static struct unwind_rule *read_rule(struct evaluation e, Dwarf_Frame *frame)
{
    struct unwind_rule rule = {0};
    struct unwind_value saved[UNWIND_REGISTERS];
    Dwarf_Op room[3], *ops;
    size_t count;
    const int return_number = libdw.dwarf_frame_info(frame, NULL, NULL, &rule.is_signal);
    if (libdw.dwarf_frame_cfa(frame, &ops, &count) != 0 ||
        !reduce(e, ops, count, false, &rule.cfa) ||
        !read_return_address(e, frame, return_number, &rule))
        return NULL;
    for (int number = 0; number < (int)e.register_count; number++) {
        if (libdw.dwarf_frame_register(frame, number, room, &ops, &count) == 0 &&
            reduce(e, ops, count, true, &saved[rule.count]))
            saved[rule.count++].target = (uint8_t)number;
    }
    struct unwind_rule *whole = mem_alloc(1, sizeof rule + rule.count * sizeof *saved);
    *whole = rule;
    memcpy(whole->saved, saved, rule.count * sizeof *saved);
    return whole;
}

static Dwarf_CFI *debug_frame(struct unwind_table *table)
{
    struct elf_file *const files[] = {table->binary.file, table->binary.debug};
    for (size_t i = 0; i < COUNT_OF(files) && !table->has_tried_debug_frame && !table->dwarf; i++)
        if (files[i] && dwarf_sections_keep_frames(files[i]))
            table->dwarf = dwarf_open(files[i]->elf);
    table->has_tried_debug_frame = true;
    return table->dwarf ? libdw.dwarf_getcfi(table->dwarf) : NULL;
}

static bool find_frame(Dwarf_CFI *frames, uint64_t address, Dwarf_Frame **frame)
{
    if (libdw.dwarf_cfi_addrframe(frames, address, frame) == 0)
        return true;
    /* Its "out of memory" may only mean that a damaged rule names a huge register, so clear it. */
    libdw.dwarf_errno();
    mem_check_room();
    return false;
}

static struct unwind_rule *find_rule(struct unwind_table *table, uint64_t address)
{
    address -= table->bias;
    Dwarf_Frame *frame;
    if (!find_frame(table->eh_frame, address, &frame) &&
        !find_frame(debug_frame(table), address, &frame))
        return NULL;
    const bool is_x86 = table->binary.file->machine == EM_X86_64;
    struct unwind_rule *rule = read_rule(
        (struct evaluation){.address = address,
                            .register_count = is_x86 ? X86_64_REGISTERS : UNWIND_REGISTERS},
        frame);
    free(frame);
    return rule;
}

static void close_table(struct unwind_table *table)
{
    if (table->eh_frame)
        libdw.dwarf_cfi_end(table->eh_frame);
    if (table->dwarf)
        libdw.dwarf_end(table->dwarf);
    binary_deinit(&table->binary);
    free(table);
}

/* Which mapping is the main program's is not known yet, so the named binary must show that it fits.
 */
static bool stands_for(const char *named, struct str path, const char *build_id)
{
    if (!named || !build_id[0])
        return named && str_equal(path_base(str_of(named)), path_base(path));
    struct error ignored;
    AUTO_ELF_FILE struct elf_file *file = elf_file_create(named, &ignored);
    return file && build_id_matches(file, build_id);
}

/* The whole file is in memory, and a recording may keep thousands of them open. */
static void drop_descriptor(struct elf_file *file)
{
    if (file) {
        close(file->fd);
        file->fd = -1;
    }
}

static struct unwind_table *open_table(const void *context, const struct profile *profile,
                                       const struct mapping *mapping, struct error *err)
{
    struct symbol_options options = *(const struct symbol_options *)context;
    const struct str path = profile_string(profile, mapping->file);
    const struct str build_id = profile_string(profile, mapping->build_id);
    options.build_id = NULL;
    if (!stands_for(options.binary, path, build_id.ptr))
        options.binary = NULL;
    AUTO_PROFILE struct profile alone;
    profile_init(&alone);
    vec_push(&alone.mappings, *mapping);
    alone.mappings.items->file = pool_intern(&alone.strings, path);
    alone.mappings.items->build_id = pool_intern(&alone.strings, build_id);

    struct unwind_table *table = mem_zeroed(1, sizeof *table);
    if (!libdw_load(err) || !symbols_locate(&alone, &options, err) ||
        !binary_init(&table->binary, &alone, alone.mappings.items, NEED_CALL_FRAMES, err)) {
        close_table(table);
        return NULL;
    }
    drop_descriptor(table->binary.file);
    drop_descriptor(table->binary.debug);
    table->bias = binary_bias(&table->binary, mapping);
    table->eh_frame = libdw.dwarf_getcfi_elf(table->binary.file->elf);
    return table;
}

struct unwind_source call_frames_source(const struct symbol_options *options)
{
    return (struct unwind_source){open_table, find_rule, close_table, options};
}
