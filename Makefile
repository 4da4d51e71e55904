# make deps demo    install the packages, build, and advise on a sample trace
# make deps check   run the tests
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O3 -g
PYTHON ?= python3
JOBS := $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
SOURCE_FLAGS = -std=c11 -D_POSIX_C_SOURCE=200809L -D_FILE_OFFSET_BITS=64 -Icommon -Ifilters/lib
# Asked late, since `make deps all` installs the header only after this file is read.
ISAL ?= $(shell $(CC) $(CPPFLAGS) -E -include isa-l/igzip_lib.h -x c /dev/null >/dev/null 2>&1 && echo yes)
with_isal = $(filter yes,$(ISAL))
# gcc on x86 clears each event's struct with `rep stos`, which is slow to start.
TUNING := -fno-math-errno $(shell $(CC) -mstringop-strategy=libcall -E -x c /dev/null >/dev/null 2>&1 && echo -mstringop-strategy=libcall)

# $(BUILD)/libexec is laid out as it is installed: the filters, and a copy of scripts/. $(BUILD)/bin
# has a link to each command. The filters of filters/libexec serve one script, and get no link.
filters_in = $(basename $(notdir $(wildcard $1/*.c))) $(notdir $(patsubst %/main.c,%,$(wildcard $1/*/main.c)))
FILTERS := $(call filters_in,filters)
HELPER_FILTERS := $(call filters_in,filters/libexec)
SCRIPTS := $(patsubst scripts/%,%,$(filter-out %.awk,$(wildcard scripts/trace-* scripts/compat/*)))
SCRIPT_FILES := $(patsubst scripts/%,%,$(wildcard scripts/trace-* scripts/compat/* scripts/lib/*.* scripts/lib/*/*))
PROGRAMS := $(addprefix $(BUILD)/libexec/,$(FILTERS) $(HELPER_FILTERS))
COMMANDS := $(addprefix $(BUILD)/bin/,$(FILTERS) $(notdir $(SCRIPTS)))
LIBEXEC := $(PROGRAMS) $(addprefix $(BUILD)/libexec/,$(SCRIPT_FILES))

SOURCES := $(sort $(shell find common filters -name '*.c'))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(filter $(addsuffix .c,$1) $(addsuffix /%,$1),$(SOURCES)))
# Includes name their folder from filters/lib, or from the top of their own filter.
own_includes = $(addprefix -I,$(foreach top,filters/trace-dump filters/tx-format,$(if $(filter $(top)/%,$1),$(top))))
LIBRARY := $(BUILD)/libtracepipe.a
SAMPLE := $(BUILD)/sample.json.gz
WITH_COMMANDS = PATH="$(abspath $(BUILD))/bin:$$PATH"

.PHONY: all demo clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(COMMANDS) $(LIBEXEC)

# With `deps` among the goals, nothing is built before it, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

$(BUILD)/obj/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(call own_includes,$<) $(WARNINGS) $(TUNING) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/filters/trace-dump/input/decode.o: OWN_FLAGS = $(if $(with_isal),-DHAVE_ISAL)

$(LIBRARY): $(call objects,common filters/lib)
	rm -f $@
	$(AR) rcs $@ $^

DUMP_LIBS = -lsqlite3 -lcsv -lzstd $(if $(with_isal),-lisal,-lz)
$(BUILD)/libexec/trace-dump: OWN_LIBS = $(DUMP_LIBS)
$(BUILD)/libexec/tx-format: OWN_LIBS = -lcsv -lsqlite3
$(BUILD)/libexec/window-rocpd: OWN_LIBS = -lsqlite3

$(PROGRAMS): $(BUILD)/libexec/%: $$(call objects,filters/$$* filters/libexec/$$*) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(OWN_LIBS) $(LDLIBS) -llz4 -lunistring -lm -pthread

$(addprefix $(BUILD)/libexec/,$(SCRIPT_FILES)): $(BUILD)/libexec/%: scripts/%
	@mkdir -p $(@D)
	cp -p $< $@

in_libexec = $(filter $1 compat/$1,$(FILTERS) $(SCRIPTS))
$(COMMANDS): $(BUILD)/bin/%: $(BUILD)/libexec/$$(call in_libexec,$$*)
	@mkdir -p $(@D)
	ln -sf ../libexec/$(call in_libexec,$*) $@

$(SAMPLE): tests/gen/pytorch.py | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(PYTHON) tests/gen/pytorch.py | gzip -n >$@
	@gzip -dc $@ | grep -q traceName

# The demo builds quietly, so that its findings are what is left on the screen.
ifeq ($(filter-out deps,$(MAKECMDGOALS)),demo)
MAKEFLAGS += -s -j$(JOBS)
$(info Building in $(BUILD) ...)
endif

demo: all $(SAMPLE)
	@echo 'To use the commands here: export PATH="$(abspath $(BUILD))/bin:$$PATH"'
	@echo 'For a tour of them: man -l man/tracepipe.7'
	@echo; echo 'What trace-advise finds in $(SAMPLE):'; echo
	@advice=$$($(BUILD)/bin/trace-advise $(SAMPLE)) && printf '%s\n' "$$advice" | sed -n '/^What to fix/,/^$$/p'

clean:
	rm -rf $(BUILD)

include tests/tests.mk $(wildcard scripts/make/*.mk)
-include $(SOURCES:%.c=$(BUILD)/obj/%.d)
