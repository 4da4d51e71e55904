# shellcheck shell=sh disable=SC2034,SC2154
# Applies the rules of trace-advise, which trace-report opens with too. trace-advise(1) says how a
# rule is written, and which tables it can read.

# Text as a string in an expression.
as_string() {
	case $1 in
	*[\"\\]*) printf '"%s"' "$(printf '%s\n' "$1" | sed 's/[\\"]/\\&/g')" ;;
	*) printf '"%s"' "$1" ;;
	esac
}

# The members of args that trace-flops reads.
shape_args='Input Dims,Input dims,Input type,Input Strides,Concrete Inputs,opType'
shape_args=$shape_args,inputShapes,inputDataTypes,inputFormats,outputShapes,outputDataTypes,outputFormats
# The members of args that the graph and the rules read.
rule_args='bytes,collective,group,group_size,seq,srcKind,dstKind,wait_on_stream,wait_on_cuda_event_record_corr_id'
advice_args=$rule_args,$shape_args

# Conditions that several rules share.
loader_anywhere='DataLoader|IteratorGetNext' loader_name='([Ll]oad|[Gg]et)[ _]?([Bb]atch|[Dd]ata)' loader_start='[Dd]ata[ _]?[Ll]oad'
loading="$loader_anywhere|^$loader_name\$|^$loader_start"
optimizing='^Optimizer[.]step'
in_loader="stack ~ \"$loader_anywhere|(^|;)$loader_name(\$|;)|(^|;)$loader_start\""
on_host='(bound == "host" || bound == "untraced")'
allocating='name ~ "^(cu|hip|acl|AscendCL).*(Malloc|Free|HostAlloc|MemAlloc)"'
host_bound="$on_host && !($in_loader) && !($allocating)"
between_host='name ~ "HtoD|DtoH|HOST_TO_DEVICE|DEVICE_TO_HOST"'

is_found_step="($is_guessed_step || class == \"step\" && track == \"steps\" && !has(tid))"

# For each source, how many steps the records on standard input have, and where they lie.
count_steps() {
	trace-where 'class == "step" && !has(device)' | trace-cut source,ts 'end_ts=ts + dur' "guess=$is_guessed_step" |
		trace-stat -g source --value ts,end_ts,guess |
		trace-cut source steps=count guessed=guess_max first_step=ts_min warm_ts=end_ts_min last_step=end_ts_max
}

# Steps that trace-steps finds are counted, and end the warm-up. They do not bound the window: they
# begin with a launch, and would hide the time before and after them.
count_found_steps() {
	count_steps | trace-cut -a 'first_step=""' 'last_step=""'
}

tables=$tmp/advice
is_named_step=${step:+"!has(device) && name ~ $(as_string "$step")"}
# Most of Python's frames are shorter than this, and so cannot cover half of a gap that trace-gaps
# does not call short. They are left out as the trace is read, unless they may be steps.
SHORT_FRAME=15us
# The slices with no class or link that the rules need.
advice_frames="!(dur < $SHORT_FRAME) && name ~ \"$loading\"${step:+ || $is_named_step}"

is_timed='kind == "slice" && has(dur)'

# deal_out_advice [SELECTION ...]: deal-out, which also makes the first tables from $tmp/linked. Under
# --step, its slices are the steps. A caller that has put trace-steps before trace-link sets
# $steps_sought, and the work's steps are then left out.
# shellcheck disable=SC2120 # trace-report adds selections
deal_out_advice() {
	mkdir "$tables"
	columns="ts,dur,source,rank,pid,tid,device,track;class${step:+=$is_named_step ? \"step\" : class == \"step\" ? \"range\" : class}"
	columns="$columns;name,link,launch_ts,api,op,range;step${steps_sought:+=\"\"};args"
	figures='first_ts=has(launch_ts) ? launch_ts : ts;end_ts=ts + dur;launched=has(launch_ts)'
	deal-out <"$tmp/linked" "$@" \
		"$tables/work" "work() && $is_timed" "$columns;$figures" \
		"$tables/transfers" "has(args) && work() && has(args.bytes) && $is_timed" dur,class,name,args \
		"$tables/landmarks" "!has(device) && name ~ \"$loading|$optimizing\"" name \
		"$tables/marked_steps" "${is_named_step:-class == \"step\" && !$is_found_step} && $is_timed" "$columns" \
		"$tables/syncs" "class == \"api\" && contains(name, \"Synchronize\") && $is_timed" 'syncs=1' \
		"$tables/unwanted" "!($is_timed) || class == \"step\" && $is_found_step" class
	# Mostly the linked records will do as they are.
	if [ -z "$step${steps_sought-}${own_rules-}" ] && ! has_records "$tables/unwanted"; then
		ln -s "$tmp/linked" "$tables/all"
	else
		deal-out <"$tmp/linked" "$tables/all" "$is_timed && ($is_linked || $advice_frames) && !$is_found_step" "$columns"
	fi
}

