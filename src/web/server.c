#include "web/server.h"

bool web_serve(const struct dataset *data, const struct options *options, struct error *err)
{
    (void)data, (void)options;
    return fail(err, "the web interface is not written yet");
}
