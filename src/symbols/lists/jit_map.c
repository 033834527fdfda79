/* Each line of /tmp/perf-PID.map is "START SIZE name", with both numbers in hex. */
#include <errno.h>

#include "profile/jit_names.h"
#include "symbols/lists/lists.h"
#include "symbols/search.h"
#include "util/path.h"
#include "util/scan.h"

/* A map that was copied from another machine may be among the binaries. */
static struct list_file open_map(const char *path)
{
    CLEANUP(string_list_deinit) string_list folders = {0};
    search_folders(&folders);
    vec_for_each (folder, &folders) {
        AUTO_FREE char *copy = path_join(str_of(*folder), path_base(str_of(path)));
        const struct list_file list = list_file_open(copy);
        if (list.file)
            return list;
    }
    return list_file_open(path);
}

bool jit_map_find_frames(const char *path, struct frame_table *table, struct error *err)
{
    AUTO_LIST_FILE struct list_file list = open_map(path);
    if (!list.file)
        return fail(err,
                    "%s: %s; Node.js writes it with --perf-basic-prof, and Java with 'jcmd PID "
                    "Compiler.perfmap'",
                    path, strerror(errno));
    /* Where code has taken the place of other code, the later line counts. */
    AUTO_FREE string_id *names = mem_zeroed(table->addresses.len, sizeof *names);
    for (uint64_t start, size; list_file_next(&list);) {
        if (!scan(&list.line, "%x %x ", &start, &size))
            continue;
        string_id name = 0;
        for (size_t i = vec_count_below(&table->addresses, start);
             i < table->addresses.len && table->addresses.items[i] - start < size; i++)
            names[i] = name = name ? name : pool_intern(&table->strings, list.line);
    }
    for (size_t i = 0; i < table->addresses.len; i++)
        if (names[i])
            frame_table_add(table, i, (struct frame){names[i]});
    jit_rename_frames(table);
    return true;
}

void jit_rename_frames(struct frame_table *table)
{
    AUTO_OUT struct out scratch = {0};
    vec_for_each (frame, &table->frames) {
        const struct jit_name name =
            jit_name_parse(pool_get(&table->strings, frame->function), &scratch);
        frame->function = pool_intern(&table->strings, name.function);
        frame->readable = true;
        frame->start_line = name.line;
        if (!frame->line) {
            frame->file = pool_intern(&table->strings, name.file);
            frame->line = name.line;
        }
    }
}
