# shellcheck shell=sh disable=SC2154
# What the page of trace-compare has above and below its tables, from the files in $tmp.
. "$here/lib/page-parts.sh"

# Records on standard input. Two timelines share the size of one page.
draw_timeline() {
	html_timeline '' --limit 40 --zoom-size 1M
}

figures() {
	length=${in_step:+a ${guessed:+guessed }step}
	length=${length:-the whole run}
	html_figure Base '{time: total_base}' "$length" <"$tmp/whole.tsv"
	html_figure New '{time: total}' "$length" <"$tmp/whole.tsv"
	doubt=''
	if within_chance; then doubt=', which may be chance'; fi
	trace-where 'has(total_change)' "$tmp/whole.tsv" |
		html_figure Change '{total_delta > 0 ? "+" : ""}{fine_percent: total_change}' \
			"{time: abs(total_delta)} {total_delta < 0 ? \"less\" : \"more\"}$doubt"
}

# Sets $base_title and $new_title. Two runs often give their traces one name, in two folders.
choose_titles() {
	base_title=$(file_title "$1") new_title=$(file_title "$2")
	[ "$base_title" = "$new_title" ] && [ "$1" != "$2" ] || return 0
	base_title=$(file_title "$(dirname -- "$1")")/$base_title new_title=$(file_title "$(dirname -- "$2")")/$new_title
}

# page_summary BASE NEW
page_summary() {
	choose_titles "$@"
	html_begin "From $base_title to $new_title"
	figures | html_part figures
	longer=$(fill-in '{int(max(total, total_base))}' "$tmp/whole.tsv")
	for side in base new; do
		trace-cut 'compute=int(compute_mean)' 'exposed=int(exposed_mean)' 'memory=int(memory_mean)' 'idle=int(idle_mean)' "$tmp/$side-time.tsv" |
			html_device_time "Device time of the $side run$per_step" "$longer"
	done
	cat "$tmp/warnings" "$tmp/findings" | html_lines findings
	html_heading 'What changed'
}

page_pictures() {
	compare_stacks
	html_heading 'Flame graph' "Device work$per_step, from the base to the new run."
	html_flame '' --base total_base <"$tmp/stacks.tsv"
	html_heading 'Base timeline' "$base_title"
	say_file "$tmp/base-timeline.html"
	html_heading 'New timeline' "$new_title"
	say_file "$tmp/new-timeline.html"
	html_end
}
