#include "options/options.h"

static const struct choice sort_keys[] = {
    [SORT_FLAT] = {"flat", "Sort by the cost of each function itself (the default)"},
    [SORT_CUM] = {"cum", "Sort by the cost of each function and all that it calls"},
    {0},
};

static const struct choice granularities[] = {
    [BY_DEFAULT] = {"", NULL},
    [BY_FUNCTIONS] = {"functions", "One row for each function (the default)"},
    [BY_FILEFUNCTIONS] = {"filefunctions", "One row for each function and file"},
    [BY_FILES] = {"files", "One row for each source file"},
    [BY_LINES] = {"lines", "One row for each source line"},
    [BY_ADDRESSES] = {"addresses", "One row for each instruction address"},
    [BY_PACKAGES] = {"packages", "One row for each package, crate or namespace"},
    {0},
};

static const struct choice color_modes[] = {
    [COLOR_AUTO] = {"auto", NULL},
    [COLOR_ALWAYS] = {"always", NULL},
    [COLOR_NEVER] = {"never", NULL},
    {0},
};

static const struct choice work_modes[] = {
    [WORK_AUTO] = {"auto", NULL},
    [WORK_SAME] = {"same", NULL},
    [WORK_VARIES] = {"varies", NULL},
    {0},
};

static const struct choice data_formats[] = {
    [FORMAT_TEXT] = {"text", NULL},
    [FORMAT_JSON] = {"json", NULL},
    [FORMAT_CSV] = {"csv", NULL},
    [FORMAT_MARKDOWN] = {"markdown", NULL},
    {0},
};

const char *const option_group_titles[GROUP_COUNT] = {
    [GROUP_COMMON] = "Common options",
    [GROUP_FILTER] = "More filters",
    [GROUP_SHAPE] = "What a report shows",
    [GROUP_COMPARE] = "Comparing",
    [GROUP_INPUT] = "Loading and symbols",
    [GROUP_WEB] = "The full-screen view and the web interface",
};

#define ROW(name, member, kind, in, shown_value, ...)                                              \
    {                                                                                              \
        name, OPTION_##kind, GROUP_##in, offsetof(struct options, member), shown_value,            \
            .help = __VA_ARGS__                                                                    \
    }
#define OPTION(field, ...) ROW(#field, field, __VA_ARGS__)
#define QUERY(field, ...) ROW(#field, query.field, __VA_ARGS__)
#define LOAD(field, ...) ROW(#field, load.field, __VA_ARGS__)

