# Targets that gate traces against baselines, for GNU make: see tracepipe.mk(7).
#
#	GATES = train
#	train_TRACES = run1.json run2.json run3.json
#	include tracepipe.mk
#	check: gate-check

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
gate_words = $(GATE_FLAGS) $($*_FLAGS) -- $(gate_baseline) $($*_TRACES)
gate_stamp = $(GATE_DIR)/$*.passed
gate_report = $(if $(GATE_REPORT),$(GATE_DIR)/$*.$(gate_suffix_$(GATE_REPORT)))
# Checksums, since times would not do: a trace that was unpacked or copied may be older than the
# stamp, and a folder's time says nothing of its files.
gate_signature = { $(TRACE_GATE) --version && printf '%s\n' $(gate_report) $(gate_words) && \
	find -L $(gate_baseline) $($*_TRACES) -type f -exec cksum {} +; } 2>/dev/null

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
	@set -e; mkdir -p $(GATE_DIR); part=$(gate_stamp).$$$$; status=0; \
	trap 'rm -f $$part $$part.report' EXIT; trap 'exit 2' HUP INT TERM; \
	$(gate_signature) >$$part && cmp -s $$part $(gate_stamp) && \
		test -s $(or $(gate_report),$(gate_stamp)) && exit 0; \
	rm -f $(gate_stamp) $(gate_report); \
	$(TRACE_GATE) check $(if $(gate_report),--to $(GATE_REPORT) >$$part.report) $(gate_words) || \
		status=$$?; \
	$(if $(gate_report),test $$status -gt 1 || mv $$part.report $(gate_report);) \
	test $$status -eq 0 || exit $$status; \
	if $(gate_signature) | cmp -s - $$part; then mv $$part $(gate_stamp); fi

$(GATES:%=gate-accept-%): gate-accept-%:
	$(TRACE_GATE) accept $(gate_words)

.DEFAULT_GOAL := $(gate_default_goal)