# One pass sums the work for all who need only its kinds.
sum_work() {
	trace-stat -g source,rank,class,name,track,api,op,launched --value dur,first_ts,end_ts "$tables/work" >"$tables/summed_work"
}

# Makes the rest of the tables, after deal_out_advice.
advice_tables() {
	sum_work
	count_steps <"$tables/marked_steps" >"$tables/steps"
	[ -n "$step" ] || has_records "$tables/steps" || trace-steps -q "$tables/all" | count_found_steps >"$tables/steps"
	path_tables
}

# on_trace COMMAND...: runs a command that reads traces on this one, with its shapes.
on_trace() {
	"$@" "$tmp/all"
}

# has_landmark REGEX: true if a host slice has such a name. It knows $loading and $optimizing.
has_landmark() {
	has_records "$tables/landmarks" || return 1
	trace-where "name ~ \"$1\"" "$tables/landmarks" >"$tables/landmark" || exit 2
	has_records "$tables/landmark"
}

# False if the trace is known to give no roofline.
may_have_roofline() {
	trace-where 'has(model)' "$tmp/all" | keep-first >"$tables/model"
	has_records "$tables/model"
}

path_tables() {
	# As trace-replay --summary has it: from the first step or launch to the last step or work.
	trace-stat --merge -g source "$tables/summed_work" | trace-join -k source "$tables/steps" |
		trace-cut source,steps,guessed,warm_ts 'from=has(first_step) ? first_step : first_ts_min' \
			'to=last_step > end_ts_max ? last_step : end_ts_max' >"$tables/windows"
	if has_landmark "$loading"; then has_loader=yes; else has_loader=''; fi
	sum-path ${has_loader:+--frame "$loading"} "$tables/windows" "$tables/all" >"$tables/summed_path"
	advice_facts
}

# Each slice of the path, which only users' own rules read.
whole_path_tables() {
	columns='dur=min(ts + dur, to) - max(ts, from);warm=ts >= warm_ts;source,step,range,op,name,bound,unexplained,stack,args'
	inside='ts + dur > from && ts < to'
	trace-path -q --stack "$tables/all" | trace-join -k source "$tables/windows" | deal-out \
		"$tables/path" "$inside" "$columns" \
		"$tables/host_path" "$on_host && $inside" "$columns" \
		"$tables/memory_path" "(bound == \"memory\" || has(args.bytes)) && $inside" "$columns" \
		"$tables/comm_path" "bound == \"comm\" && $inside" "$columns"
}

# One row of counts and totals, or none without work.
advice_facts() {
	{
		trace-cut 'window=to - from' windows=1 'steps=has(steps) ? steps : 0' 'guessed=guessed == 1' \
			syncs=0 ranks=0 sized=0 "$tables/windows"
		trace-cut window=0 windows=0 steps=0 guessed=0 syncs ranks=0 sized=0 "$tables/syncs"
		keep-first -g source,rank "$tables/summed_work" | trace-cut window=0 windows=0 steps=0 guessed=0 syncs=0 ranks=1 sized=0
		trace-cut window=0 windows=0 steps=0 guessed=0 syncs=0 ranks=0 'sized=class == "memory"' "$tables/transfers"
	} | keep-first --sum window,windows,steps,guessed,syncs,ranks,sized >"$tables/run"
	trace-cut work=count 'kernels=class == "compute" ? count : 0' 'compute=class == "compute" ? total : 0' \
		'copies=class == "memory" ? count : 0' 'collectives=class == "comm" ? count : 0' \
		'launches=launched * count' 'operators=has(op) ? count : 0' "$tables/summed_work" |
		keep-first --sum work,kernels,compute,copies,collectives,launches,operators |
		trace-join -k '' "$tables/run" >"$tables/facts"
}

