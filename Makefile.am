AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(REQUIRED_CFLAGS)
# Fused multiply-adds would change the last digit of some printed values. A char is signed on
# x86-64 and macOS, and so here on every system.
AM_CFLAGS = -std=gnu11 -pthread -ffp-contract=off -fsigned-char $(WARN_CFLAGS)
LDADD = libcprof.a $(REQUIRED_LIBS)
ARFLAGS = cr

bin_PROGRAMS = cprof
dist_bin_SCRIPTS = src/cli/cprof-bench
cprof_SOURCES = src/cli/main.c

# Everything but main(), shared by the program, the tests and the fuzzers.
noinst_LIBRARIES = libcprof.a
libcprof_a_SOURCES = \
	src/util/amount.c src/util/amount.h \
	src/util/arena.c src/util/arena.h \
	src/util/base.h \
	src/util/blot.c src/util/blot.h \
	src/util/error.c src/util/error.h \
	src/util/flate.h \
	src/util/groups.c src/util/groups.h \
	src/util/os/clock.h \
	src/util/os/cores.c src/util/os/cores.h \
	src/util/os/descriptor.c src/util/os/descriptor.h \
	src/util/os/dynlib.c src/util/os/dynlib.h \
	src/util/os/infile.c src/util/os/infile.h \
	src/util/os/memory.c src/util/os/memory.h \
	src/util/os/memrchr.c \
	src/util/os/monitor.c src/util/os/monitor.h \
	src/util/os/outfile.c src/util/os/outfile.h \
	src/util/os/parallel.c src/util/os/parallel.h \
	src/util/os/process.c src/util/os/process.h \
	src/util/os/tempfile.c src/util/os/tempfile.h \
	src/util/out.c src/util/out.h \
	src/util/path.c src/util/path.h \
	src/util/pattern.c src/util/pattern.h \
	src/util/pool.c src/util/pool.h \
	src/util/quote.c src/util/quote.h \
	src/util/re2.c src/util/re2.h \
	src/util/scan.c src/util/scan.h \
	src/util/shell_word.c src/util/shell_word.h \
	src/util/sort.c src/util/sort.h \
	src/util/str.c src/util/str.h \
	src/util/table.c src/util/table.h \
	src/util/task.c src/util/task.h \
	src/util/text.c src/util/text.h \
	src/util/url.c src/util/url.h \
	src/util/vec.c src/util/vec.h

libcprof_a_SOURCES += \
	src/profile/builder.c src/profile/builder.h \
	src/profile/fields.h \
	src/profile/import.h \
	src/profile/jit_names.c src/profile/jit_names.h \
	src/profile/merge.c src/profile/merge.h \
	src/profile/merge_header.c \
	src/profile/merge_samples.c \
	src/profile/names.c src/profile/names.h \
	src/profile/normalize.c \
	src/profile/profile.c src/profile/profile.h \
	src/profile/quantity.c src/profile/quantity.h \
	src/profile/stretch.c src/profile/stretch.h \
	src/profile/units.c src/profile/units.h \
	src/profile/unwind.h \
	src/profile/write.c src/profile/write.h

