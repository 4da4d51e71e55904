# Small Chrome traces, for the tests of trace-report and trace-lint.

# trace EVENT...: each is "CATEGORY NAME TS DUR [MORE JSON]", in microseconds.
trace() {
	local event category name ts dur more
	printf '['
	for event; do
		read -r category name ts dur more <<<"$event"
		printf '{"ph":"X","cat":"%s","name":"%s","pid":0,"tid":1,"ts":%s,"dur":%s%s},' "$category" "$name" "$ts" "$dur" "${more:+,$more}"
	done
}

# U+202E, which makes a terminal show what follows it backwards, and U+FFFD.
# shellcheck disable=SC2034 # for the tests
REVERSE=$'\xe2\x80\xae' REPLACED=$'\xef\xbf\xbd'

# call ID TS DUR [NAME] and kernel ID TS DUR [NAME] are the two ends of a launch, as events.
call() { echo "cuda_runtime ${4:-cudaLaunchKernel} $2 $3 \"args\":{\"correlation\":$1}"; }
kernel() { echo "kernel ${4:-k$1} $2 $3 \"args\":{\"correlation\":$1}"; }

# launch ID TS DUR: an operator whose call launches a kernel just before TS.
launch() {
	echo "cpu_op op$1 $(($2 - 5)) 4"
	call "$1" $(($2 - 4)) 2
	kernel "$@"
}

# Makes a trace of the events on standard input, one a line.
trace_of() {
	local events
	mapfile -t events
	trace "${events[@]}"
}