# The count and total of the records on standard input, beside the facts; no row if there are none.
tally() {
	trace-stat -g '' | trace-cut count,total | trace-join -k '' "$tables/facts"
}

# tally_of TABLE CONDITION: the same for those records of a table.
tally_of() {
	add-up -- "$tables/facts" "$2" "$tables/$1"
}

# on_path CONDITION [PART]: a tally of that part of the path, with its pct of the window. PART is
# `summed`, the few rows of sum-path, or else host, memory (with the waits for copies) or comm.
on_path() {
	add-up --share-of window -- "$tables/facts" "$1" "$tables/${2:+$2_}path"
}

# in_compute CONDITION: a tally of those kernels, with their pct of all compute time.
in_compute() {
	add-up --share-of compute -- "$tables/facts" "class == \"compute\" && ($1)" "$tables/work"
}

# path_share PCT CONDITION, compute_share PCT CONDITION: those two, if the pct is at least that. They
# read sums, so the condition can use only the columns of summed_path or of summed_work.
path_share() {
	add-up --share-of window --at-least "$1" -- "$tables/facts" "$2" "$tables/summed_path"
}

compute_share() {
	add-up --share-of compute --at-least "$1" -- "$tables/facts" "class == \"compute\" && ($2)" "$tables/summed_work"
}

# calls_of CONDITION: passes records on, with `chosen` 1 for the calls that launched such work.
calls_of() {
	trace-where "has(launch_ts) && ($1)" "$tables/work" | trace-cut source,pid ts=launch_ts chosen=1 |
		keep-first -g source,pid,ts >"$tables/chosen"
	trace-join -k source,pid,ts "$tables/chosen"
}

# under REGEX: the host records in a slice of such a name, or with one.
under() {
	trace-where "!has(device) && name ~ \"$1\"" "$tables/all" >"$tables/under"
	if has_records "$tables/under"; then
		# Names of one character keep the stacks short.
		trace-where '!has(device)' "$tables/all" | trace-cut ts,dur,source,pid,tid "name=name ~ \"$1\" ? \"+\" : \"-\"" |
			trace-depth --stack | trace-where 'contains(stack, "+")'
	else
		cat "$tables/under"
	fi
}

# Passes records on, with `loads` for those that load data.
mark_loading() {
	under "$loading" | trace-cut source,pid,tid,ts loads=1 | keep-first -g source,pid,tid,ts >"$tables/loads"
	trace-join -k source,pid,tid,ts "$tables/loads"
}

# Sets a rule's change to a host that is twice as fast, apart from loading data and allocating.
halve_host() {
	# shellcheck disable=SC2317 # replay_change calls it
	[ -z "$has_loader" ] || marked() { mark_loading; }
	# One more nanosecond is a length of its own, which keeps those slices from being halved too.
	change="has(device) ? dur : ${has_loader:+has(loads) || }$allocating ? dur + 1 : dur / 2"
	options='--between 0.5'
}

# Makes $tables/gain: how much shorter the window is after the rule's change.
replay_change() {
	case $change in *'{'*) new_length=$(fill-in "$change" "$tables/evidence") ;; *) new_length=$change ;; esac
	# Neighbouring rules may be two readings of one change.
	[ "$new_length/$no_wait/$options" != "${replayed-}" ] || return 0
	replayed=$new_length/$no_wait/$options
	# shellcheck disable=SC2086 # options are words
	set -- --summary -q $options ${no_wait:+"--no-wait=$no_wait"} -- "$new_length"
	if command -v marked >/dev/null; then marked <"$tables/all" | trace-replay "$@"; else trace-replay "$@" "$tables/all"; fi |
		trace-join -k source "$tables/windows" | trace-where 'has(to)' | keep-first --sum dur_base,dur |
		trace-cut 'gain_pct=int(10000 * (dur_base - dur) / dur_base + 0.5) / 100' >"$tables/gain"
}

