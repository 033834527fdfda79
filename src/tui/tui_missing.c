#include "tui/tui.h"

bool tui_check(struct error *err)
{
    return fail(err, "this cprof was built without the libncurses-dev package, which -tui needs");
}

bool tui_run(const struct dataset *data, const struct options *options, struct error *err)
{
    (void)data, (void)options;
    return tui_check(err);
}

bool tui_watch(struct load_plan plan, const struct options *options, struct error *err)
{
    (void)plan, (void)options;
    return tui_check(err);
}
