# shellcheck shell=sh disable=SC2016,SC2154
# The plain lines that trace-report opens with, from the tables that its sections made in $tmp.

fault_lines() {
	awk "$awk_library"'
	$2 == "error" || $3 == "overrun" {
		if (++seen[$3] > 1) next
		printf "warning: %s, %s (the first %s): %s. To avoid it: %s\n", $3, plural($4, "record"), $5, $6, $7
	}' "$tmp/faults"
}

cost_lines() {
	trace-stat "$tmp/work" 2>/dev/null | trace-cut class,count,total 'name=short(name)' >"$tmp/named"
	awk "$awk_library"'
	{ table = FILENAME; sub(/.*\//, "", table); is_top = FNR == 2 }
	table == "time" {
		devices++; span += field("span"); cost["idle"] += field("idle"); cost["compute"] += field("compute")
		cost["exposed"] += field("exposed"); cost["memory"] += field("memory"); comm += field("comm")
	}
	table == "causes" && is_top { cause = field("cause"); cause_share = share(field("wait_total"), cost["idle"]) }
	table == "waits" && is_top { waiter = field("op") != "" ? field("op") : field("api"); place = field("range"); waited = field("wait_total") }
	table == "named" && !(field("class") in top) { top[field("class")] = field("name"); top_total[field("class")] = field("total"); top_count[field("class")] = field("count") }
	table == "steps" && field("unusual") == "slow" && field("dur") - field("median_dur") > worst {
		worst = field("dur") - field("median_dur"); slow_step = field("step"); slow = field("dur"); usual = field("median_dur")
	}
	table == "sources" {
		if (!($1 in first) || apart(field("ts_min"), first[$1]) < 0) first[$1] = field("ts_min")
		if (!($1 in last) || apart(field("ts_max"), last[$1]) > 0) last[$1] = field("ts_max")
		if (apart(last[$1], first[$1]) > recorded) recorded = apart(last[$1], first[$1])
	}
	table == "api" && is_top { call = field("name"); call_total = field("total") }
	table == "host" && is_top { host_name = field("name"); host_total = field("self_total") }
	function largest(class,  name) {
		name = top[class]
		if (length(name) > 70) { name = substr(name, 1, 67); sub(/[^ -~]+$/, "", name); name = name "..." }
		return sprintf("%s: %s in %s", name, human(top_total[class]), plural(top_count[class], "run"))
	}
	function explain(kind) {
		if (kind == "compute" && "compute" in top) print "The kernel that takes most is " largest("compute") "."
		if (kind == "exposed" && "comm" in top)
			printf "Compute hides %s of communication; the most goes to %s.\n", share(comm - cost[kind], comm), largest("comm")
		if (kind == "memory" && "memory" in top) print "The copy that takes most is " largest("memory") "."
		if (kind != "idle" || cause == "") return
		printf "Of the idle time, %s is %s.\n", cause_share, cause == "host" ? "waiting for the host to launch more work" : \
			cause == "kernel" ? "short gaps between kernels" : "long gaps before work whose launch was not late, or not recorded"
		if (waiter != "")
			printf "The device waits most, %s, before the work of %s%s.\n", human(waited), waiter, place == "" ? "" : " in \047" place "\047"
	}
	END {
		if (!span) {
			print "The trace has no device work, so this covers the host only."
			if (host_name != "") printf "The host spends most in %s: %s.\n", host_name, human(host_total)
			exit
		}
		split("compute exposed memory idle", kinds, " ")
		called["compute"] = "compute"; called["exposed"] = "exposed communication"
		called["memory"] = "memory copies"; called["idle"] = "idle time"
		for (i = 1; i <= 4; i++) {
			if (most == "" || cost[kinds[i]] > cost[most]) most = kinds[i]
			if (cost[kinds[i]]) parts = parts (parts == "" ? "" : ", ") share(cost[kinds[i]], span) " " called[kinds[i]]
		}
		printf "The largest cost is %s: %s of %s on %s (%s).\n", called[most], human(cost[most]), human(span), plural(devices, "device"), parts
		explain(most)
		for (i = 1; i <= 4; i++) if (kinds[i] != most && cost[kinds[i]] > span / 5) explain(kinds[i])
		if (recorded > 2 * span && call_total > span)
			printf "The recording is much longer, %s, and the host spends %s of it in %s.\n", human(recorded), human(call_total), call
		if (worst) printf "Step %s is unusually slow: %s, against a median of %s.\n", slow_step, human(slow), human(usual)
	}' "$tmp/time" "$tmp/causes" "$tmp/waits" "$tmp/named" "$tmp/steps" \
		"$tmp/sources" "$tmp/api" "$tmp/host"
}

missing_lines() {
	has_records "$tmp/work" || return 0
	has_records "$tmp/delays" ||
		echo 'No device work is linked to a launch, so launch delays and operators are missing: record API calls too.'
	has_records "$tmp/steps" ||
		echo 'The trace marks no steps; --step REGEX names the ranges that are.'
}

findings() {
	fault_lines
	if has_records "$tmp/contents"; then cost_lines; else echo 'The trace holds no events.'; fi
	missing_lines
}
