#include "symbols/go_table.h"

#define MAGIC 0xfffffff1U

/* Words of the table's header, after its first 8 bytes. */
enum {
    HEADER_FUNCTION_COUNT = 0,
    HEADER_NAMES = 3,
    HEADER_UNIT_FILES,
    HEADER_FILES,
    HEADER_PROGRAMS,
    HEADER_FUNCTIONS,
};

/* Words of the runtime's record of the module, which starts with the table's address. */
enum {
    MODULE_NAMES = 1,
    MODULE_FIRST_FUNCTION = 20,
    MODULE_TEXT = 22,
    MODULE_FUNCTION_DATA = 40, /* until Go 1.26; it has moved on since */
    MODULE_WORDS = 64,
};

/* The 32-bit fields of a function. Its extra programs come next, and then its data. */
enum {
    FUNCTION_NAME = 1,
    FUNCTION_FILES = 5,
    FUNCTION_LINES,
    FUNCTION_PROGRAM_COUNT,
    FUNCTION_UNIT,
    FUNCTION_START_LINE,
    FUNCTION_FLAGS, /* the top byte counts its data */
    FUNCTION_FIELDS,
};
enum { PROGRAM_INLINED_CALL = 2, DATA_INLINED_CALLS = 3 };

/* The 32-bit fields of an inlined call. */
enum { CALL_KIND, CALL_NAME, CALL_SITE, CALL_START_LINE, CALL_FIELDS };

enum { MAX_INLINE_DEPTH = 200 };

/* The readers give zero or nothing for what lies outside their bytes. */
static uint64_t word_at(struct str bytes, size_t word_size, uint64_t index)
{
    if (index >= bytes.len / word_size)
        return 0;
    return word_size == 8 ? load_le64(bytes.ptr + 8 * index) : load_le32(bytes.ptr + 4 * index);
}

static uint32_t field_at(struct str bytes, uint64_t index)
{
    return (uint32_t)word_at(bytes, 4, index);
}

static struct str text_at(struct str bytes, uint32_t offset)
{
    bytes = str_drop(bytes, offset);
    return str_take(bytes, strnlen(bytes.ptr, bytes.len));
}

