# shellcheck shell=sh disable=SC2016,SC2034,SC2154
# The pipelines of trace-compare. They make files in $tmp, and are noted in $tmp/pipelines as a
# user would type them.

guessed=''
OUTSIDE='"(outside the steps)"'
same_device='source == prev(source) && rank == prev(rank) && device == prev(device)'
total_per_step="'total=int(total / steps + 0.5)'"

as_command() {
	printf '%s\n' "$1" | sed 's/^	*//; 1s/^/$ /; 2,$s/^/  /'
}

note_commands() {
	[ -z "$pipelines" ] || as_command "$1" >>"$tmp/pipelines"
}

derive() {
	(cd "$tmp" && eval "$1")
	note_commands "$1"
}

# The same for commands that name their files by $side.
derive_both() {
	derive "for side in base new; do
		$1
		done"
}

# Sets $members, $frames and $links to what --by needs of trace-dump and trace-link.
choose_columns() {
	members="Sequence number,Fwd thread id,phase,inferred${captures:+,kernel}"
	links="--top --forward${step:+ --step $(quoted "$step")}$captures"
	case $by:$format in module:* | op:flame | shape:flame | :flame) links="$links --module" ;; esac
	case $html$step:$links in :*--module* | ?*:*) frames='' ;; *) frames=' --min-frame 1s' ;; esac
	case $by in
	shape)
		members="$members,Input Dims,Input dims"
		links="$links --carry-top 'shape=has(args[\"Input Dims\"]) ? args[\"Input Dims\"] : args[\"Input dims\"]'"
		;;
	phase) links="$links --phase" ;;
	esac
}

# read_side SIDE TRACE: reads the trace, once, into SIDE-work.tsv.
read_side() {
	case $2 in -?*) trace=./$2 ;; *) trace=$2 ;; esac
	dump="trace-dump${salvage:+ --salvage}${comm:+ --comm $(quoted "$comm")}$frames --args '$members' $(quoted "$trace")"
	eval "$dump" >"$tmp/dumped.tsv"
	deal-out <"$tmp/dumped.tsv" "$tmp/marked" 'class == "step"' n=1 \
		"$tmp/launches" 'class == "api" && contains(name, "Launch")' n=1
	link="trace-link --work $links"
	case $format:$by in html: | html:op | html:shape) modules_if_any ;; esac
	[ -n "$step" ] || has_records "$tmp/marked" || find_steps "$2"
	eval "$link" <"$tmp/dumped.tsv" >"$tmp/$1-work.tsv"
	survey_work "$1"
	! may_lack_work || warn_of_lost_work "$2"
	[ -z "$html" ] || draw_timeline <"$tmp/dumped.tsv" >"$tmp/$1-timeline.html"
	rm "$tmp/dumped.tsv"
	note_commands "$dump |
		$link >$1-work.tsv"
	side_has "$1" dur || die "$2: has no device work to compare; record the activity of the device too"
}

# survey_work SIDE: one pass for side_has and may_lack_work.
survey_work() {
	case $by in shape | module | phase) asked=$by ;; *) asked=top_op ;; esac
	deal-out <"$tmp/$1-work.tsv" "$tmp/$1-has-dur" 'has(dur)' n=1 "$tmp/$1-has-step" 'has(step)' n=1 \
		"$tmp/$1-has-$asked" "has($asked)" n=1 \
		"$tmp/kernels" 'has(launch_ts) && class != "memory" && !contains(api, "Graph")' n=1
}

# side_has SIDE COLUMN
side_has() {
	has_records "$tmp/$1-has-$2"
}

# False if there is a kernel for each launch, which is far quicker to see than which launches have
# none. One launch of a graph has many kernels, so those are not counted.
may_lack_work() {
	[ "$(wc -l <"$tmp/kernels")" -lt "$(wc -l <"$tmp/launches")" ]
}

