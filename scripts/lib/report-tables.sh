# shellcheck shell=sh disable=SC2154
# The tables of trace-report. Each is a file in $tmp, made by one pipeline from an earlier file, and
# FILE.how has all the commands that lead to it from the trace.

LONGEST_GAPS=100
device_words='"(^|[^a-z])(gpu|npu|tpu|xpu|device|accelerator|stream|kernel)s?([^a-z]|$)"'
# Browsers and phones name host threads, and categories of their events, after the GPU that they drive.
category_words='"(^|[^a-z])(npu|tpu|xpu|accelerator|kernel)s?([^a-z]|$)"'
host_words='"gpu (process|thread|completion)"'

first_pass() {
	sift_trace "$advice_frames${step:+ || $is_step}" --kinds "$tmp/census" --gaps "$tmp/longest_gaps" --longest $LONGEST_GAPS \
		--self "$tmp/self_times" --seek "$has_shape" --found "$tmp/first_shape"
}

# The tables' own selections. Most of a kernel's record is its name, so `timed` is work without it.
deal_out() {
	deal_out_advice "$@" \
		"$tmp/timed" "$is_work" ts,dur,source,rank,pid,device,class,launch_ts,delay,api,op,range,step \
		"$tmp/copied" 'class == "memory" && has(device) && has(dur)' dur,name,args \
		"$tmp/host_steps" "$is_step && kind == \"slice\" && !has(device) && has(dur)" 'source,rank,pid,ts,dur,step;phase=args.phase' \
		"$tmp/found_steps" "$is_found_step" source,rank,pid,device,class,name,ts,dur,args
	ln -s "$tables/work" "$tmp/work"
}

# comes_from NAME FROM PIPELINE: notes how a user would make NAME.
comes_from() {
	[ -z "$pipelines$html" ] || printf '%s |\n%s\n' "$(cat "$tmp/$2.how")" "$3" >"$tmp/$1.how"
}

# derive NAME FROM PIPELINE. The pipeline's warnings are dropped, since the faults cover them.
derive() {
	shortcut "$1" "$tmp/$2" "$3"
	comes_from "$@"
}

# shortcut NAME FILE PIPELINE: makes a table from any file, such as the sums of a pass that several
# tables share. The caller notes with comes_from how a user would make it.
shortcut() {
	eval "$3" <"$2" >"$tmp/$1" 2>"$tmp/trouble" || { cat "$tmp/trouble" >&2 && exit 2; }
}

# left_out NAME...: tables that the trace has no data for.
left_out() {
	for name; do echo name >"$tmp/$name"; done
}

pipeline_of() {
	sed 's/^	*//; 2,$s/^/  /; $s/$/ |/' "$tmp/$1.how"
	if [ "$1" = steps ]; then echo '  tx-format  # the lengths and marks come from the host steps'; else echo '  tx-format'; fi
}

# Sets $keys to those of source and rank that tell something, each with a comma after it.
choose_keys() {
	trace-where 'has(rank)' "$tmp/sources" | keep-first -g rank | trace-where 'has(prev(rank))' >"$tmp/other_ranks"
	trace-where 'has(prev(count)) && source != prev(source)' "$tmp/sources" >"$tmp/other_sources"
	keys=
	if has_records "$tmp/other_ranks"; then keys=rank,; fi
	if has_records "$tmp/other_sources"; then keys=${keys}source,; fi
}

# Every pct is a share of all work, whatever the table leaves out.
work_tables() {
	derive time timed "trace-overlap -g ${keys}device |
		trace-cut ${keys}device,span,compute,exposed,memory,idle,comm 'idle_pct=100 * idle / span'"
	by_stable_name="trace-cut -a 'name=stable(name)' | trace-stat --merge"
	shortcut named "$tables/summed_work" "$by_stable_name -g class,name"
	comes_from named work "trace-stat | $by_stable_name"
	derive kernels named "trace-where 'class != \"memory\"' | trace-sort -k total:r -n $rows |
		trace-cut class,name,count,total,pct,mean"
	unknown='"(no launch)" : contains(api, "Graph") ? "(graph replay)" : "(no operator)"'
	shortcut launchers "$tables/summed_work" "trace-cut -a 'op=has(op) ? op : launched == 0 ? $unknown' |
		trace-stat --merge -g op -n $rows | trace-cut op,count,total,pct,mean"
	comes_from launchers timed "trace-cut dur 'op=has(op) ? op : !has(launch_ts) ? $unknown' |
		trace-stat -g op -n $rows | trace-cut op,count,total,pct,mean"
	derive delays timed "trace-stat -g api --value delay -p 50,99 | trace-sort -k count:r -n $rows |
		trace-cut api,count,delay_min,delay_p50,delay_p99,delay_max"
	derive copies copied "trace-cut name,dur 'bytes=args.bytes' 'sized=has(args.bytes) ? dur : \"\"' |
		trace-stat -g name --value dur,bytes,sized -n $rows |
		trace-cut name,count,total 'bytes=bytes_total' 'GB/s=int(100 * bytes_total / sized_total) / 100'"
	has_records "$tmp/operators" || left_out launchers
}

