/* The data of the Source and Disassembly views, which share one shape: `Routine` in types.d.ts. */
#pragma once

#include "encode/json.h"
#include "report/report.h"

/* Each writes "count" and "routines", the costliest first, for the request's pattern. */
MUST_CHECK bool code_write_source(const struct report *report, struct json *json,
                                  struct error *err);
MUST_CHECK bool code_write_assembly(const struct report *report, struct json *json,
                                    struct error *err);