# warn_of_lost_work TRACE: it would pass for a change.
warn_of_lost_work() {
	device_errors "$tmp/dumped.tsv"
	fill-in --if 'finding == "lost-work"' '{finding}: {effect}' "$tmp/errors" >"$tmp/found"
	while IFS= read -r fault; do warn "$1: $fault; run trace-lint on it"; done <"$tmp/found"
}

# The page's flame graph takes modules where there are some, and asking for none earns a warning.
modules_if_any() {
	if grep -qF 'nn.Module: ' "$tmp/dumped.tsv"; then link="$link --module"; else link="$link | trace-cut -a 'module=\"\"'"; fi
}

# find_steps TRACE: adds it to $guessed if need be.
find_steps() {
	dump="$dump | trace-steps -q"
	trace-steps -q "$tmp/dumped.tsv" >"$tmp/stepped.tsv"
	mv "$tmp/stepped.tsv" "$tmp/dumped.tsv"
	trace-where 'class == "step" && args.inferred == 1' "$tmp/dumped.tsv" >"$tmp/found"
	! has_records "$tmp/found" || guessed=${guessed:+$guessed and }$1
}

# The page repeats these.
warn() {
	note "warning: $1"
	printf 'warning: %s\n' "$1" >>"$tmp/warnings"
}

# A step of one run cannot stand beside the whole of another, so both need steps.
choose_steps() {
	in_step='' per_step=''
	advice='has no steps, so both traces are compared whole; name the steps with --step'
	if side_has base step && side_has new step; then
		in_step='has(step)' per_step=', per step'
		[ -z "$guessed" ] || warn "the steps of $guessed are guessed from the kernels; see trace-steps(1)"
	elif side_has base step; then
		warn "$2 $advice"
	elif side_has new step; then
		warn "$1 $advice"
	fi
}

# need_on_both COLUMN WHAT BASE NEW
need_on_both() {
	side_has base "$1" || die "$3: no work has $2"
	side_has new "$1" || die "$4: no work has $2"
}

# Sets $keys, the expressions for the first and for any second one, and $call, which tells one
# counted call from the next. Backward operators name the vendor, so they go by their forward one.
choose_key() {
	case $by in
	'') if side_has base top_op && side_has new top_op; then by=op; else by=kernel; fi ;;
	op) need_on_both top_op 'an operator; record the activity of the host too, or use --by kernel' "$@" ;;
	esac
	op='has(forward_top_op) ? replace("@ (backward)", "@", forward_top_op) : has(top_op) ? top_op :
		has(launch_ts) ? replace("(no operator) @", "@", short(stable(name))) : "(no launch)"'
	keys=$by second_key='' call='has(top_op) ? top_op_ts : ts'
	shown_figures=count_base,count,total_base,total,total_delta,total_change
	case $by in
	op) key=$op ;;
	shape)
		need_on_both shape 'an operator with a shape; profile with record_shapes=True' "$@"
		keys=op,shape key=$op second_key="'shape=${in_step:+!$in_step ? \"\" : }shape'"
		;;
	module)
		need_on_both module 'a module; profile with with_stack=True' "$@"
		key='has(module) ? module : "(no module)"'
		;;
	kernel) keys=name key='stable(name)' call=ts ;;
	phase)
		need_on_both phase "a phase; profile a server that names its steps, as trace-steps(1) describes" "$@"
		key='has(phase) ? phase : "(no phase)"' call=step
		shown_figures=mean_base,mean,mean_change,$shown_figures
		;;
	esac
	first_key=${keys%,*} shown_keys=$keys
	# The end of a path tells modules apart, and a table would cut it off.
	[ "$by" != module ] || shown_keys="'module=match(module, \"(([^/]*/){0,2}[^/]*)\$\")'"
}

