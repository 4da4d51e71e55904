# Gives each row of trace-diff's output its verdict, by the rule in trace-gate(1).
# The subject is the baseline.

BEGIN {
	# Noise excuses no more than this share of the baseline, or a wild run would pass anything.
	MOST_NOISE = 0.5
	unit = floor_time
	sub(/^[0-9.]+/, "", unit)
	floor_ns = substr(floor_time, 1, length(floor_time) - length(unit))
	floor_ns *= unit == "s" ? 1e9 : unit == "ms" ? 1e6 : unit == "us" ? 1e3 : 1
	floor_ns = max(floor_ns, run_total * share / 100)
}

NR == 1 {
	last_key = place("count") - 1
	print "result", "verdict", fields(1, last_key), "count_base", "count", "total_base", "total",
	      "total_delta", "total_change", "allowed_ns", "detail", "gate_order", "gate_size"
	next
}

function max(a, b) {
	return a > b ? a : b
}

function find(verdict, fails, detail) {
	verdicts = verdicts (verdicts == "" ? "" : ",") verdict
	details = details (details == "" || detail == "" ? "" : "; ") detail
	failing += fails
}

function check_total() {
	totals++
	if (get("status") != "both" || $last_key != TOTAL)
		fail(subject ": has lost its row " TOTAL "; restore the file, or accept a good run")
	if (get("sample_kind") != get("sample_kind_base"))
		fail(subject ": is of '" get("sample_kind_base") "', but this is '" \
		     get("sample_kind") "'; give the same options, or accept the change")
}

# A side with one sample has no spread of its own, and takes the other's.
function noise(    before, after, n_before, n_after) {
	n_before = number("samples_base")
	n_after = number("samples")
	if (!n_before)
		fail(subject ": a row has no samples")
	before = number(n_before > 1 ? "spread_ns_base" : "spread_ns")
	after = number(n_after > 1 ? "spread_ns" : "spread_ns_base")
	return spread * sqrt(before * before / n_before + after * after / n_after)
}

function judge_time(    base, least, reach) {
	base = number("total_base")
	least = max(base * threshold / 100, floor_ns)
	reach = noise()
	allowed = int(max(least, reach < base * MOST_NOISE ? reach : base * MOST_NOISE))
	if (delta > allowed)
		find("slower", 1)
	else if (delta > least)
		find("noisy", 0, "within the spread of the samples")
	else if (-delta > allowed)
		find("faster", 0)
}

function counts(side) {
	return number("count_min" side) \
	       (number("count_min" side) < number("count_max" side) ? " to " number("count_max" side) : "")
}

# A count that never varied must not start to; one that did must keep its median in that range.
function count_moved(    least, most) {
	least = number("count_min_base")
	most = number("count_max_base")
	if (least == most)
		return number("count_min") != least || number("count_max") != most
	if (!number("count_base") && number("count_min") && number("samples") > 1)
		return 1
	return number("count") < least || number("count") > most
}

function judge_structure(    depths) {
	if (count_moved())
		find("count", 1, "count " counts("_base") " -> " counts(""))
	# A spreadsheet may have taken a lone depth for a decimal.
	depths = get("depth_range_base")
	sub(/\.0+$/, "", depths)
	if (get("depth_range") != depths)
		find("depth", 1, "depth " depths " -> " get("depth_range"))
}

{
	verdicts = details = allowed = ""
	failing = 0
	delta = number("total") - number("total_base")
	is_total = get("sample_kind") get("sample_kind_base") != ""
	if (is_total)
		check_total()
	if (get("status") != "both")
		find(get("status"), gate_structure)
	else if (gate_time)
		judge_time()
	if (get("status") == "both" && gate_structure && !is_total)
		judge_structure()
	# A slice that hangs has no time, and would pass as faster.
	if (get("depth_range") ~ /unended/ && get("depth_range_base") !~ /unended/)
		find("unended", 1)
	print (failing ? "fail" : "pass"), (verdicts == "" ? "same" : verdicts), fields(1, last_key),
	      get("count_base"), get("count"), get("total_base"), get("total"), delta,
	      get("total_change"), allowed, details, (failing ? 0 : verdicts == "" ? 2 : 1),
	      (verdicts == "" ? 0 : max(delta, -delta))
}

END {
	if (totals != 1)
		fail(subject ": needs one row " TOTAL ", and has " totals + 0)
}
