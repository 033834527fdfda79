#include "input/format.h"

static const struct format *const formats[] = {&proto_format};

/* What an input is, if it is something that people mistake for a profile. */
static const char *describe_other(struct str head)
{
    const struct str text = str_trim(head);
    if (!head.len)
        return "the file is empty";
    if (str_starts_with(head, STR("go 1.")) && str_find(str_take(head, 16), STR(" trace")))
        return "this is a Go execution trace, not a profile; open it with 'go tool trace'";
    if (str_starts_with(text, STR("<!")) || str_starts_with(text, STR("<html")))
        return "this is an HTML page, not a profile";
    if (str_starts_with(text, STR("{\"")))
        return "this is JSON, but not a profile";
    return NULL;
}

const struct format *format_detect(struct str head, struct error *err)
{
    const char *other = describe_other(head);
    for (size_t i = 0; !other && i < COUNT_OF(formats); i++)
        if (formats[i]->recognizes(head))
            return formats[i];
    error_set(err, "%s", other ? other : "this is text, but in no format that cprof reads");
    return NULL;
}
