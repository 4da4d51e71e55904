# make deps demo    install the packages, build, and report on a sample trace
# make deps check   run the tests
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= python3
JOBS := $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)

WARNINGS = -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
SOURCE_FLAGS = -std=c11 -D_POSIX_C_SOURCE=200809L -D_FILE_OFFSET_BITS=64 -Icommon -Ifilters/lib
# Asked late, since `make deps all` installs the header only after this file is read.
ISAL ?= $(shell $(CC) $(CPPFLAGS) -E -include isa-l/igzip_lib.h -x c /dev/null >/dev/null 2>&1 && echo yes)
with_isal = $(filter yes,$(ISAL))
# gcc on x86 clears each event's struct with `rep stos`, which is slow to start.
TUNING := -fno-math-errno $(shell $(CC) -mstringop-strategy=libcall -E -x c /dev/null >/dev/null 2>&1 && echo -mstringop-strategy=libcall)

FILTERS := $(basename $(notdir $(wildcard filters/*.c))) $(notdir $(patsubst %/main.c,%,$(wildcard filters/*/main.c)))
SCRIPTS := $(filter-out %.mk make,$(notdir $(wildcard scripts/*)))
COMMANDS := $(addprefix $(BUILD)/bin/,$(FILTERS) $(SCRIPTS))
SOURCES := $(wildcard common/*.c filters/*.c filters/*/*.c)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $1))
LIBRARY := $(BUILD)/libtracepipe.a
SAMPLE := $(BUILD)/sample.json.gz
WITH_COMMANDS = PATH="$(abspath $(BUILD))/bin:$$PATH"

.PHONY: all demo clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(COMMANDS)

# With `deps` among the goals, nothing is built before it, even under -j.
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

$(BUILD)/obj/%.o: %.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(WARNINGS) $(TUNING) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/filters/trace-dump/decode.o: OWN_FLAGS = $(if $(with_isal),-DHAVE_ISAL)

$(LIBRARY): $(call objects,common/*.c filters/lib/*.c)
	rm -f $@
	$(AR) rcs $@ $^

DUMP_LIBS = -lsqlite3 -lcsv -lzstd $(if $(with_isal),-lisal,-lz) -pthread
$(BUILD)/bin/trace-dump: OWN_LIBS = $(DUMP_LIBS)
$(BUILD)/bin/tx-format: OWN_LIBS = -lcsv

$(addprefix $(BUILD)/bin/,$(FILTERS)): $(BUILD)/bin/%: $$(call objects,filters/$$*.c filters/$$*/*.c) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(OWN_LIBS) $(LDLIBS) -lm

$(addprefix $(BUILD)/bin/,$(SCRIPTS)): $(BUILD)/bin/%: scripts/%
	@mkdir -p $(@D)
	cp -p $< $@

$(SAMPLE): tests/gen/pytorch.py | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(PYTHON) tests/gen/pytorch.py | gzip -n >$@
	@gzip -dc $@ | grep -q traceName

demo: all $(SAMPLE)
	@$(BUILD)/bin/trace-report $(SAMPLE)
	@echo; echo 'To use the commands here: export PATH="$(abspath $(BUILD))/bin:$$PATH"'

clean:
	rm -rf $(BUILD)

include tests/tests.mk $(wildcard scripts/make/*.mk)
-include $(SOURCES:%.c=$(BUILD)/obj/%.d)
