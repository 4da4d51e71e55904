# A project that gates its kernels. `make accept` records the baseline, and `make check` holds to it.
GATES = train
train_TRACES = run1.json run2.json run3.json run4.json run5.json
include tracepipe.mk
check: gate-check
accept: gate-accept
# In a real project this runs the program under its profiler.
run%.json: model.conf
	python3 $(TESTS)/gen/pytorch.py --seed $* $$(cat model.conf) >$@
TESTS ?= ..
