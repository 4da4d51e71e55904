# shellcheck shell=sh
# The parts of an HTML page, on standard output. Source it after tracepipe.sh.

# html_part NAME [OPTION...], with records on standard input.
html_part() {
	tx-format -t html --part "$@"
}

# A trace's name without its folders, for a title.
file_title() {
	case $1 in -) echo 'standard input' ;; *) basename -- "$1" ;; esac
}

# html_begin TITLE
html_begin() {
	echo none | html_part begin --title "$1"
}

html_end() {
	echo none | html_part end
}

# html_heading TITLE [SENTENCE...]
html_heading() {
	heading=$1
	shift
	printf '%s\n' "$@" | html_lines heading --title "$heading"
}

# html_lines PART [OPTION...], with plain lines on standard input. Those that start "warning: " are
# warnings. There may be one for each device, so they are cut short.
html_lines() {
	{ echo text && sed -e '/^$/d' -e '101,$d' -e 's/\\/\\\\/g' -e "s/${tab:?}/\\\\t/g"; } | html_part "$@"
}

# html_section TITLE [PIPELINE], with records on standard input: a table within a section.
html_section() {
	html_part subtable --title "$1" --caption "${2-}" --limit $((100 + 2 * ${rows:-0}))
}

# html_timeline TITLE [OPTION...], with records from trace-dump on standard input.
html_timeline() {
	html_part timeline --limit 60 --title "$@"
}

# html_flame TITLE [OPTION...], with records that have `stack` on standard input.
html_flame() {
	html_part flame --ignore-numbers --title "$@"
}

# html_figure NAME FIGURE NOTE: a record for the part `figures`, from sentences for fill-in.
html_figure() {
	trace-cut -a "name=$(as_text "$1")" "figure=$(as_text "$2")" "note=$(as_text "$3")" |
		fill-in -c name,figure,note | trace-cut name,figure,note
}

# Text as a string in an expression.
as_text() {
	printf '"%s"' "$(printf '%s\n' "$1" | sed 's/[\\"]/\\&/g')"
}

# html_picture FILE: puts an SVG picture on the page.
html_picture() {
	say '<div class="wide">' && say_file "$1" && say '</div>'
}

# html_device_time TITLE [FULL], with trace-overlap's columns on standard input: a bar of their sums.
# It is shorter than the page if they are less than FULL.
html_device_time() {
	printf '%s\t%s\n' name class compute compute 'exposed communication' comm 'memory copies' memory idle other >"${tmp:?}/shares"
	trace-cut compute,exposed,memory,idle | keep-first --sum compute,exposed,memory,idle | trace-join -k '' - "$tmp/shares" |
		trace-cut name,class "full=${2:-0}" 'total=class == "compute" ? compute : class == "comm" ? exposed : class == "memory" ? memory : idle' |
		html_part shares --title "$1"
}

# sentence TEXT [FILE]: fill-in, for a command that writes a section of a page if $section is set.
sentence() {
	if [ -z "${section-}" ]; then
		fill-in "$@"
	else
		fill-in "$@" >"$tmp/sentences"
		html_lines notes <"$tmp/sentences"
	fi
}
