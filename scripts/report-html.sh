# shellcheck shell=sh
# The parts of a report as one HTML page, on standard output. Source it after tracepipe.sh.
# A function that reads standard input returns 2 if that input failed.

# html_part NAME [OPTION...]
html_part() {
	tx-format -t html --part "$@"
}

# Lines of plain text to records. The marker of a stage that failed stays one.
html_lines() {
	echo text
	sed -e '/^\\![a-z-]*: failed$/b' -e 's/\\/\\\\/g' -e "s/${tab:?}/\\\\t/g"
}

# html_begin TITLE
html_begin() {
	echo none | html_part begin --title "$1"
}

# Plain lines on standard input; those that start "warning: " are warnings.
html_findings() {
	html_lines | html_part findings
}

# html_section TITLE PIPELINE, with records on standard input.
html_section() {
	html_part table --title "$1" --caption "${2-}"
}

# html_note TEXT
html_note() {
	printf '%s\n' "$1" | html_lines | html_part notes
}

# Records from trace-dump on standard input.
html_timeline() {
	html_part timeline --rows 60
}

# Device work with its host `stack` on standard input.
html_flame() {
	html_part flame --merge --title 'Device time by the host stack that launched it'
}

html_end() {
	echo none | html_part end
}
