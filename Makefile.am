AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(REQUIRED_CFLAGS)
# Fused multiply-adds would change the last digit of some printed values.
AM_CFLAGS = -std=gnu11 -pthread -ffp-contract=off $(WARN_CFLAGS)
LDADD = libcprof.a $(REQUIRED_LIBS)
ARFLAGS = cr

bin_PROGRAMS = cprof
cprof_SOURCES = src/cli/main.c

# Everything but main(), shared by the program, the tests and the fuzzers.
noinst_LIBRARIES = libcprof.a
libcprof_a_SOURCES = \
	src/util/arena.c \
	src/util/arena.h \
	src/util/base.c \
	src/util/base.h \
	src/util/dynlib.c \
	src/util/dynlib.h \
	src/util/error.c \
	src/util/error.h \
	src/util/groups.c \
	src/util/groups.h \
	src/util/out.c \
	src/util/out.h \
	src/util/outfile.c \
	src/util/outfile.h \
	src/util/parallel.c \
	src/util/parallel.h \
	src/util/path.c \
	src/util/path.h \
	src/util/pattern.c \
	src/util/pattern.h \
	src/util/pool.c \
	src/util/pool.h \
	src/util/process.c \
	src/util/process.h \
	src/util/re2.c \
	src/util/re2.h \
	src/util/str.c \
	src/util/str.h \
	src/util/table.c \
	src/util/table.h \
	src/util/tempfile.c \
	src/util/tempfile.h \
	src/util/text.c \
	src/util/text.h \
	src/util/vec.c \
	src/util/vec.h \
	src/profile/builder.c \
	src/profile/builder.h \
	src/profile/deflate.h \
	src/profile/fields.h \
	src/profile/import.h \
	src/profile/merge.c \
	src/profile/merge_header.c \
	src/profile/merge_samples.c \
	src/profile/merge.h \
	src/profile/names.c \
	src/profile/names.h \
	src/profile/normalize.c \
	src/profile/profile.c \
	src/profile/profile.h \
	src/profile/quantity.c \
	src/profile/quantity.h \
	src/profile/units.c \
	src/profile/units.h \
	src/profile/write.c \
	src/profile/write.h \
	src/query/call_tree.c \
	src/query/call_tree.h \
	src/query/edges.c \
	src/query/edges.h \
	src/query/filter_labels.c \
	src/query/filter_names.c \
	src/query/filters.h \
	src/query/graph.c \
	src/query/graph.h \
	src/query/graph_picture.c \
	src/query/graph_tags.c \
	src/query/label_test.c \
	src/query/label_test.h \
	src/query/label_totals.c \
	src/query/label_totals.h \
	src/query/listing.c \
	src/query/listing.h \
	src/query/nodes.c \
	src/query/nodes.h \
	src/query/query.h \
	src/query/stacks.c \
	src/query/stacks.h \
	src/query/view.c \
	src/query/view.h \
	src/report/callgrind.c \
	src/report/cells.c \
	src/report/dataset.h \
	src/report/deliver.c \
	src/report/dot.c \
	src/report/dot.h \
	src/report/dot_tags.c \
	src/report/help.c \
	src/report/help.h \
	src/report/json.c \
	src/report/json.h \
	src/report/legend.c \
	src/report/markup.c \
	src/report/markup.h \
	src/report/option_table.c \
	src/report/options.c \
	src/report/options.h \
	src/report/proto.c \
	src/report/raw.c \
	src/report/report.c \
	src/report/report.h \
	src/report/report_graph.c \
	src/report/reports.c \
	src/report/tags.c \
	src/report/top.c \
	src/report/traces.c \
	src/report/tree.c \
	src/report/writers.h \
	src/cli/args.c \
	src/cli/args.h \
	src/cli/completion.c \
	src/cli/usage.c

if WITH_ISAL
libcprof_a_SOURCES += src/profile/deflate_isal.c
else
libcprof_a_SOURCES += src/profile/deflate_zlib.c
endif

nodist_libcprof_a_SOURCES = proto/profile.pb-c.c proto/profile.pb-c.h
BUILT_SOURCES = proto/profile.pb-c.h
CLEANFILES = proto/profile.pb-c.c proto/profile.pb-c.h
EXTRA_DIST = bootstrap proto/profile.proto

