#include "symbols/call_sites.h"

#include "symbols/resolve.h"

enum {
    LONGEST_CALL = 7,  /* in bytes, without prefixes */
    FEWEST_STRAYS = 3, /* a signal's frames are at no call either */
    ENOUGH_CALLERS = 200,
};

/* The length of the call that `code` starts with, or 0. */
static size_t x86_call_length(struct str code)
{
    const uint8_t *bytes = (const uint8_t *)code.ptr;
    if (code.len < 3)
        return 0;
    if (bytes[0] == 0xe8)
        return 5;
    if (bytes[0] != 0xff || (bytes[1] >> 3 & 7) != 2)
        return 0;
    const unsigned mode = bytes[1] >> 6;
    const bool indexed = mode != 3 && (bytes[1] & 7) == 4;
    const bool without_base = mode == 0 && (bytes[1 + indexed] & 7) == 5;
    return 2U + indexed + (mode == 1 ? 1 : mode == 2 || without_base ? 4 : 0);
}

static size_t arm64_call_length(struct str code)
{
    const uint32_t word = code.len >= 4 ? load_le32(code.ptr) : 0;
    const bool is_bl = word >> 26 == 0x25, is_blr = (word & 0xfefff000) == 0xd63f0000;
    return is_bl || is_blr ? 4 : 0;
}

/* Profilers give the return address, the byte before it, or the call's own address. */
static bool is_at_call(const struct elf_file *file, uint64_t address)
{
    vec_for_each (segment, &file->segments) {
        const uint64_t at = address - segment->address;
        if (!segment->executable || at > segment->file_size)
            continue;
        const struct str code = str_drop(file->bytes, segment->offset);
        for (size_t back = 0; back <= MIN(at, LONGEST_CALL); back++) {
            const struct str from = str_drop(code, at - back);
            const size_t length = file->machine == ELF_X86_64 ? x86_call_length(from)
                                  : (address - back) % 4 == 0 ? arm64_call_length(from)
                                                              : 0;
            if (length && (back == 0 || back == length || back == length - 1))
                return true;
        }
    }
    return false;
}

static bool can_tell(const struct binary *binary, const struct profile *p, uint32_t mapping)
{
    const struct elf_file *file = binary->file;
    /*
     * A process has more than one mapping, so a lone one and its stacks were made up by a tool.
     * Go gives the callers of inlined functions addresses of their own.
     */
    return !p->mappings.items[mapping].build_id && p->mappings.len > 1 && !file->go_build_id &&
           (file->machine == ELF_X86_64 || file->machine == ELF_ARM64) &&
           file->type != ELF_RELOCATABLE && !elf_file_is_debug_only(file);
}

/*
 * Lists some unnamed callers. Under a signal's trampoline or the kernel lies whatever instruction
 * was interrupted, so a callee brings one caller at most, and the kernel none.
 */
static void find_callers(const struct profile *p, uint32_t mapping, index_vec *callers)
{
    AUTO_FREE struct {
        bool as_caller, as_callee;
    } *used = mem_zeroed(p->locations.len, sizeof *used);
    for (size_t i = 0; i < p->samples.len && callers->len < ENOUGH_CALLERS; i++) {
        const struct span stack = p->samples.items[i].stack;
        for (uint32_t at = stack.first + 1; at < stack.first + stack.count; at++) {
            const uint32_t caller = p->frames.items[at], callee = p->frames.items[at - 1];
            const struct location *location = &p->locations.items[caller];
            if (location->mapping != mapping || used[caller].as_caller || used[callee].as_callee ||
                p->locations.items[callee].address >> 63 || !location_lacks_name(p, location))
                continue;
            used[caller].as_caller = used[callee].as_callee = true;
            vec_push(callers, caller);
        }
    }
}

bool call_sites_check(const struct binary *binary, const struct profile *p, uint32_t mapping,
                      struct error *err)
{
    if (!can_tell(binary, p, mapping))
        return true;
    AUTO_VEC index_vec callers = {0};
    find_callers(p, mapping, &callers);
    const uint64_t bias = binary_bias(binary, &p->mappings.items[mapping]);
    size_t strays = 0;
    vec_for_each (caller, &callers)
        strays += !is_at_call(binary->file, p->locations.items[*caller].address - bias);
    return strays < FEWEST_STRAYS || strays <= callers.len / 2 ||
           fail(err,
                "%s is of another build: %zu of %zu callers in the profile are at no call in it",
                binary->file->path, strays, callers.len);
}
