#include "web/server.h"

bool web_serve(const struct dataset *data, const struct options *options, struct error *err)
{
    (void)data, (void)options;
    return fail(err, "this cprof was built without the libmicrohttpd-dev package, which -http "
                     "needs; -html writes the same page as a file");
}

bool web_watch(struct load_plan plan, const struct options *options, struct error *err)
{
    (void)plan;
    return web_serve(NULL, options, err);
}
