# Turns samples, in order of key, into a baseline: a row for each key, and last the total.
# The subject is the options that chose them.

# A spreadsheet would take these for quoting or for a formula.
BEGIN {
	guard["\""] = "\\u0022"
	guard["+"] = "\\u002b"
	guard["="] = "\\u003d"
	guard["@"] = "\\u0040"
}

NR == 1 {
	first_key = place("gate_depth") + 1
	last_key = place("count") - 1
	header = fields(first_key, last_key)
	for (i = first_key; i < last_key; i++)
		total_key = total_key OFS
	next
}

{
	if (kind != "" && kind != get("gate_kind"))
		fail("some of the traces have work on a device, and some have none")
	kind = get("gate_kind")
	if (!(get("gate_sample") in sample_number))
		sample_number[get("gate_sample")] = ++samples
	for (i = first_key; i <= last_key; i++)
		if (substr($i, 1, 1) in guard)
			$i = guard[substr($i, 1, 1)] substr($i, 2)
	key = fields(first_key, last_key)
	if (!(key in key_number))
		key_text[key_number[key] = ++keys] = key
	add(key_number[key], sample_number[get("gate_sample")])
	add(0, sample_number[get("gate_sample")])
	note_depth(key_number[key], get("gate_depth"))
}

function add(key, sample) {
	count[key, sample] += number("count")
	total[key, sample] += number("total")
}

function note_depth(key, depth) {
	if (depth == "unended")
		unended[key] = 1
	else if (depth != "" && !index(depths[key] " ", " " depth " "))
		depths[key] = depths[key] " " depth
}

function depth_list(key,    values, n, i, text) {
	n = split(depths[key], values, " ")
	sort(values, n)
	for (i = 1; i <= n; i++)
		text = text " " values[i]
	return substr(text (key in unended ? " unended" : ""), 2)
}

# Time comes from the samples that have the key, or what runs in one step of four would have 0.
function put_row(key, text, kind,    counts, times, n, sample, middle, i) {
	for (sample = 1; sample <= samples; sample++) {
		counts[sample] = (key, sample) in count ? count[key, sample] : 0
		if (counts[sample])
			times[++n] = total[key, sample]
	}
	sort(counts, samples)
	middle = median(times, n)
	for (i = 1; i <= n; i++)
		times[i] = times[i] < middle ? middle - times[i] : times[i] - middle
	print text, counts[int((samples + 1) / 2)], counts[1], counts[samples], middle,
	      median(times, n), depth_list(key), kind, n
}

END {
	options = subject
	gsub(/\\/, "&&", options)
	sub(/ +$/, "", options)
	print header, "count", "count_min", "count_max", "total", "spread_ns", "depth_range",
	      "sample_kind", "samples"
	for (key = 1; key <= keys; key++)
		put_row(key, key_text[key], "")
	put_row(0, total_key TOTAL, kind " of a " (by_step ? "step" : "run") options)
}
