/* Cost over time, for the strip above the flame graph: `Timeline` in types.d.ts. */
#pragma once

#include "encode/json.h"
#include "report/report.h"

/* Writes members of the open object. The bars cover all of the recording, whatever -time says. */
MUST_CHECK bool timeline_write(const struct report *report, struct json *json, struct error *err);
