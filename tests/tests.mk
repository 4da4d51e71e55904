# Tests, linters and benchmarks.
.PHONY: check check-data check-sanitized check-threads lint format bench

TESTS ?= $(wildcard tests/commands/*.bats tests/formats/*.bats tests/contract/*.bats)
# The tests start Python often, and a version manager's wrapper can take ten times as long.
PYTHON_FOLDER = $(shell $(PYTHON) -c 'import os, sys; print(os.path.dirname(sys.executable))')
BATS = PATH="$(PYTHON_FOLDER):$$PATH" TRACEPIPE_BUILD="$(abspath $(BUILD))" bats $(BATS_FLAGS)
SANITIZE = -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
# The tests start thousands of processes, which then start in little over half the time.
STATIC_SANITIZERS = $(shell $(CC) -static-libasan -E -x c /dev/null >/dev/null 2>&1 && echo -static-libasan -static-libubsan)
C_FILES = $(sort $(shell find common filters tests scripts -name '*.[ch]'))
SHELL_FILES = $(addprefix scripts/,$(SCRIPTS)) .ci/run $(wildcard tests/*/*.bats $(foreach top,scripts tests,$(top)/*/*.sh $(top)/*/*/*.sh $(top)/*/*.bash))

check: all $(SAMPLE)
	$(BATS) $(TESTS)

# On real traces, in $TRACEPIPE_DATA or ../shared/data.
check-data: all $(SAMPLE)
	$(BATS) tests/real

# This build also takes the portable scanners and zlib, so that the suite runs both kinds of each.
# Commands leave their memory to exit(), so leaks are not looked for; `make bench` bounds memory.
# LEAVE_OUT names test files, without their folder and ending.
SANITIZED_TESTS = $(filter-out $(foreach name,$(LEAVE_OUT),%/$(name).bats),$(TESTS))
check-sanitized:
	ASAN_OPTIONS=detect_leaks=0:exitcode=99 UBSAN_OPTIONS=exitcode=99 TRACEPIPE_SANITIZED=1 \
		$(MAKE) check BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' CPPFLAGS=-DSCAN_PORTABLE \
		ISAL=no LDFLAGS='$(STATIC_SANITIZERS)' TESTS='$(SANITIZED_TESTS)'

# trace-dump under ThreadSanitizer, which cannot start where addresses are widely randomised.
check-threads: all
	$(MAKE) $(BUILD)/threads/bin/trace-dump BUILD=$(BUILD)/threads CFLAGS='-O1 -g1 -fsanitize=thread'
	PATH="$(abspath $(BUILD))/bin:$(PYTHON_FOLDER):$$PATH" TRACEPIPE_BUILD="$(abspath $(BUILD))/threads" TRACEPIPE_SANITIZED=1 \
		TSAN_OPTIONS=atexit_sleep_ms=0 setarch -R bats $(BATS_FLAGS) $(wildcard tests/contract/threads*.bats)

LINT_INCLUDES = -Ifilters/trace-dump -Ifilters/tx-format

# clang-tidy is slow, so each file is checked again only when it or a header changes.
$(BUILD)/tidy/%.ok: %.c .clang-tidy $(filter %.h,$(C_FILES))
	clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(LINT_INCLUDES) 2>/dev/null
	@mkdir -p $(@D) && touch $@

lint: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))
	clang-format --dry-run --Werror $(C_FILES)
	$(CC) $(SOURCE_FLAGS) $(LINT_INCLUDES) $(WARNINGS) -Werror -fsyntax-only $(SOURCES)
	shellcheck -x -P scripts:tests/lib $(SHELL_FILES)
	flake8 --max-line-length 100 tests
	mandoc -Tlint -Wwarning $(wildcard man/*.[157])

format:
	clang-format -i $(C_FILES)

# ONLY=text runs the jobs whose titles hold that text. The inputs stay in $(BUILD)/bench.
bench: all
	@$(WITH_COMMANDS) PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tests/bench/run.py $(or $(BENCH_DIR),$(BUILD)/bench) $(ONLY)