const struct option option_table[] = {
    OPTION(sort, SWITCHES, COMMON, "KEY", "What rows are sorted by", .url = "sort",
           .choices = sort_keys),
    OPTION(nodecount, INT, COMMON, "N", "Show at most N rows or boxes; 0 shows all",
           .initial = "-1", .url = "n"),
    QUERY(sample_index, STRING, COMMON, "TYPE", "The sample type to show, by name or number",
          .url = "si", .means = MEANS_SAMPLE_TYPE),
    QUERY(focus, LIST, COMMON, "REGEX", "Keep only the samples with a matching frame", .url = "f",
          .means = MEANS_FUNCTIONS),
    QUERY(ignore, LIST, COMMON, "REGEX", "Drop the samples with a matching frame", .url = "i",
          .means = MEANS_FUNCTIONS),
    QUERY(own, STRING, COMMON, "REGEX", "Charge the runtime and libraries to your own code",
          .url = "own", .means = MEANS_FUNCTIONS, .may_stand_alone = true),
    LOAD(base, LIST, COMMON, "SOURCE", "Subtract this profile", .means = MEANS_FILE),
    LOAD(diff_base, LIST, COMMON, "SOURCE", "Subtract this profile, and give shares of its total",
         .means = MEANS_FILE),
    OPTION(output, STRING, COMMON, "FILE", "Write the report to a file", .means = MEANS_FILE),
    OPTION(format, CHOICE, COMMON, "FORMAT", "How to write the report", .choices = data_formats),

    QUERY(hide, LIST, FILTER, "REGEX", "Remove matching frames from the stacks", .url = "h",
          .means = MEANS_FUNCTIONS),
    QUERY(show, LIST, FILTER, "REGEX", "Remove all other frames from the stacks", .url = "s",
          .means = MEANS_FUNCTIONS),
    QUERY(show_from, LIST, FILTER, "REGEX", "Start each stack at its outermost match", .url = "sf",
          .means = MEANS_FUNCTIONS),
    QUERY(prune_from, LIST, FILTER, "REGEX", "End each stack at its innermost match",
          .url = "prunefrom", .means = MEANS_FUNCTIONS),
    QUERY(focus_row, LIST, FILTER, "NAME",
          "Keep only the samples that pass through the row named NAME", .url = "fr",
          .means = MEANS_ROW),
    QUERY(ignore_row, LIST, FILTER, "NAME", "Drop the samples that pass through the row named NAME",
          .url = "ir", .means = MEANS_ROW),
    QUERY(hide_row, LIST, FILTER, "NAME", "Remove the frames of the row named NAME", .url = "hr",
          .means = MEANS_ROW),
    QUERY(tagfocus, LIST, FILTER, "[KEY=]TEST",
          "Keep only samples whose label matches, or is in a range", .url = "tf",
          .means = MEANS_LABEL_TEST),
    QUERY(tagignore, LIST, FILTER, "[KEY=]TEST",
          "Drop samples whose label matches, or is in a range", .url = "ti",
          .means = MEANS_LABEL_TEST),
    QUERY(tagshow, LIST, FILTER, "REGEX", "Keep only the labels with a matching key", .url = "ts",
          .means = MEANS_LABEL_KEYS),
    QUERY(taghide, LIST, FILTER, "REGEX", "Remove the labels with a matching key", .url = "th",
          .means = MEANS_LABEL_KEYS),
    QUERY(tagroot, STRING, FILTER, "KEY,...", "Add these labels' values as frames at the root",
          .url = "tagroot", .means = MEANS_LABEL_KEYS),
    QUERY(tagleaf, STRING, FILTER, "KEY,...", "Add these labels' values as frames at the leaf",
          .url = "tagleaf", .means = MEANS_LABEL_KEYS),
    QUERY(time, STRING, FILTER, "FROM:TO", "Keep this stretch of a recording: 2s:5s, 10s:, :500ms",
          .url = "time", .means = MEANS_STRETCH),
    QUERY(all_frames, BOOL, FILTER, NULL, "Keep the frames that the profile asks to have dropped",
          .url = "allframes"),
    QUERY(relative_percentages, BOOL, FILTER, NULL,
          "Give shares of what the filters leave, not of the whole", .url = "rel"),

    QUERY(granularity, SWITCHES, SHAPE, "KIND", "What one row stands for", .url = "g",
          .choices = granularities),
    QUERY(noinlines, BOOL, SHAPE, NULL, "Charge inlined code to the function that holds it",
          .url = "noinlines"),
    QUERY(showcolumns, BOOL, SHAPE, NULL, "Under -lines, give each source column its own row",
          .url = "showcolumns"),
    QUERY(short_names, BOOL, SHAPE, NULL, "Trim Go import paths and fold generic instantiations",
          .url = "short"),
    OPTION(nodefraction, FRACTION, SHAPE, "F", "Leave out rows below this share of the total",
           .initial = "0.005", .url = "nf"),
    OPTION(edgefraction, FRACTION, SHAPE, "F", "Leave out calls below this share of the total",
           .initial = "0.001", .url = "ef"),
    OPTION(trim, BOOL, SHAPE, NULL, "Leave out small rows (the default); -trim=false shows all",
           .initial = "true", .url = "trim"),
    OPTION(slices, INT, SHAPE, "N", "Cut one recording into N slices of time for -trend",
           .initial = "20", .url = "slices"),
    OPTION(groups, INT, SHAPE, "N", "Show N groups in -breakdown and sum the rest; 0 shows all",
           .initial = "-1", .url = "groups"),
    OPTION(call_tree, BOOL, SHAPE, NULL, "Keep each path to a function apart", .url = "calltree"),
    OPTION(inverted, BOOL, SHAPE, NULL, "Merge a flame graph's stacks from the leaves",
           .url = "inverted"),
    QUERY(unit, STRING, SHAPE, "UNIT", "Show values in this unit (ms, MB...), or auto",
          .initial = "minimum", .url = "unit", .means = MEANS_UNIT),
    QUERY(mean, BOOL, SHAPE, NULL, "Show the mean for each event, such as the delay for each wait",
          .url = "mean"),
    OPTION(divide_by, DIVISOR, SHAPE, "N", "Divide every value by N", .initial = "1"),
    OPTION(compact_labels, BOOL, SHAPE, NULL, "Leave out the header that describes the profile",
           .url = "compact"),
    OPTION(color, CHOICE, SHAPE, "WHEN", "Colour the text", .choices = color_modes),
    QUERY(source_path, STRING, SHAPE, "DIR:...", "Look for source files here",
          .means = MEANS_FOLDERS),
    QUERY(trim_path, STRING, SHAPE, "DIR:...", "Remove these prefixes from source file names",
          .means = MEANS_FOLDERS),
    OPTION(intel_syntax, BOOL, SHAPE, NULL, "Disassemble x86 code in Intel's syntax",
           .url = "intel"),

    OPTION(fail_if, LIST, COMPARE, "RULE",
           "With -compare, exit with 1 on a regression, such as 'flat>10%'", .url = "rule",
           .means = MEANS_RULE),
    LOAD(normalize, BOOL, COMPARE, NULL, "Scale the profile to the base's total first"),
    OPTION(per_second, BOOL, COMPARE, NULL,
           "Compare costs per second, for runs of different lengths", .url = "persec"),
    OPTION(work, CHOICE, COMPARE, "HOW", "Whether every run did the same amount of work",
           .url = "work", .choices = work_modes),
    OPTION(show_noise, BOOL, COMPARE, NULL, "Also list the changes that are within noise",
           .url = "noise"),
    OPTION(drop_negative, BOOL, COMPARE, NULL, "Leave out the rows that shrank", .url = "dropneg"),

    LOAD(watch, STRING, INPUT, "INTERVAL", "Load and report again and again; every 5s by default",
         .means = MEANS_INTERVAL, .may_stand_alone = true, .at_start = true),
    LOAD(rounds, INT, INPUT, "N", "Stop watching after this many rounds", .at_start = true),
    LOAD(skip_bad, BOOL, INPUT, NULL, "Go on without the sources that cannot be read",
         .at_start = true),
    LOAD(input_format, STRING, INPUT, "NAME", "Read every source as this format, such as folded",
         .at_start = true),
    LOAD(add_comment, STRING, INPUT, "TEXT", "Add a comment to the profile", .at_start = true),
    LOAD(seconds, INT, INPUT, "N", "Ask a server to profile for this long", .at_start = true),
    LOAD(timeout, INT, INPUT, "N", "Wait this many seconds for a server", .at_start = true),
    LOAD(tls_cert, STRING, INPUT, "FILE", "The client certificate to present to a server",
         .at_start = true, .means = MEANS_FILE),
    LOAD(tls_key, STRING, INPUT, "FILE", "That certificate's private key", .at_start = true,
         .means = MEANS_FILE),
    LOAD(tls_ca, STRING, INPUT, "FILE", "The authorities to verify a server against",
         .at_start = true, .means = MEANS_FILE),
    LOAD(symbolize, STRING, INPUT, "MODE",
         "How to find names: none, local, fastlocal, remote, force, demangle=STYLE",
         .at_start = true),
    LOAD(buildid, STRING, INPUT, "ID", "The main binary's build ID, if the profile lacks it",
         .at_start = true),
    OPTION(tools, STRING, INPUT, "DIR:...", "Look for binary tools such as objdump here",
           .at_start = true, .means = MEANS_FOLDERS),

    OPTION(tui, BOOL, WEB, NULL, "Explore on the whole screen of this terminal", .at_start = true),
    OPTION(http, STRING, WEB, "[HOST]:[PORT]", "Serve the web interface", .at_start = true),
    OPTION(no_browser, BOOL, WEB, NULL, "With -http, do not open a browser", .at_start = true),
};

const size_t option_count = COUNT_OF(option_table);

const struct shorthand shorthand_table[] = {
    {"total_delay", "delay", false},           {"mean_delay", "delay", true},
    {"contentions", "contentions", false},     {"inuse_space", "inuse_space", false},
    {"inuse_objects", "inuse_objects", false}, {"alloc_space", "alloc_space", false},
    {"alloc_objects", "alloc_objects", false},
};

const size_t shorthand_count = COUNT_OF(shorthand_table);
