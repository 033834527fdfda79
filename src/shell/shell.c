#include "shell/shell.h"

enum exit_status shell_run(struct dataset *data, const struct options *options)
{
    (void)data, (void)options;
    notice("the shell is not written yet");
    return EXIT_ERROR;
}
