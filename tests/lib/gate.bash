# For the tests of trace-gate and tracepipe.mk.

# kernels NAME:MICROSECONDS ...: the records of a run, with one kernel after the other.
kernels() {
	local kernel ts=0
	tsv 'kind|ts|dur|source|pid|tid|device|track|class|name|link|args'
	for kernel; do
		printf 'slice\t%d\t%d\trun\t1\t\t0\tstream\tcompute\t%s\t\t\n' "$ts" "${kernel##*:}000" "${kernel%:*}"
		ts=$((ts + ${kernel##*:}000))
	done
}

# These columns of the verdicts that are not "same".
moved() {
	grep -v '^pass	same' | trace-cut "$@"
}