libcprof_a_SOURCES += \
	src/input/folded/detect.c \
	src/input/folded/folded.h \
	src/input/folded/line.c \
	src/input/folded/read.c \
	src/input/format.h \
	src/input/formats.c \
	src/input/go/count.c \
	src/input/go/dump.c \
	src/input/go/text.c src/input/go/text.h \
	src/input/ids.c src/input/ids.h \
	src/input/input.c src/input/input.h \
	src/input/jfr/chunk.c src/input/jfr/chunk.h \
	src/input/jfr/java.c src/input/jfr/java.h \
	src/input/jfr/jfr.c \
	src/input/jfr/metadata.c \
	src/input/jfr/settings.c src/input/jfr/settings.h \
	src/input/json/document.c \
	src/input/json/js_functions.c \
	src/input/json/packed.h \
	src/input/json/parser.c src/input/json/parser.h \
	src/input/json/spans.c src/input/json/spans.h \
	src/input/json/speedscope.c src/input/json/speedscope.h \
	src/input/json/stack_tree.c src/input/json/stack_tree.h \
	src/input/json/tokens.h \
	src/input/json/trace_events.c src/input/json/trace_events.h \
	src/input/json/v8.h \
	src/input/json/v8_cpu.c \
	src/input/json/v8_heap.c \
	src/input/json/v8_samples.c \
	src/input/legacy/contention.c \
	src/input/legacy/cpu.c \
	src/input/legacy/heap.c \
	src/input/legacy/java.c \
	src/input/legacy/jemalloc.c \
	src/input/legacy/legacy.c src/input/legacy/legacy.h \
	src/input/legacy/memory_map.c src/input/legacy/memory_map.h \
	src/input/legacy/thread.c \
	src/input/not_profiles.c \
	src/input/perf/data.c src/input/perf/data.h \
	src/input/perf/lane.c src/input/perf/lane.h \
	src/input/perf/layout.h \
	src/input/perf/line.c src/input/perf/line.h \
	src/input/perf/names.c src/input/perf/names.h \
	src/input/perf/order.c src/input/perf/order.h \
	src/input/perf/processes.c src/input/perf/processes.h \
	src/input/perf/recording.c src/input/perf/recording.h \
	src/input/perf/samples.c src/input/perf/samples.h \
	src/input/perf/script.c \
	src/input/perf/stacks.c src/input/perf/stacks.h \
	src/input/perf/through_perf.c src/input/perf/through_perf.h \
	src/input/perf/unwind.c src/input/perf/unwind.h \
	src/input/proto/link.c \
	src/input/proto/proto.c src/input/proto/proto.h \
	src/input/proto/short_ids.c src/input/proto/short_ids.h \
	src/input/proto/wire.h \
	src/input/stream/codec.h \
	src/input/stream/decompress.c \
	src/input/stream/http.h \
	src/input/stream/lines.c src/input/stream/lines.h \
	src/input/stream/read_ahead.c \
	src/input/stream/stream.c src/input/stream/stream.h \
	src/input/stream/utf16.c \
	src/input/trace/events.h \
	src/input/trace/generation.c src/input/trace/generation.h \
	src/input/trace/goroutine.c src/input/trace/goroutine.h \
	src/input/trace/ledger.c src/input/trace/ledger.h \
	src/input/trace/shard.c src/input/trace/shard.h \
	src/input/trace/step_list.c src/input/trace/step_list.h \
	src/input/trace/steps.c src/input/trace/steps.h \
	src/input/trace/tables.c src/input/trace/tables.h \
	src/input/trace/tasks.c src/input/trace/tasks.h \
	src/input/trace/trace.c

libcprof_a_SOURCES += \
	src/symbols/binary.c src/symbols/binary.h \
	src/symbols/call_frames.h \
	src/symbols/call_sites.c src/symbols/call_sites.h \
	src/symbols/debug_info.h \
	src/symbols/demangle.c src/symbols/demangle.h \
	src/symbols/dwarf_names.h \
	src/symbols/dwarf_package.h \
	src/symbols/dwarf_sections.h \
	src/symbols/elf_file.h \
	src/symbols/frames.c src/symbols/frames.h \
	src/symbols/go_table.c src/symbols/go_table.h \
	src/symbols/lists/jit_map.c \
	src/symbols/lists/kernel.c \
	src/symbols/lists/list_file.c \
	src/symbols/lists/lists.h \
	src/symbols/objdump.c src/symbols/objdump.h \
	src/symbols/plt.c src/symbols/plt.h \
	src/symbols/replaced.c src/symbols/replaced.h \
	src/symbols/resolve.c src/symbols/resolve.h \
	src/symbols/search.c src/symbols/search.h \
	src/symbols/slides.c src/symbols/slides.h \
	src/symbols/source/comments.c \
	src/symbols/source/finder.c src/symbols/source/finder.h \
	src/symbols/source/kinds.c \
	src/symbols/source/places.c src/symbols/source/places.h \
	src/symbols/source/text.c src/symbols/source/text.h \
	src/symbols/source/tree.c src/symbols/source/tree.h \
	src/symbols/symbolize.c src/symbols/symbolize.h \
	src/symbols/unnamed.c \
	src/symbols/vdso.c

