/* The reports that show machine code. */
#pragma once

#include "report/report.h"

report_writer write_disasm, write_weblist;
