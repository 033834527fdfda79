#include "command/command.h"
#include "page/page.h"
#include "report/data.h"
#include "report/flame/flames.h"
#include "report/series/series.h"
#include "report/summary/summary.h"
#include "report/writers.h"

static const struct viewer browser = {0};
static const struct viewer kcachegrind = {"kcachegrind", NULL, "kcachegrind"};
static const struct viewer eog = {"eog", NULL, "eog"};
static const struct viewer evince = {"evince", NULL, "evince"};
static const struct viewer gv = {"gv", "--noantialias", "gv"};

#define DRAWN(format) .write = write_dot, .graphviz = (format), .extension = (format)
#define WITH_JSON(writer) .write_json = (writer), .formats = IN_JSON
#define TOP .write = write_top, .formats = IN_ALL, .shell_rows = 10

const struct report_kind report_table[] = {
    {"summary", NULL, "A first look at a profile, on one screen", .write = write_summary,
     .needs_for = summary_needs, .formats = IN_ALL, .needs = NEED_SUM | NEED_RUNS, .common = true},
    {"top", NULL, "The functions that cost most", TOP, .common = true},
    {"compare", NULL, "What changed from OLD to NEW, and whether that is beyond noise",
     .write = write_compare, .formats = IN_ALL, .needs = NEED_RUNS, .common = true,
     .compares = true},
    {"trend", NULL, "What grows over a series of profiles, or during one recording",
     .write = write_trend, .formats = IN_ALL, .needs = NEED_RUNS | NEED_TIMES | NEED_ROUNDS,
     .shell_rows = 10, .common = true},
    {"breakdown", "KEY", "Which value of a label, or which source, differs from the others",
     .write = write_breakdown, .formats = IN_ALL, .needs = NEED_RUNS, .needs_for = breakdown_needs,
     .shell_rows = 10, .common = true},
    {"list", "REGEX", "The source of matching functions, with the cost of each line",
     .write = write_list, WITH_JSON(write_list_json), .common = true},
    {"peek", "REGEX", "The callers and callees of matching functions", .write = write_peek,
     WITH_JSON(write_peek_json), .common = true},
    {"flame", NULL, "A flame graph as text", .write = write_flame, .common = true},
    {"flamegraph", NULL, "A flame graph as one interactive SVG file", .write = write_flamegraph,
     .extension = "svg", .common = true},
    {"web", NULL, "Open the call graph in a browser", DRAWN("svg"), .viewer = &browser,
     .common = true},
    {"text", NULL, "The same as top", TOP},
    {"tree", NULL, "Each function with its callers and callees", .write = write_tree,
     WITH_JSON(write_tree_json)},
    {"traces", NULL, "Every sample's stack", .write = write_traces, WITH_JSON(write_traces_json)},
    {"tags", NULL, "The cost of each value of each label", .write = write_tags, .formats = IN_ALL,
     .about_labels = true},
    {"disasm", "REGEX", "The machine code of matching functions, with the cost of each instruction",
     .write = write_disasm},
    {"weblist", "REGEX", "Open the source and machine code of matching functions in a browser",
     .write = write_weblist, .extension = "html", .viewer = &browser},
    {"folded", NULL, "One line for each stack, as flame graph tools read", .write = write_folded},
    {"html", NULL, "The web interface as one HTML file", .write = write_html, .extension = "html",
     .needs = NEED_SUM | NEED_RUNS},
    {"comments", NULL, "The profile's comments", .write = write_comments},
    {"raw", NULL, "The whole profile as text", .write = write_raw},
    {"proto", NULL, "The profile, merged and filtered, as profile.proto", .write = write_proto,
     .extension = "pb.gz"},
    {"topproto", NULL, "The rows of top as profile.proto", .write = write_topproto,
     .extension = "pb.gz"},
    {"callgrind", NULL, "The call graph in Callgrind's format", .write = write_callgrind,
     .extension = "callgraph.out"},
    {"dot", NULL, "The call graph in Graphviz's language", .write = write_dot},
    {"svg", NULL, "The call graph as SVG", DRAWN("svg")},
    {"png", NULL, "The call graph as PNG", DRAWN("png")},
    {"gif", NULL, "The call graph as GIF", DRAWN("gif")},
    {"pdf", NULL, "The call graph as PDF", DRAWN("pdf")},
    {"ps", NULL, "The call graph as PostScript", DRAWN("ps")},
    {"kcachegrind", NULL, "Open the call graph in KCachegrind", .write = write_callgrind,
     .extension = "grind", .viewer = &kcachegrind},
    {"eog", NULL, "Open the call graph in Eye of GNOME", DRAWN("svg"), .viewer = &eog},
    {"evince", NULL, "Open the call graph in Evince", DRAWN("pdf"), .viewer = &evince},
    {"gv", NULL, "Open the call graph in gv", DRAWN("ps"), .viewer = &gv},
};

const size_t report_count = COUNT_OF(report_table);

const struct report_kind *report_find(struct str name)
{
    for_each_report (kind)
        if (str_is(name, kind->name))
            return kind;
    return NULL;
}
