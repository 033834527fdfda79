#include "util/vec.h"

void *vec_grow(void *items, size_t len, size_t *cap, size_t extra, size_t item_size)
{
    if (extra > SIZE_MAX / 4 - len)
        out_of_memory();
    const bool borrowed = *cap == 0;
    /* A middling array tends to go on, and room that is never used costs less than copies do. */
    const size_t size = *cap * item_size, factor = size >= 128 << 10 && size < 2 << 20 ? 8 : 2;
    *cap = MAX(MAX(len + extra + 1, *cap * factor), 8);
    void *grown = mem_resize(borrowed ? NULL : items, *cap, item_size);
    if (borrowed && len)
        memcpy(grown, items, len * item_size);
    return grown;
}

void string_list_add(string_list *list, const char *text)
{
    vec_push(list, mem_strdup(text));
}

bool string_list_has(const string_list *list, const char *text)
{
    vec_for_each (each, list)
        if (strcmp(*each, text) == 0)
            return true;
    return false;
}

void string_list_deinit(string_list *list)
{
    vec_for_each (text, list)
        free(*text);
    vec_deinit(list);
}