libcprof_a_SOURCES += \
	src/load/dataset.c src/load/dataset.h \
	src/load/fetch.c src/load/fetch.h \
	src/load/fleet.c src/load/fleet.h \
	src/load/fleet_names.c \
	src/load/options.h \
	src/load/remote_symbols.c src/load/remote_symbols.h \
	src/load/runs.c src/load/runs.h \
	src/load/watch.c src/load/watch.h

libcprof_a_SOURCES += \
	src/query/call_tree.c src/query/call_tree.h \
	src/query/call_tree_walk.c \
	src/query/callees.c src/query/callees.h \
	src/query/digest/activity.c src/query/digest/activity.h \
	src/query/digest/digest.c src/query/digest/digest.h \
	src/query/edges.c src/query/edges.h \
	src/query/filter_labels.c \
	src/query/filter_names.c \
	src/query/filter_rows.c \
	src/query/filters.h \
	src/query/graph.c src/query/graph.h \
	src/query/graph_inlining.c \
	src/query/graph_picture.c \
	src/query/graph_tags.c \
	src/query/label_test.c src/query/label_test.h \
	src/query/label_totals.c src/query/label_totals.h \
	src/query/listing.c src/query/listing.h \
	src/query/marks.c src/query/marks.h \
	src/query/neighbours.c src/query/neighbours.h \
	src/query/nodes.c src/query/nodes.h \
	src/query/own/evidence.c src/query/own/evidence.h \
	src/query/own/filter.c \
	src/query/own/own.c src/query/own/own.h \
	src/query/query.h \
	src/query/quota.c src/query/quota.h \
	src/query/ranking.c src/query/ranking.h \
	src/query/search.c src/query/search.h \
	src/query/stacks.c src/query/stacks.h \
	src/query/view.c src/query/view.h \
	src/query/walkers.c src/query/walkers.h

libcprof_a_SOURCES += \
	src/compare/benchmarks.c src/compare/benchmarks.h \
	src/compare/blame.c \
	src/compare/calls.c src/compare/calls.h \
	src/compare/checkouts.c src/compare/checkouts.h \
	src/compare/compare.c src/compare/compare.h \
	src/compare/gate.c src/compare/gate.h \
	src/compare/ledger.h \
	src/compare/match.c \
	src/compare/moves.c \
	src/compare/noise.c src/compare/noise.h \
	src/compare/pace.c src/compare/pace.h \
	src/compare/packed.h \
	src/compare/rows.c src/compare/rows.h \
	src/compare/rules.c src/compare/rules.h \
	src/compare/sampling.c src/compare/sampling.h \
	src/compare/series/grid.c src/compare/series/grid.h \
	src/compare/series/outliers.c src/compare/series/outliers.h \
	src/compare/series/trend.c src/compare/series/trend.h \
	src/compare/sides.c src/compare/sides.h \
	src/compare/supply.h \
	src/compare/tally.c src/compare/tally.h

libcprof_a_SOURCES += \
	src/encode/csv.c src/encode/csv.h \
	src/encode/json.c src/encode/json.h \
	src/encode/markdown.c src/encode/markdown.h \
	src/encode/markup.c src/encode/markup.h \
	src/encode/sheet.c src/encode/sheet.h

libcprof_a_SOURCES += \
	src/options/options.c src/options/options.h \
	src/options/table.c