idle_tables() {
	shortcut summed_gaps "$tmp/timed" "sum-gaps \"\$tmp/summed_causes\""
	columns='trace-cut cause,count,wait_total,wait_pct,wait_mean,wait_max'
	shortcut causes "$tmp/summed_causes" "trace-stat --merge | $columns"
	comes_from causes timed "trace-gaps -g device --parts | trace-stat -g cause --value wait |
		$columns"
	columns='trace-cut range,op,api,count,wait_total,wait_max host_wait=host_wait_total'
	shortcut waits "$tmp/summed_gaps" "trace-stat --merge -n $(((rows + 1) / 2)) | $columns"
	comes_from waits timed "trace-gaps -g device --split | trace-where 'wait > 0' |
		trace-cut range,op 'api=has(launch_ts) ? api : \"(no launch)\"' wait,host_wait |
		trace-stat -g range,op,api --value wait,host_wait -n $(((rows + 1) / 2)) |
		$columns"
	has_records "$tmp/causes" || { left_out host_in_gaps && return; }
	comes_from longest_gaps all "trace-gaps -g device --longest $LONGEST_GAPS"
	derive host_in_gaps longest_gaps "trace-where 'wait >= 2 * $SHORT_FRAME' |
		trace-cut wait 'name=has(host_name) ? stable(host_name) : \"(no one slice)\"' 'within=stable(host_parent)' |
		trace-stat -g name,within --value wait -n $(((rows + 1) / 2)) |
		trace-cut name,within,count,wait_total,wait_max"
	has_records "$tmp/delays" || has_any 'name != "(no one slice)"' host_in_gaps || left_out host_in_gaps
}

host_tables() {
	self_columns='trace-cut name,count,self_total,self_pct,self_mean,total'
	derive operators self_times "trace-stat --merge -g name -n $rows | $self_columns"
	shortcut summed_calls "$tmp/calls" 'trace-stat -g name'
	shortcut api "$tmp/summed_calls" "trace-stat --merge -n $rows | trace-cut name,count,total,pct,mean"
	comes_from api calls "trace-stat -g name -n $rows | trace-cut name,count,total,pct,mean"
	left_out host_slices device_like
	! has_records "$tmp/work" || return 0
	[ -e "$tmp/all" ] || shortcut all /dev/null "$dump"
	has_records "$tmp/operators" || derive host_slices all "trace-depth --self |
		trace-stat -g name --value self,dur -n $rows | $self_columns"
	device_like_tracks
}

# For a producer that no reader knows. Sets $looks_like_device to the condition that found them.
device_like_tracks() {
	derive tracks all "trace-where 'kind == \"slice\" && !has(class) && !has(device)' |
		trace-stat -g process,track,category"
	for column in process track category; do
		looks_like_device="lower($column) ~ $device_words && !(lower($column) ~ $host_words)"
		[ $column != category ] || looks_like_device="lower(category) ~ $category_words"
		derive device_like tracks "trace-where '$looks_like_device' | trace-sort -k total:r -n $rows |
			trace-cut process,track,category,count,total"
		! has_records "$tmp/device_like" || break
	done
}

# How a user would make the selections that were dealt out.
note_selections() {
	comes_from work all "$linking | trace-where '$is_work'"
	cp "$tmp/work.how" "$tmp/timed.how"
	comes_from copied work "trace-where 'class == \"memory\"'"
	# With no track among the columns, calls nest by thread: Ascend gives each of their layers a track.
	by_thread='trace-cut source,rank,pid,tid,ts,dur,class,name'
	comes_from self_times all "trace-where '(class == \"op\" || class == \"api\") && kind == \"slice\"' | $by_thread |
		trace-depth --self | trace-stat --value self,dur | trace-where 'class == \"op\"'"
	comes_from calls all "trace-where 'class == \"api\" && kind == \"slice\"' | $by_thread |
		trace-depth | trace-where 'depth == 0'"
}

derive_sources() {
	printf '%s\n' "$dump" >"$tmp/all.how"
	shortcut sources "$tmp/census" 'trace-stat --merge'
	comes_from sources all 'trace-stat -g source,rank,kind,class --value ts'
}

# The records that trace-dump left out are counted too.
contents_table() {
	derive contents sources 'trace-stat --merge -g kind,class | trace-cut kind,class,count | trace-sort -k count:r'
	has_records "$tmp/warnings" || return 0
	trace-where 'kind == "short-frames" || kind == "allocations"' "$tmp/warnings" |
		trace-cut 'kind=kind == "allocations" ? "instant" : "slice"' 'class=""' count |
		keep-first -g kind,class --sum count "$tmp/contents" - | trace-sort -k count:r >"$tmp/with_dropped"
	mv "$tmp/with_dropped" "$tmp/contents"
}

make_tables() {
	classify_steps
	[ -z "$pipelines$html" ] || note_selections
	contents_table
	choose_keys
	host_tables
	work_tables
	idle_tables
	step_table
	phase_table
}
