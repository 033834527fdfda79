/* The page itself: as the server sends it, and as the file that -html writes. */
#pragma once

#include "report/report.h"

report_writer write_html;

/* The page around its data, which is JSON. Only the script and style that carry `nonce` may run. */
void page_write(struct out *out, struct str title, struct str data, const char *nonce);
/* The content security policy that goes with it. The caller frees it. */
char *page_policy(const char *nonce);