libcprof_a_SOURCES += \
	src/report/assets.c src/report/assets.h \
	src/report/callgrind/callgrind.c src/report/callgrind/callgrind.h \
	src/report/callgrind/names.c src/report/callgrind/names.h \
	src/report/callgrind/tree.c \
	src/report/callgrind/writer.c \
	src/report/cells.c \
	src/report/code/assembly.c src/report/code/assembly.h \
	src/report/code/disasm.c \
	src/report/code/list.c \
	src/report/code/list_json.c \
	src/report/code/source_listing.c src/report/code/source_listing.h \
	src/report/code/weblist.c \
	src/report/compare/compare.c src/report/compare/compare.h \
	src/report/compare/data.c \
	src/report/compare/outcomes.c \
	src/report/compare/rows.c \
	src/report/compare/text.c \
	src/report/compare/words.c \
	src/report/data.c src/report/data.h \
	src/report/dot.c src/report/dot.h \
	src/report/dot_tags.c \
	src/report/flame/flame.c \
	src/report/flame/flamegraph.c \
	src/report/flame/flames.c src/report/flame/flames.h \
	src/report/flame/folded.c \
	src/report/flame/name_list.c src/report/flame/name_list.h \
	src/report/legend.c \
	src/report/proto.c \
	src/report/raw.c \
	src/report/report.c src/report/report.h \
	src/report/report_graph.c \
	src/report/series/breakdown.c src/report/series/breakdown.h \
	src/report/series/breakdown_table.c \
	src/report/series/series.c src/report/series/series.h \
	src/report/series/trend.c \
	src/report/summary/about.c \
	src/report/summary/commands.c \
	src/report/summary/json.c \
	src/report/summary/lines.c \
	src/report/summary/rows.c src/report/summary/rows.h \
	src/report/summary/summary.c src/report/summary/summary.h \
	src/report/tags.c \
	src/report/top.c \
	src/report/traces.c \
	src/report/tree.c \
	src/report/tree_json.c \
	src/report/writers.h

libcprof_a_SOURCES += \
	src/page/calls.c \
	src/page/code.c src/page/code.h \
	src/page/data.c src/page/data.h \
	src/page/html.c \
	src/page/page.h \
	src/page/sums.c \
	src/page/timeline.c src/page/timeline.h

libcprof_a_SOURCES += \
	src/command/command.c src/command/command.h \
	src/command/console.c src/command/console.h \
	src/command/deliver.c \
	src/command/help.c src/command/help.h \
	src/command/reports.c

libcprof_a_SOURCES += \
	src/tui/draw.h \
	src/tui/explorer.h \
	src/tui/palette.h \
	src/tui/scene.h \
	src/tui/screen.h \
	src/tui/signals.h \
	src/tui/tui.h

libcprof_a_SOURCES += \
	src/shell/about.c src/shell/about.h \
	src/shell/complete.c src/shell/complete.h \
	src/shell/history.c src/shell/history.h \
	src/shell/interrupt.c src/shell/interrupt.h \
	src/shell/job.c src/shell/job.h \
	src/shell/prompt.c src/shell/prompt.h \
	src/shell/readline.h \
	src/shell/session.c src/shell/session.h \
	src/shell/shell.c src/shell/shell.h \
	src/shell/syntax.c src/shell/syntax.h

libcprof_a_SOURCES += \
	src/web/feed.c src/web/feed.h \
	src/web/listener.c src/web/listener.h \
	src/web/parameters.c \
	src/web/server.h \
	src/web/site.c src/web/site.h

libcprof_a_SOURCES += \
	src/cli/args.c src/cli/args.h \
	src/cli/completion.c \
	src/cli/repeat.c src/cli/repeat.h \
	src/cli/usage.c

# Each optional library, or what stands in for it.
if WITH_ISAL
libcprof_a_SOURCES += src/input/stream/gzip_isal.c src/util/flate_isal.c
LDADD += -lisal
else
libcprof_a_SOURCES += src/input/stream/gzip_zlib.c src/util/flate_zlib.c
endif
if WITH_ZSTD
libcprof_a_SOURCES += src/input/stream/zstd.c
else
libcprof_a_SOURCES += src/input/stream/zstd_missing.c
endif
if WITH_LZ4
libcprof_a_SOURCES += src/input/stream/lz4.c
else
libcprof_a_SOURCES += src/input/stream/lz4_missing.c
endif
if WITH_CURL
libcprof_a_SOURCES += src/input/stream/http.c
else
libcprof_a_SOURCES += src/input/stream/http_missing.c
endif
if WITH_YAJL
libcprof_a_SOURCES += src/input/json/tokens_yajl.c
else
libcprof_a_SOURCES += src/input/json/tokens_missing.c
endif
if WITH_ELFUTILS
libcprof_a_SOURCES += src/symbols/call_frames.c src/symbols/debug_info.c \
	src/symbols/dwarf_names.c \
	src/symbols/dwarf_package.c src/symbols/dwarf_sections.c src/symbols/elf_file.c
