#include "web/site.h"

void parameters_init(struct parameters *parameters, const struct options *defaults)
{
    *parameters = (struct parameters){0};
    options_init_copy(&parameters->options, defaults);
}

void parameters_deinit(struct parameters *parameters)
{
    options_deinit(&parameters->options);
    free(parameters->pattern);
    free(parameters->search);
    vec_deinit(&parameters->zoom);
    vec_deinit(&parameters->replaced);
}

static bool set_zoom(index_vec *zoom, const char *text, struct error *err)
{
    zoom->len = 0;
    while (*text) {
        char *end;
        const unsigned long long key = strtoull(text, &end, 36);
        if (end == text || key > UINT32_MAX || (*end && *end != '.'))
            return fail(err, "z: this is not a path to zoom to");
        vec_push(zoom, (uint32_t)key);
        text = end + (*end == '.');
    }
    return true;
}

/* A list's first value replaces the command line's, and any more are added to it. */
static bool set_option(struct parameters *parameters, const struct option *option,
                       const char *value, struct error *err)
{
    if (!*value && option->type != OPTION_LIST && option->type != OPTION_STRING)
        return true;
    const uint32_t index = (uint32_t)(option - option_table);
    vec_for_each (replaced, &parameters->replaced)
        if (*replaced == index)
            return option_add(&parameters->options, option, str_of(option->name), value, err);
    vec_push(&parameters->replaced, index);
    return option_set(&parameters->options, option, str_of(option->name), value, err);
}

bool parameters_add(struct parameters *parameters, struct str key, struct str value,
                    struct error *err)
{
    if (memchr(value.ptr, '\0', value.len))
        return fail(err, "a parameter holds a NUL byte");
    AUTO_FREE char *text = str_dup(value);
    if (str_is(key, "z"))
        return set_zoom(&parameters->zoom, text, err);
    if (str_is(key, "round"))
        return str_to_int(value, &parameters->round) || fail(err, "round: this is not a number");
    if (str_is(key, "p") || str_is(key, "q")) {
        char **field = str_is(key, "p") ? &parameters->pattern : &parameters->search;
        free(*field);
        *field = value.len ? str_dup(value) : NULL;
    }
    for_each_option (option)
        if (option->url && str_is(key, option->url))
            return set_option(parameters, option, text, err);
    return true;
}
