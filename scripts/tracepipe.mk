# Targets that gate traces against baselines, for GNU make: see tracepipe.mk(7).
#
#	GATES = train
#	train_TRACES = run1.json run2.json run3.json
#	include tracepipe.mk
#	check: gate-check
#	accept: gate-accept

TRACE_GATE ?= trace-gate
GATE_DIR ?= .gate

ifeq ($(strip $(GATES)),)
$(error set GATES, and NAME_TRACES for each NAME in it, before including tracepipe.mk)
endif
$(foreach gate,$(GATES),$(if $(strip $($(gate)_TRACES)),,$(error $(gate)_TRACES names no trace)))

gate_suffix_tap := tap
gate_suffix_junit := xml
gate_suffix_markdown := md
ifneq ($(GATE_REPORT),)
ifeq ($(gate_suffix_$(GATE_REPORT)),)
$(error GATE_REPORT is '$(GATE_REPORT)', not tap, junit or markdown)
endif
endif

# In these, $* is the gate's name.
gate_baseline = $(or $($*_BASELINE),$*.baseline.tsv)
gate_flags = $(subst ','\'',$(GATE_FLAGS) $($*_FLAGS))
gate_hash := \#
# Puts the options and operands in "$@". A # may have cut the options short, in make or in the shell.
gate_words = (eval 'set -- $(gate_flags) end' && for last; do :; done && test "$$last" = end) 2>/dev/null || { \
	printf '%s\n' 'tracepipe.mk: the options of $* are cut short: $(gate_flags)' \
		'tracepipe.mk: close each quote, and write a $(gate_hash) as \$(gate_hash) inside quotes' >&2; exit 2; }; \
	eval 'set -- $(gate_flags)' && set -- "$$@" -- $(gate_baseline) $($*_TRACES)
gate_stamp = $(GATE_DIR)/$*.passed
gate_report = $(if $(GATE_REPORT),$(GATE_DIR)/$*.$(gate_suffix_$(GATE_REPORT)))
# Checksums, since times would not do: a trace that was unpacked or copied may be older than the
# stamp, and a folder's time says nothing of its files. A database's newest rows are in its -wal file,
# and its -shm file changes when it is only read.
gate_signature = { $(TRACE_GATE) --version && printf '%s\n' $(gate_report) "$$@" && \
	find -L $(gate_baseline) $($*_TRACES) -type f ! -name '*-shm' -exec cksum {} + && \
	find -L $($*_TRACES) -type f -exec readlink -f {} + | \
		while IFS= read -r file; do test ! -s "$$file-wal" || cksum <"$$file-wal"; done; } 2>/dev/null

gate_default_goal := $(.DEFAULT_GOAL)

.DELETE_ON_ERROR:
.PHONY: gate-check gate-accept $(GATES:%=gate-check-%) $(GATES:%=gate-accept-%)
gate-check: $(GATES:%=gate-check-%)
gate-accept: $(GATES:%=gate-accept-%)

$(foreach gate,$(GATES),$(eval gate-check-$(gate) gate-accept-$(gate): $$($(gate)_TRACES)))
# Asked to do both, even under -j, accept first.
$(foreach gate,$(GATES),$(if $(filter gate-accept gate-accept-$(gate),$(MAKECMDGOALS)),\
	$(eval gate-check-$(gate): gate-accept-$(gate))))

# The stamp holds the signature of what passed, unless that changed during the check.
$(GATES:%=gate-check-%): gate-check-%:
	@set -e; $(gate_words); mkdir -p $(GATE_DIR); part=$(gate_stamp).$$$$; status=0; \
	trap 'rm -f $$part $$part.report' EXIT; trap 'exit 2' HUP INT TERM; \
	$(gate_signature) >$$part && cmp -s $$part $(gate_stamp) && \
		test -s $(or $(gate_report),$(gate_stamp)) && \
		echo "trace-gate: $(gate_baseline): passed before, and nothing has changed" >&2 && exit 0; \
	rm -f $(gate_stamp) $(gate_report); \
	$(TRACE_GATE) check $(if $(gate_report),--to $(GATE_REPORT) >$$part.report) "$$@" || \
		status=$$?; \
	$(if $(gate_report),test $$status -gt 1 || mv $$part.report $(gate_report);) \
	test $$status -eq 0 || exit $$status; \
	if $(gate_signature) | cmp -s - $$part; then mv $$part $(gate_stamp); fi

$(GATES:%=gate-accept-%): gate-accept-%:
	@$(gate_words); $(TRACE_GATE) accept "$$@"

.DEFAULT_GOAL := $(gate_default_goal)