else
libcprof_a_SOURCES += src/symbols/elfutils_missing.c
endif
if WITH_LIBIBERTY
libcprof_a_SOURCES += src/symbols/demangle_libiberty.c
LDADD += -liberty
else
libcprof_a_SOURCES += src/symbols/demangle_missing.c
endif
if WITH_NCURSESW
libcprof_a_SOURCES += \
	src/tui/command_line.c \
	src/tui/draw.c \
	src/tui/explorer.c \
	src/tui/flame.c \
	src/tui/frame.c \
	src/tui/help.c \
	src/tui/keys.c \
	src/tui/palette.c \
	src/tui/scene.c \
	src/tui/screen.c \
	src/tui/signals.c \
	src/tui/source.c \
	src/tui/top.c \
	src/tui/tui.c
else
libcprof_a_SOURCES += src/tui/tui_missing.c
endif
if WITH_MICROHTTPD
libcprof_a_SOURCES += src/web/server.c
else
libcprof_a_SOURCES += src/web/server_missing.c
endif

nodist_libcprof_a_SOURCES = proto/profile.pb-c.c proto/profile.pb-c.h
BUILT_SOURCES = config.h proto/profile.pb-c.h
MAINTAINERCLEANFILES = $(nodist_libcprof_a_SOURCES)
EXTRA_DIST = bootstrap .ci/cross proto/profile.proto $(nodist_libcprof_a_SOURCES)

proto/profile.pb-c.c: proto/profile.pb-c.h
proto/profile.pb-c.h: proto/profile.proto
	$(AM_V_GEN)$(MKDIR_P) proto && \
	$(PROTOC) --proto_path=$(srcdir) --c_out=. $(srcdir)/proto/profile.proto

# The page's files become the insides of C arrays. Its scripts share one scope, in this order.
page = $(srcdir)/src/page
flame = $(srcdir)/src/report/flame
name_scripts = $(flame)/pattern.js $(flame)/names.js
flamegraph_scripts = $(name_scripts) $(flame)/flamegraph.js
page_scripts = $(name_scripts) $(page)/dom.js $(page)/state.js $(page)/values.js $(page)/tree.js \
	$(page)/backend.js $(page)/search.js $(page)/canvas.js $(page)/flame.js $(page)/panel.js \
	$(page)/tables.js $(page)/compare.js $(page)/code.js $(page)/graph.js $(page)/toolbar.js \
	$(page)/timeline.js $(page)/live.js $(page)/series.js \
	$(page)/summary.js $(page)/main.js
page_styles = $(page)/frame.css $(page)/views.css
assets = assets/page_script.inc assets/page_style.inc assets/page_body.inc \
	assets/flamegraph_script.inc assets/flamegraph_style.inc
embed = $(AM_V_GEN)$(MKDIR_P) assets && od -An -v -tu1 >$@.tmp
embedded = && sed 's/[0-9][0-9]*/&,/g' $@.tmp >$@ && rm $@.tmp

assets/page_script.inc: $(page_scripts)
	$(embed) $(page_scripts) $(embedded)
assets/page_style.inc: $(page_styles)
	$(embed) $(page_styles) $(embedded)
assets/page_body.inc: $(page)/body.html
	$(embed) $(page)/body.html $(embedded)
assets/flamegraph_script.inc: $(flamegraph_scripts)
	$(embed) $(flamegraph_scripts) $(embedded)
assets/flamegraph_style.inc: $(flame)/flamegraph.css
	$(embed) $(flame)/flamegraph.css $(embedded)

BUILT_SOURCES += $(assets)
CLEANFILES = $(assets)
EXTRA_DIST += $(page_scripts) $(page_styles) $(page)/body.html $(page)/types.d.ts \
	$(flame)/flamegraph.js $(flame)/flamegraph.css

