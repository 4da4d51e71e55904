# shellcheck shell=sh
# The parts of a report as one HTML page, on standard output. Source it after tracepipe.sh.

# html_part NAME [OPTION...]
html_part() {
	tx-format -t html --part "$@"
}

# html_begin TITLE
html_begin() {
	echo none | html_part begin --title "$1"
}

# Plain lines on standard input; those that start "warning: " are warnings.
html_findings() {
	{ echo text && sed -e 's/\\/\\\\/g' -e "s/${tab:?}/\\\\t/g"; } | html_part findings
}

# html_section TITLE PIPELINE, with records on standard input.
html_section() {
	html_part table --title "$1" --caption "${2-}"
}

# Records from trace-dump on standard input.
html_timeline() {
	html_part timeline --limit 60
}

# Device work with its host `stack` on standard input.
html_flame() {
	html_part flame --ignore-numbers --title 'Device time by the host stack that launched it'
}

html_end() {
	echo none | html_part end
}

# html_overview FILE...: what stands above the tables.
# shellcheck disable=SC2154 # trace-report sets tmp and step.
html_overview() {
	# The pictures need room in TMPDIR, and the tables are made.
	(cd "$tmp" && rm -rf advice work timed launched launches unlinked ops_and_calls all_calls calls)
	html_begin "${1:--}${2+ and $(($# - 1)) more}"
	html_findings <"$tmp/findings"
	if has_records "$tmp/all"; then html_timeline <"$tmp/all"; fi
	# Stacks can be many times the size of the trace, so they go straight into the picture.
	if has_records "$tmp/delays"; then
		link_with_captures --stack ${step:+"--step=$step"} "$tmp/all" | trace-where 'work()' | html_flame
	fi
}