proto/profile.pb-c.c: proto/profile.pb-c.h
proto/profile.pb-c.h: proto/profile.proto
	$(AM_V_GEN)$(MKDIR_P) proto && \
	$(PROTOC_C) --proto_path=$(srcdir) --c_out=. $(srcdir)/proto/profile.proto

dist_man_MANS = man/cprof.1
dist_doc_DATA = README.md NEWS.md
guidesdir = $(docdir)/docs
dist_guides_DATA = docs/architecture.md docs/ci.md docs/compatibility.md docs/flamegraph.svg \
	docs/flamegraphs.md docs/inputs.md docs/native.md docs/output.md docs/performance.md \
	docs/shell.md docs/sources.md docs/web.md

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

# `make bench` times everything beside pprof: see docs/performance.md.
EXTRA_PROGRAMS = tests/bench/generate
EXTRA_DIST += tests/bench/bench.py
CLEANFILES += $(EXTRA_PROGRAMS)
bench: all
	$(MAKE) $(AM_MAKEFLAGS) tests/bench/generate$(EXEEXT)
	python3 -B $(srcdir)/tests/bench/bench.py --build . $(BENCH_FLAGS)
.PHONY: bench

# Tests: C programs in tests/unit, and Python's unittest modules in tests that drive the program.
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = python3 -B
AM_TESTS_ENVIRONMENT = CPROF=$(abs_builddir)/cprof CPROF_FEATURES='$(FEATURES)' CC='$(CC)'; \
	export CPROF CPROF_FEATURES CC;
UNIT_TESTS = tests/unit/noise tests/unit/patterns tests/unit/properties tests/unit/quantities \
	tests/unit/wire_reader
PYTHON_TESTS = tests/test_cli.py tests/test_loading.py tests/test_pprof_output.py \
	tests/test_reports.py tests/test_fuzz_inputs.py tests/test_project.py
check_PROGRAMS = $(UNIT_TESTS) $(FUZZ_TARGETS)
TESTS = $(UNIT_TESTS) $(PYTHON_TESTS)
EXTRA_DIST += $(PYTHON_TESTS) tests/support.py tests/unit/check.h tests/unit/random_profile.h testdata

# `make check` replays each fuzz target's saved inputs; `make fuzz` links it with libFuzzer instead.
FUZZ_TARGETS = tests/fuzz/demangle \
	tests/fuzz/filters \
	tests/fuzz/go_table \
	tests/fuzz/input \
	tests/fuzz/objdump \
	tests/fuzz/rules \
	tests/fuzz/shell
tests_fuzz_demangle_SOURCES = tests/fuzz/demangle.c tests/fuzz/replay.c
tests_fuzz_filters_SOURCES = tests/fuzz/filters.c tests/fuzz/replay.c
tests_fuzz_go_table_SOURCES = tests/fuzz/go_table.c tests/fuzz/replay.c
tests_fuzz_input_SOURCES = tests/fuzz/input.c tests/fuzz/replay.c
tests_fuzz_objdump_SOURCES = tests/fuzz/objdump.c tests/fuzz/replay.c
tests_fuzz_rules_SOURCES = tests/fuzz/rules.c tests/fuzz/replay.c
tests_fuzz_shell_SOURCES = tests/fuzz/shell.c tests/fuzz/replay.c
EXTRA_DIST += tests/fuzz/run
CLEANFILES += tests/fuzz/*.fuzzer
FUZZ_SECONDS = 600
fuzzers: all
	$(MAKE) $(AM_MAKEFLAGS) $(FUZZ_TARGETS)
	for target in $(FUZZ_TARGETS); do \
	    $(CC) $(AM_CFLAGS) $(CFLAGS) -fsanitize=fuzzer -o $$target.fuzzer $$target.$(OBJEXT) \
	        $(LDADD) $(LIBS) || exit; \
	done
fuzz: fuzzers
	$(srcdir)/tests/fuzz/run $(FUZZ_SECONDS)
.PHONY: fuzzers fuzz

include src/input.am
include src/shell.am
include src/compare.am
include src/native.am
include src/web.am
