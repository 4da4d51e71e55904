# make fuzz [FUZZ_SECONDS=n] [FUZZ_TARGETS='chrome perfetto']   tests/fuzz/run.sh lists the targets
# make fuzz-brief                                               a thousand inputs each, as CI does
.PHONY: fuzz fuzz-brief fuzz-build

FUZZ_SECONDS ?= 600
FUZZ_LIMIT = -max_total_time=$(FUZZ_SECONDS)
FUZZ_CC ?= clang
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_COMMANDS = $(shell tests/fuzz/run.sh --commands $(FUZZ_TARGETS))
FUZZ_OPTIMIZE ?= -O1
FUZZ_CFLAGS = $(FUZZ_OPTIMIZE) -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
	-fno-sanitize-recover=all -Dmain=command_main -Wno-missing-prototypes
FUZZ_WRAPPED = exit write regcomp regfree sysconf database_connect database_disconnect
FUZZ_OBJECTS = $(patsubst %.c,$(FUZZ_BUILD)/obj/%.o,$(wildcard tests/fuzz/*.c))
FUZZ_MAKE = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS)) BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) \
	CFLAGS='$(FUZZ_CFLAGS)' CPPFLAGS='$(CPPFLAGS) -Ifilters/trace-dump' ISAL=no

# The harness comes first on the linker's line, so that its mem.h stands in for the library's.
fuzz-build: | $(AFTER_DEPS)
	+$(FUZZ_MAKE) $(FUZZ_OBJECTS)
	rm -f $(FUZZ_BUILD)/libexec/*
	+$(FUZZ_MAKE) $(addprefix $(FUZZ_BUILD)/bin/,$(FUZZ_COMMANDS)) \
		LDFLAGS='-fsanitize=fuzzer $(FUZZ_WRAPPED:%=-Xlinker --wrap=%) $(FUZZ_OBJECTS)'

fuzz: all fuzz-build
	$(WITH_COMMANDS) PYTHONDONTWRITEBYTECODE=1 tests/fuzz/run.sh $(FUZZ_BUILD) $(FUZZ_LIMIT) $(FUZZ_TARGETS)

# Most of its time goes into compiling, so it does not optimise.
fuzz-brief:
	+$(MAKE) fuzz FUZZ_BUILD=$(BUILD)/fuzz-brief FUZZ_OPTIMIZE=-O0 FUZZ_LIMIT=-runs=1000
