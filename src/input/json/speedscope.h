/* speedscope's format, which py-spy, rbspy and dotnet-trace write. */
#pragma once

#include "input/json/v8.h"

/* The frames may come after the profiles that use them, so all is kept. All zeros is empty. */
struct speedscope {
    VEC(struct js_frame) frames;
    VEC(struct speedscope_thread) threads;
    /*
     * Of all threads in turn: a stack, and for how much it ran. Until the frames are known, the
     * tree has the index of a frame in place of each location.
     */
    index_vec branches;
    VEC(double) weights;
    bool has_frames;
};

void speedscope_deinit(struct speedscope *file);
/* Reads the value of `key` if that is a member of such a file, and returns whether it is. */
bool speedscope_member(struct speedscope *file, struct json *json, struct str key,
                       struct stack_tree *tree);
MUST_CHECK bool speedscope_add(const struct speedscope *file, struct js_functions *functions,
                               struct stack_tree *tree, struct error *err);
