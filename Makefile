# SPDX-License-Identifier: GPL-2.0-only
# Kbuild has the module's rules. README.md lists the targets.

KDIR ?= /lib/modules/$(shell uname -r)/build
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g
KERNELS ?= 5.10 6.1 6.12 6.12-rt 7.3 debug

LIBRARIES := libnl-genl-3.0 libdw libelf libzstd zlib json-c ncursesw libseccomp capstone
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2 -Wno-unused-parameter
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -pthread -Iinclude $(WARNINGS) $(WERROR)
# pkg-config is asked once, and only if the tool is built.
LIBRARY_FLAGS = $(eval LIBRARY_FLAGS := $(shell pkg-config --cflags $(LIBRARIES)))$(LIBRARY_FLAGS)
TOOL_FLAGS = $(BASE_FLAGS) -Iuser $(patsubst -I%,-isystem %,$(LIBRARY_FLAGS))
# Capstone and libpfm4 are loaded on first use.
TOOL_LIBS = -pthread $(shell pkg-config --libs $(filter-out capstone,$(LIBRARIES))) \
	-liberty -lresolv -ldl -lm
# The unit tests and the fuzzers share their objects.
SANITIZE := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

SOURCES := $(wildcard user/*/*.c user/*/*/*.c)
OBJECTS := $(SOURCES:%.c=build/%.o)
CHECKED_OBJECTS := $(patsubst %.c,build/checked/%.o,$(filter-out user/cmd/%,$(SOURCES)))
UNIT_TESTS := $(patsubst %.c,build/%,$(wildcard tests/unit/test_*.c tests/unit/tsan_*.c))
FUZZERS := $(patsubst %.c,build/%,$(wildcard tests/fuzz/*.c))
WORKLOADS := $(patsubst %.c,build/%,$(wildcard tests/workloads/*.c)) \
	build/tests/workloads/wplat-client
BENCH_PROGRAMS := $(patsubst %.c,build/%,$(wildcard tests/bench/*.c))

.PHONY: all tool module test-programs check test test-kernels bench demo lint print-cflags clean
.DELETE_ON_ERROR:

all: tool
ifneq ($(wildcard $(KDIR)/Makefile),)
all: module
else
all:
	@echo "wplat.ko was not built: install linux-headers-$$(uname -r), or give KDIR=DIR"
endif

tool: build/wplat

build/wplat: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

build/user/%.o: user/%.c | build/libraries-found
	@mkdir -p $(@D)
	$(CC) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(foreach kind,build build/checked,$(kind)/user/render/format/assets.o): \
	$(wildcard user/render/assets/*.* user/render/assets/*/*)

build/libraries-found:
	@pkg-config --print-errors --exists $(LIBRARIES) || \
		{ echo "To get the libraries, run: scripts/install-deps build"; exit 1; }
	@mkdir -p $(@D) && touch $@

# Built in a copy, so that the kernel's build leaves nothing among the sources.
module:
	@mkdir -p build/module
	cp -pR Kbuild kmod include build/module/
	$(MAKE) -C $(KDIR) M=$(CURDIR)/build/module modules
	cp build/module/wplat.ko .

test-programs: tool $(UNIT_TESTS) $(FUZZERS) $(WORKLOADS) node_modules/.installed

node_modules/.installed: package.json
	npm install --include=dev --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel=error
	@touch $@

build/checked/%.o: %.c | build/libraries-found
	@mkdir -p $(@D)
	clang $(TOOL_FLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

build/checked/libwplat.a: $(CHECKED_OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

build/tests/unit/test_%: tests/unit/test_%.c build/checked/libwplat.a
	@mkdir -p $(@D)
	clang $(TOOL_FLAGS) $(SANITIZE) -MMD -MP -o $@ $< build/checked/libwplat.a $(TOOL_LIBS) -lcmocka

build/tests/unit/tsan_%: tests/unit/tsan_%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -Iuser -O1 -g -fsanitize=thread -MMD -MP -o $@ $(filter %.c,$^) -lcmocka

build/tests/unit/tsan_read_ahead: user/store/read_ahead.c user/util/base.c user/util/thread.c

$(FUZZERS): build/%: build/checked/%.o $(CHECKED_OBJECTS)
	@mkdir -p $(@D)
	clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(TOOL_LIBS)

build/tests/workloads/%: tests/workloads/%.c
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -O1 -g -fno-omit-frame-pointer -MMD -MP -o $@ $<

build/tests/workloads/wplat-client: $(wildcard tests/workloads/client/* include/wplat/*)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -O1 -g -o $@ $(filter %.c,$^)

build/tests/bench/%: tests/bench/%.c $(filter-out build/user/cmd/%,$(OBJECTS))
	@mkdir -p $(@D)
	$(CC) $(TOOL_FLAGS) $(CFLAGS) -MMD -MP -o $@ $(filter %.c %.o,$^) -Wl,--as-needed $(TOOL_LIBS)

# The native tests that make check leaves out: they start a browser, or record for seconds each.
LONG_NATIVE_TESTS := cut dwarf flame fleet folder gate go html html_access html_address html_path \
	html_truth hung_outputs inferred_files loaders names perf_data perf_losses python \
	random_builds real_builds retain runtimes rust sleepers span_sites stacks \
	html_builds html_spans html_waits perf_options perf_reader

check:
	scripts/install-deps build test
	@$(MAKE) -sj$$(nproc) tool $(UNIT_TESTS) $(WORKLOADS)
	$(PYTHON) -m pytest -q -n 2 --dist loadgroup tests/unit tests/native \
		$(LONG_NATIVE_TESTS:%=--ignore=tests/native/test_%.py)

test:
	scripts/install-deps build test conda
	$(MAKE) -j$$(nproc) test-programs
	$(PYTHON) -m pytest -m 'not debug_kernel and not slow' --junitxml=build/results/test.xml \
		-n 2 --dist loadgroup tests/unit tests/native tests/fuzz tests/vm

test-kernels:
	scripts/install-deps build test conda kernels
	$(MAKE) -j$$(nproc) tool $(WORKLOADS)
	$(PYTHON) -m pytest -m kernels --junitxml=build/results/kernels.xml -n 2 --dist loadgroup \
		$(addprefix --kernel=,$(KERNELS)) tests/vm

bench:
	scripts/install-deps build conda bench
	$(MAKE) -j$$(nproc) tool $(WORKLOADS) $(BENCH_PROGRAMS)
	tests/bench/measure $(PARTS)

demo:
	scripts/install-deps build demo
	$(MAKE) -j$$(nproc) tool
	tests/demo/run

lint:
	scripts/install-deps build lint
	$(MAKE) node_modules/.installed
	scripts/lint

include $(dir $(firstword $(MAKEFILE_LIST)))dkms/install.mk

print-cflags:
	@echo $(TOOL_FLAGS)

clean:
	$(RM) -r build wplat.ko

-include $(OBJECTS:.o=.d) $(CHECKED_OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(WORKLOADS:=.d) \
	$(BENCH_PROGRAMS:=.d) $(FUZZERS:build/%=build/checked/%.d)
