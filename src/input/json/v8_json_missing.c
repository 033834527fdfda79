#include "input/json/v8.h"

bool v8_parse_json(struct stream *stream, struct builder *builder, struct v8_profile *v8,
                   struct error *err)
{
    (void)stream, (void)builder, (void)v8;
    return fail(err, "this is a V8 profile, and cprof was built without yajl (libyajl-dev)");
}