# could_matter CONDITION: false if only the $best gains are wanted, and a change to that part of the
# path cannot be among them. It gains at most the share of the path that it touches, if the trace
# has syncs: without them, a host that waits for the device can hide that work from the path.
could_matter() {
	[ -n "${best-}" ] && [ -n "$trusted" ] || return 0
	has_records "$tables/syncs" || return 0
	path_share 2 "$1" >"$tables/touched"
	has_records "$tables/touched" || return 1
	[ "$gains" -ge "$best" ] || return 0
	trace-join -k '' "$tables/touched" "$tables/rows" | trace-where 'gain_pct > pct && rule != "short-kernels"' |
		trace-stat -g '' --value gain_pct | trace-where "count >= $best" >"$tables/better"
	! has_records "$tables/better"
}

# lacks TEXT: says that the rule cannot be checked, and what to record.
lacks() {
	printf '%s\t' "$rule" missing '' 'The trace lacks what this rule needs.' >>"$tables/rows"
	printf '%s\n' "$1" >>"$tables/rows"
}

# Adds a row for the rule in FILE, unless its evidence does not hold.
apply_rule() {
	rule=${1##*/} && rule=${rule%.sh} && rule=${rule#[0-9][0-9]-}
	needs='' record='' says='' fix='' change='' no_wait='' options='' distrusts='' touches=''
	unset -f evidence marked
	# shellcheck disable=SC1090 # each rule is checked by itself
	. "$1"
	if [ -n "$needs" ]; then
		trace-where "$needs" "$tables/facts" >"$tables/met"
		has_records "$tables/met" || { lacks "$record" && return; }
	fi
	[ -z "$touches" ] || could_matter "$touches" || return 0
	evidence >"$tables/evidence"
	has_records "$tables/evidence" || return 0
	if [ -n "$change" ] && [ -n "$trusted" ]; then
		replay_change
		gains=$((gains + 1))
		status='gain_pct >= 2 ? "fires" : "latent"'
	else
		printf 'gain_pct\n\n' >"$tables/gain"
		status='"unmeasured"' replayed='' fix=${fix% The gain is *}
	fi
	[ -z "$distrusts" ] || status='"fires"' trusted=''
	trace-join -k '' "$tables/gain" "$tables/evidence" |
		trace-cut -a "evidence=$(as_string "$says")" "fix=$(as_string "$fix")" | fill-in -c evidence,fix |
		trace-cut "rule=$(as_string "$rule")" "status=$status" gain_pct,evidence,fix >>"$tables/rows"
}

# advise [FOLDER]: the rows of all rules, and of those in the folder, best first.
advise() {
	trusted=yes gains=0
	printf 'rule\tstatus\tgain_pct\tevidence\tfix\n' >"$tables/rows"
	if has_records "$tables/facts"; then
		[ -z "${1-}" ] || whole_path_tables
		for rule_file in "$here"/lib/rules/*.sh ${1:+"$1"/*.sh}; do apply_rule "$rule_file"; done
	else
		rule=all && lacks "The trace has no device work. Record the device's activity too."
	fi
	trace-cut -a 'order=status == "fires" ? 1 : status == "unmeasured" ? 2 : status == "latent" ? 3 : 4' "$tables/rows" |
		trace-sort -k order,gain_pct:r | trace-cut -x order
}

# XLA's traces, for one, do not say which calls wait for the device. Reads $tables/bounds.
unseen_waiting() {
	! has_records "$tables/syncs" || return 0
	trace-cut total 'host=bound == "host" || bound == "untraced" ? total : 0' 'waits=bound == "sync"' "$tables/bounds" |
		keep-first --sum total,host,waits | trace-join -k '' "$tables/facts" |
		fill-in --if 'waits == 0 && 2 * host > total' \
			'No call on the path is known to wait for the device, so any such waiting counts as host time, also in the advice.'
}
