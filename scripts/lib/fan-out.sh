# shellcheck shell=sh disable=SC2016,SC2034,SC2154
# Runs a script's `reduce FILE` on each of many files, where it lies, and joins the results.

records='' jobs='' logins='' login_file='' retries='' joblog='' resume='' reducing=''
# Raise this when a reduce writes other columns, so that --resume never joins old results with new.
results_layout=2
usage="$usage
  -j, --jobs=n             files to reduce at once on each machine
      --sshlogin=logins    reduce them on these machines, through GNU parallel
      --sshloginfile=file  or on those in this file
      --retries=n          how often to try each file (default 3 over ssh)
      --joblog=file        log the jobs there, and keep their results beside it
      --resume             reduce only the files that have no result in that log"

set_option() {
	case $1 in
	--records) records=yes ;;
	--limit) limit_option "$@" ;;
	--jobs) need_count "$@" && jobs=$2 ;;
	--retries) need_count "$@" && retries=$2 ;;
	--sshlogin) logins=${logins:+$logins,}$2 ;;
	--sshloginfile)
		[ -n "$2" ] || die "$1 needs a value"
		login_file=$2
		;;
	--joblog) joblog=$(absolute "$2") ;;
	--resume) resume=yes ;;
	--reduce) reducing=yes ;;
	*) dump_option "$@" ;;
	esac
}

absolute() {
	case $1 in /*) printf '%s' "$1" ;; *) printf '%s/%s' "$PWD" "$1" ;; esac
}

# What a worker does. Its last line shows that the result came whole, also over a network.
reduce_if_worker() {
	[ -n "$reducing" ] || return 0
	make_tmp
	reduce "$1"
	say end
	exit 0
}

# The files whose result is whole, by their place in the list. No record can be the line "end".
list_finished() {
	(cd "$state" && find . -name '*.out' -exec grep -lx end {} +) | tr -cd '0-9\n' | sort -n
}

# Makes $tmp/finished, and for the other files $tmp/missing and $tmp/jobs. A job is the file's
# place in the list, and what a worker on any machine needs to know.
list_jobs() {
	list_finished >"$tmp/finished"
	number=0
	{
		read -r finished || finished=0
		for file; do
			number=$((number + 1))
			if [ "$number" -eq "$finished" ]; then
				read -r finished || finished=0
			else
				echo "$number" >&3
				printf '%s\0' "$number" "$PWD" "$here" "--comm=$comm" "$file"
			fi
		done
	} <"$tmp/finished" >"$tmp/jobs" 3>"$tmp/missing"
}

# The whole results as one file: each "end" goes, and so does the header after it.
join_results() {
	sed 's/$/.out/' "$tmp/finished" | (cd "$state" && xargs cat) | sed '/^end$/{$d;N;d;}'
}

has_gnu_parallel() {
	parallel --plain --version 2>/dev/null | grep -q '^GNU parallel'
}

# Names reach a worker as arguments, which parallel and xargs quote, and never as script text.
# --plain keeps out the user's defaults for parallel, many of which change how results are stored.
run_workers() (
	worker="cd \"\$2\" && PATH=\$3:\$PATH && exec $tool --reduce ${salvage:+--salvage} \"\$4\" -- \"\$5\""
	cd "$state" || exit
	if has_gnu_parallel; then
		[ -z "$logins$login_file" ] || retries=${retries:-3}
		parallel --plain -0 -N 5 --results '{1}.out' ${jobs:+--jobs "$jobs"} ${retries:+--retries "$retries"} \
			${logins:+--sshlogin "$logins"} ${login_file:+--sshloginfile "$login_file"} \
			${joblog:+--joblog "${resume:++}$joblog"} -q sh -c "$worker" sh '{1}' '{2}' '{3}' '{4}' '{5}' >/dev/null || :
		sed 's/$/.out.err/' "$tmp/missing" | xargs cat >&2
	else
		xargs -0 -n 5 -P "${jobs:-$(getconf _NPROCESSORS_ONLN)}" sh -c "exec >\"\$1.out\"; $worker" sh
	fi
) <"$tmp/jobs"

# Makes $login_file a path that holds in any folder. "..", "." and "-" mean what they do to parallel,
# which would run everything on this machine if the file named no other.
find_login_file() {
	case $login_file in
	..) login_file=${PARALLEL_HOME:-${HOME-}/.parallel}/sshloginfile ;;
	.) login_file=/etc/parallel/sshloginfile ;;
	-) login_file=/dev/stdin ;;
	esac
	cat -- "$login_file" >"$tmp/logins" 2>/dev/null || die "--sshloginfile: $login_file: is no file that can be read"
	grep -q '^[[:space:]]*[^#[:space:]]' "$tmp/logins" || die "--sshloginfile: $login_file: names no machine"
	# parallel follows changes to a file during the run. A stream can be read only once.
	case $login_file in
	/dev/stdin | /dev/fd/*) login_file=$tmp/logins ;;
	*) [ -f "$login_file" ] || login_file=$tmp/logins ;;
	esac
	login_file=$(absolute "$login_file")
}

# With a job log the results stay beside it, for --resume.
choose_state() {
	state=$tmp/results
	[ -z "$joblog" ] || state=$joblog.results
	printf '%s\0' "$tool" "$results_layout" "$PWD" "$comm" "$salvage" "$@" >"$tmp/files"
	if [ -n "$resume" ] && [ -z "$joblog" ]; then
		die "--resume needs the --joblog of the run to go on with"
	elif [ -z "$resume" ] || [ ! -e "$state/files" ]; then
		[ ! -e "$state/files" ] || rm -r "$state"
		mkdir "$state" || exit 2
		cp "$tmp/files" "$state/files"
	elif ! cmp -s "$tmp/files" "$state/files"; then
		die "$joblog: is the log of a run with other files or options, or of another version"
	fi
}

# fan_out FILE...: joins the results in $tmp/reduced, and sets $failed if any file has none.
fan_out() {
	[ $# -gt 0 ] || die "no trace given; try --help"
	for file; do [ "$file" != - ] || die "each rank is a file or folder, not standard input"; done
	[ -z "$logins$login_file" ] || has_gnu_parallel || die "other machines need GNU parallel, which is not installed"
	[ -z "$login_file" ] || find_login_file
	failed=''
	choose_state "$@"
	list_jobs "$@"
	[ ! -s "$tmp/jobs" ] || run_workers || :
	list_jobs "$@"
	if [ -s "$tmp/jobs" ]; then
		failed=yes
		xargs -0 -n 5 sh -c 'printf "%s: no result for %s" "$0" "$5" | tr "\000-\037\177" "?"; echo' "$tool" <"$tmp/jobs" >&2
	fi
	[ -s "$tmp/finished" ] || exit 2
	join_results >"$tmp/reduced"
}