# Each key's calls and time for one step of one device. The sums keep its kernels apart, and
# sum-calls makes them over twice as fast as the pipeline that is shown.
compare_rows() {
	key_items="'$first_key=${in_step:+!$in_step ? $OUTSIDE : }$key'${second_key:+ $second_key}"
	for side in base new; do
		eval "sum-calls 'call=$call' 'kernel=stable(name)' $key_items" <"$tmp/$side-work.tsv" >"$tmp/$side-sums.tsv"
	done
	note_commands "for side in base new; do
		trace-cut source,rank,device,dur 'kernel=stable(name)' 'call=$call' \\
		$key_items \$side-work.tsv |
		trace-where 'has(dur)' | trace-sort -k call,source,rank,device,$keys |
		trace-cut -a 'calls=call == prev(call) && $first_key == prev($first_key) && $same_device ? 0 : 1' |
		trace-stat -g $keys,kernel --value dur,calls >\$side-sums.tsv
		done"
	derive_both "trace-overlap -g source,rank,device${in_step:+,step} \$side-work.tsv${in_step:+ | trace-where '$in_step'} >\$side-steps.tsv
		trace-stat -g '' --value span \$side-steps.tsv | trace-cut steps=count >\$side-count.tsv
		trace-stat --merge -g $keys \$side-sums.tsv | trace-join -k '' \$side-count.tsv |
		trace-cut $keys 'count=calls_total / steps' $total_per_step 'mean=int(total / calls_total + 0.5)' >\$side.tsv"
	derive "trace-diff base.tsv new.tsv | trace-cut -a 'moved=abs(total_delta)' | trace-sort -k moved:r,$keys >changes.tsv"
}

# The mean step. Nothing says how long a device waited for its first step, so that one counts only
# if it is alone.
compare_times() {
	derive_both "trace-stat -g source,rank,device --value span --each \$side-steps.tsv |
		trace-where 'count == 1 || $same_device' |
		trace-stat -g '' --value span,compute,exposed,memory,idle >\$side-time.tsv
		printf '%s\\n' part all compute communication copies idle | trace-join -k '' \$side-time.tsv |
		trace-cut part,count 'total=part == \"all\" ? span_mean : part == \"compute\" ? compute_mean :
		part == \"communication\" ? exposed_mean : part == \"copies\" ? memory_mean : idle_mean' >\$side-parts.tsv"
	derive 'trace-diff base-parts.tsv new-parts.tsv >parts.tsv'
	derive "trace-where '$first_key != $OUTSIDE && (moved > 0 || count_delta != 0)' changes.tsv |
		trace-sort -k moved:r -n $rows >moved.tsv"
}

# Sets $kernels_behind to the pipeline for the kernels that have a tenth of a first row's time.
compare_kernels() {
	derive_both "trace-join -k '' \$side-count.tsv \$side-sums.tsv |
		trace-cut $keys,kernel 'count=count / steps' $total_per_step >\$side-kernels.tsv"
	derive "trace-sort -k moved:r -n $(((rows + 2) / 3)) moved.tsv | trace-cut $keys,moved 'row_ns=max(total, total_base)' >first.tsv"
	kernels_behind="trace-diff base-kernels.tsv new-kernels.tsv | trace-join -k $keys first.tsv |
		trace-where 'max(total, total_base) > row_ns / 10 && !contains($first_key, \"(no operator)\")' |
		trace-sort -k moved:r,$keys,total_base:r,total:r |
		trace-cut $shown_keys name=kernel count_base,count,total_base,total"
}

# Where there are operators, kernels stay out: from one vendor to another, all would be new.
compare_stacks() {
	case $by in
	kernel) stack='class' leaf='short(stable(name))' ;;
	phase) stack=$key leaf=$op ;;
	shape) stack='replace(module, "/", ";")' leaf="replace(replace(\"@1 @2\", \"@2\", shape), \"@1\", $op)" ;;
	*) stack='replace(module, "/", ";")' leaf=$op ;;
	esac
	derive_both "trace-where '${in_step:-has(ts)}' \$side-work.tsv | trace-cut 'stack=$stack' 'name=$leaf' dur |
		trace-stat -g stack,name | trace-join -k '' \$side-count.tsv |
		trace-cut stack,name $total_per_step >\$side-stacks.tsv"
	trace-diff -k stack,name "$tmp/base-stacks.tsv" "$tmp/new-stacks.tsv" >"$tmp/stacks.tsv"
}