dist_man_MANS = man/cprof.1 man/cprof-bench.1
dist_doc_DATA = README.md NEWS.md
guidesdir = $(docdir)/docs
dist_guides_DATA = \
	docs/architecture.md \
	docs/building.md \
	docs/ci.md \
	docs/compatibility.md \
	docs/flamegraph.svg \
	docs/flamegraphs.md \
	docs/inputs.md \
	docs/limits.md \
	docs/native.md \
	docs/output.md \
	docs/performance.md \
	docs/services.md \
	docs/shell.md \
	docs/slow.md \
	docs/sources.md \
	docs/tui.svg \
	docs/waits.md \
	docs/web.md

# The program writes its own completion scripts, so a cross build goes without them.
if NATIVE_BUILD
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
bashcompletion_DATA = completion/cprof
zshcompletion_DATA = completion/_cprof
CLEANFILES += $(bashcompletion_DATA) $(zshcompletion_DATA)
endif
completion/cprof: cprof$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completion && ./cprof -completion=bash >$@
completion/_cprof: cprof$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) completion && ./cprof -completion=zsh >$@

# `make bench` times everything beside its fastest peer: see docs/performance.md.
EXTRA_PROGRAMS = tests/bench/generate tests/bench/timed
tests_bench_timed_LDADD =
EXTRA_DIST += \
	tests/bench/bench.py \
	tests/bench/convert.py \
	tests/bench/inputs.py \
	tests/bench/jobs.py \
	tests/bench/programs \
	tests/bench/rows.py \
	tests/bench/table.py
CLEANFILES += $(EXTRA_PROGRAMS)
bench: all
	$(MAKE) $(AM_MAKEFLAGS) tests/bench/generate$(EXEEXT) tests/bench/timed$(EXEEXT)
	python3 -B $(srcdir)/tests/bench/bench.py --build . $(BENCH_FLAGS)
.PHONY: bench

# Tests: C programs in tests/unit, and Python's unittest modules in tests that drive the program.
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = python3 -B
AM_TESTS_ENVIRONMENT = CPROF=$(abs_builddir)/cprof CPROF_FEATURES='$(FEATURES)' CC='$(CC)'; \
	export CPROF CPROF_FEATURES CC;
UNIT_TESTS = \
	tests/unit/amounts \
	tests/unit/calls \
	tests/unit/flate \
	tests/unit/noise \
	tests/unit/patterns \
	tests/unit/properties \
	tests/unit/quantities \
	tests/unit/sheet \
	tests/unit/short_ids \
	tests/unit/sort \
	tests/unit/tallies \
	tests/unit/tasks \
	tests/unit/text_width \
	tests/unit/wire_reader
PYTHON_TESTS = \
	tests/test_bench_script.py \
	tests/test_bootstrap.py \
	tests/test_cli.py \
	tests/test_compare.py \
	tests/test_fetch.py \
	tests/test_flame.py \
	tests/test_formats_out.py \
	tests/test_fuzz_inputs.py \
	tests/test_go_trace.py \
	tests/test_inputs.py \
	tests/test_jfr.py \
	tests/test_json_inputs.py \
	tests/test_large_values.py \
	tests/test_limits.py \
	tests/test_loading.py \
	tests/test_measured_times.py \
	tests/test_native_listings.py \
	tests/test_native_names.py \
	tests/test_native_symbols.py \
	tests/test_native_trust.py \
	tests/test_own.py \
	tests/test_perf_data.py \
	tests/test_perf_text.py \
	tests/test_pprof_output.py \
	tests/test_project.py \
	tests/test_reading.py \
	tests/test_reports.py \
	tests/test_row_filters.py \
	tests/test_safe_output.py \
	tests/test_series.py \
	tests/test_server.py \
	tests/test_shell.py \
	tests/test_shell_terminal.py \
	tests/test_sources.py \
	tests/test_summary.py \
	tests/test_threads.py \
	tests/test_time.py \
	tests/test_tui.py \
	tests/test_verdicts.py \
	tests/test_watch.py