static uint32_t take_varint(struct str *bytes)
{
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32 && bytes->len; shift += 7) {
        const uint8_t byte = (uint8_t)bytes->ptr[0];
        *bytes = str_drop(*bytes, 1);
        value |= (uint32_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return value;
}

static struct str bytes_from(const struct elf_file *file, uint64_t address)
{
    vec_for_each (section, &file->sections)
        if (section->address && address - section->address < section->bytes.len)
            return str_drop(section->bytes, address - section->address);
    return STR("");
}

/*
 * A copy of a section as the loader would fill it in at the file's own addresses. In a
 * position-independent program, lld leaves each pointer zero and keeps its value in a relocation.
 */
static char *relocated_copy(const struct elf_file *file, struct section section)
{
    enum { RELOCATION_SIZE = 24 };
    char *copy = str_dup(section.bytes);
    const bool is_64_bit = str_starts_with(file->bytes, STR("\177ELF\2"));
    struct str rest = is_64_bit ? elf_file_section(file, ".rela.dyn").bytes : STR("");
    for (; rest.len >= RELOCATION_SIZE; rest = str_drop(rest, RELOCATION_SIZE)) {
        const uint64_t at = load_le64(rest.ptr) - section.address;
        const bool has_symbol = load_le32(rest.ptr + 12);
        if (!has_symbol && at < section.bytes.len && section.bytes.len - at >= 8)
            memcpy(copy + at, rest.ptr + 16, 8);
    }
    return copy;
}

/*
 * The module's record starts with the addresses of the table and of the table's names. That finds
 * the table too, to which an external linker may leave no section of its own.
 */
static struct str find_module(const struct elf_file *file, struct str data, size_t word_size)
{
    enum { LONGEST_HEADER = 1024 };
    for (; data.len; data = str_drop(data, word_size)) {
        const uint64_t address = word_at(data, word_size, 0);
        const uint64_t names = word_at(data, word_size, MODULE_NAMES) - address;
        const struct str table =
            names && names < LONGEST_HEADER ? bytes_from(file, address) : STR("");
        if (field_at(table, 0) == MAGIC && field_at(table, 1) >> 24 == word_size &&
            word_at(str_drop(table, 8), word_size, HEADER_NAMES) == names)
            break;
    }
    return data;
}

/* From Go 1.26 on, it is the word before the one that holds the address of the table's end. */
static uint64_t find_function_data(struct str module, size_t word_size, uint64_t table_size)
{
    const uint64_t table = word_at(module, word_size, 0);
    for (size_t i = MODULE_FUNCTION_DATA; i < MODULE_WORDS; i++)
        if (word_at(module, word_size, i + 1) == table + table_size &&
            word_at(module, word_size, i) - table < table_size)
            return word_at(module, word_size, i);
    return word_at(module, word_size, MODULE_FUNCTION_DATA);
}

static bool read_layout(struct go_table *go, const struct elf_file *file, struct str data,
                        size_t word_size)
{
    const struct str module = find_module(file, data, word_size);
    if (!module.len)
        return false;
    const struct str bytes = bytes_from(file, word_at(module, word_size, 0));
    const struct str header = str_drop(bytes, 8);
    *go = (struct go_table){
        .functions = str_drop(bytes, word_at(header, word_size, HEADER_FUNCTIONS)),
        .names = str_drop(bytes, word_at(header, word_size, HEADER_NAMES)),
        .unit_files = str_drop(bytes, word_at(header, word_size, HEADER_UNIT_FILES)),
        .files = str_drop(bytes, word_at(header, word_size, HEADER_FILES)),
        .programs = str_drop(bytes, word_at(header, word_size, HEADER_PROGRAMS)),
        .function_data = bytes_from(file, find_function_data(module, word_size, bytes.len)),
        .text = word_at(module, word_size, MODULE_TEXT),
        .quantum = (uint8_t)bytes.ptr[6],
    };
    go->function_count =
        MIN(word_at(header, word_size, HEADER_FUNCTION_COUNT), go->functions.len / 8);
    return go->text + field_at(go->functions, 0) ==
           word_at(module, word_size, MODULE_FIRST_FUNCTION);
}

/* The functions are listed as pairs of offsets, of code and record, and then comes the end. */
static uint64_t function_start(const struct go_table *go, size_t index)
{
    return go->text + field_at(go->functions, 2 * index);
}

static struct str function_record(const struct go_table *go, size_t index)
{
    return str_drop(go->functions, field_at(go->functions, 2 * index + 1));
}

void go_table_read_symbols(const struct go_table *go, symbol_vec *symbols)
{
    for (size_t i = 0; i < go->function_count; i++) {
        const struct symbol symbol = {
            function_start(go, i), function_start(go, i + 1),
            text_at(go->names, field_at(function_record(go, i), FUNCTION_NAME)), true};
        if (symbol.start < symbol.end && symbol.name.len)
            vec_push(symbols, symbol);
    }
}

/* A program is pairs of a change in value and the length of code it holds for. -1 is no value. */
static int32_t run_program(const struct go_table *go, uint32_t program, uint64_t offset)
{
    struct str rest = program ? str_drop(go->programs, program) : STR("");
    uint32_t value = UINT32_MAX;
    for (uint64_t end = 0; rest.len;) {
        const uint32_t change = take_varint(&rest);
        if (!change && end)
            break;
        value += change >> 1 ^ -(change & 1);
        end += (uint64_t)take_varint(&rest) * go->quantum;
        if (offset < end)
            return (int32_t)value;
    }
    return -1;
}

/* The records of the calls that were inlined into a function. False if it has none. */
static bool find_inlined_calls(const struct go_table *go, struct str function, struct str *calls)
{
    const uint64_t programs = field_at(function, FUNCTION_PROGRAM_COUNT);
    const uint32_t at = field_at(function, FUNCTION_FIELDS + programs + DATA_INLINED_CALLS);
    *calls = str_drop(go->function_data, at);
    return programs > PROGRAM_INLINED_CALL &&
           field_at(function, FUNCTION_FLAGS) >> 24 > DATA_INLINED_CALLS && at != UINT32_MAX;
}

/* The record of the inlined call that holds `offset`, or nothing. */
static struct str inlined_call(const struct go_table *go, struct str function, uint64_t offset)
{
    struct str calls;
    if (!find_inlined_calls(go, function, &calls))
        return STR("");
    const int32_t index =
        run_program(go, field_at(function, FUNCTION_FIELDS + PROGRAM_INLINED_CALL), offset);
    return index < 0 ? STR("") : str_drop(calls, (uint64_t)index * CALL_FIELDS * 4);
}

/* Go has moved things without changing the table's version, so this tries some inlined calls. */
static bool makes_sense(const struct go_table *go)
{
    enum { ENOUGH_CALLS = 32 };
    for (size_t i = 0, tried = 0; i < go->function_count && tried < ENOUGH_CALLS; i++) {
        struct str call;
        if (!find_inlined_calls(go, function_record(go, i), &call))
            continue;
        tried++;
        const uint32_t name = field_at(call, CALL_NAME);
        const bool starts_a_name = name < go->names.len && (!name || !go->names.ptr[name - 1]);
        if (!call.len || field_at(call, CALL_KIND) > UINT8_MAX || !starts_a_name ||
            field_at(call, CALL_SITE) >= function_start(go, i + 1) - function_start(go, i))
            return false;
    }
    return true;
}

void go_table_init(struct go_table *go, const struct elf_file *file)
{
    *go = (struct go_table){0};
    struct section section = elf_file_section(file, ".go.module");
    if (!section.size)
        section = elf_file_section(file, ".noptrdata");
    if (!section.bytes.len)
        return;
    AUTO_FREE char *copy = relocated_copy(file, section);
    const struct str data = {copy, section.bytes.len};
    if (!(read_layout(go, file, data, 8) || read_layout(go, file, data, 4)) || !makes_sense(go))
        *go = (struct go_table){
            .problem = "its table of Go functions is not laid out as in Go 1.20 to 1.27"};
}

static void add_frames(const struct go_table *go, struct str function, uint64_t offset,
                       struct frame_table *table, size_t index)
{
    for (unsigned depth = 0; depth < MAX_INLINE_DEPTH; depth++) {
        const struct str call = inlined_call(go, function, offset);
        const uint32_t name =
            call.len ? field_at(call, CALL_NAME) : field_at(function, FUNCTION_NAME);
        struct frame frame = {
            .function = pool_intern(&table->strings, text_at(go->names, name)),
            .start_line = (int32_t)(call.len ? field_at(call, CALL_START_LINE)
                                             : field_at(function, FUNCTION_START_LINE)),
        };
        const int32_t file = run_program(go, field_at(function, FUNCTION_FILES), offset);
        const int32_t line = run_program(go, field_at(function, FUNCTION_LINES), offset);
        if (file >= 0 && line >= 0) {
            const uint64_t slot = (uint64_t)field_at(function, FUNCTION_UNIT) + (uint32_t)file;
            frame.file =
                pool_intern(&table->strings, text_at(go->files, field_at(go->unit_files, slot)));
            frame.line = line;
        }
        frame_table_add(table, index, frame);
        if (!call.len)
            return;
        offset = field_at(call, CALL_SITE);
    }
}

void go_table_find_frames(const struct go_table *go, struct frame_table *table)
{
    size_t function = 0;
    for (size_t i = 0; i < table->addresses.len; i++) {
        const uint64_t address = table->addresses.items[i];
        while (function < go->function_count && function_start(go, function + 1) <= address)
            function++;
        if (function < go->function_count && address >= function_start(go, function) &&
            !table->stacks[i].count)
            add_frames(go, function_record(go, function), address - function_start(go, function),
                       table, i);
    }
}
