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