check_PROGRAMS = $(UNIT_TESTS) $(FUZZ_TARGETS)
TESTS = $(UNIT_TESTS) $(PYTHON_TESTS)
EXTRA_DIST += $(PYTHON_TESTS) tests/support.py tests/screen.py tests/native.py tests/perf_file.py \
	tests/unit/check.h \
	tests/unit/random_profile.h testdata

# `make check` replays each fuzz target's saved inputs; `make fuzz` links it with libFuzzer instead.
FUZZ_TARGETS = \
	tests/fuzz/binary \
	tests/fuzz/demangle \
	tests/fuzz/filters \
	tests/fuzz/go_table \
	tests/fuzz/input \
	tests/fuzz/objdump \
	tests/fuzz/rules \
	tests/fuzz/shell \
	tests/fuzz/symbol_list \
	tests/fuzz/url
tests_fuzz_binary_SOURCES = tests/fuzz/binary.c tests/fuzz/replay.c
tests_fuzz_demangle_SOURCES = tests/fuzz/demangle.c tests/fuzz/replay.c
tests_fuzz_filters_SOURCES = tests/fuzz/filters.c tests/fuzz/replay.c
tests_fuzz_go_table_SOURCES = tests/fuzz/go_table.c tests/fuzz/replay.c
tests_fuzz_input_SOURCES = tests/fuzz/input.c tests/fuzz/replay.c
tests_fuzz_objdump_SOURCES = tests/fuzz/objdump.c tests/fuzz/replay.c
tests_fuzz_rules_SOURCES = tests/fuzz/rules.c tests/fuzz/replay.c
tests_fuzz_shell_SOURCES = tests/fuzz/shell.c tests/fuzz/replay.c
tests_fuzz_symbol_list_SOURCES = tests/fuzz/symbol_list.c tests/fuzz/replay.c
tests_fuzz_url_SOURCES = tests/fuzz/url.c tests/fuzz/replay.c
EXTRA_DIST += tests/fuzz/run tests/fuzz/cpu_limit.c tests/fuzz/scratch.h
CLEANFILES += tests/fuzz/*.fuzzer
FUZZ_SECONDS = 300
FUZZ_SEED = 0
fuzzers: all
	$(MAKE) $(AM_MAKEFLAGS) $(FUZZ_TARGETS)
	for target in $(FUZZ_TARGETS); do \
	    $(CC) $(AM_CFLAGS) $(CFLAGS) -fsanitize=fuzzer -o $$target.fuzzer $$target.$(OBJEXT) \
	        $(srcdir)/tests/fuzz/cpu_limit.c $(LDADD) $(LIBS) || exit; \
	done
fuzz: fuzzers
	FUZZ_SEED=$(FUZZ_SEED) $(srcdir)/tests/fuzz/run $(FUZZ_SECONDS)
.PHONY: fuzzers fuzz

# The browser tests and the page's linters need Node.js and Chromium, so `make check` leaves them out.
browser = $(srcdir)/tests/browser
node_tools = tests/browser/node_modules/.bin
page_files = 'src/**/*.{js,ts,css}' 'tests/browser/*.js'
EXTRA_DIST += $(browser)/package.json $(browser)/package-lock.json $(browser)/tsconfig.json \
	$(browser)/eslint.config.js $(browser)/support.js $(browser)/page.test.js \
	$(browser)/svg.test.js $(browser)/answers.test.js $(browser)/truth.test.js $(browser)/profiles.py

$(browser)/node_modules/.package-lock.json: $(browser)/package-lock.json
	cd $(browser) && npm ci --ignore-scripts --no-audit --no-fund

.PHONY: check-browser lint-js
check-browser: all $(browser)/node_modules/.package-lock.json
	CPROF=$(abs_builddir)/cprof node --test --test-reporter=spec $(browser)/*.test.js
lint-js: $(browser)/node_modules/.package-lock.json
	cd $(srcdir) && $(node_tools)/prettier --print-width 100 --check $(page_files) && \
	$(node_tools)/eslint -c tests/browser/eslint.config.js src tests/browser && \
	$(node_tools)/tsc -p tests/browser
