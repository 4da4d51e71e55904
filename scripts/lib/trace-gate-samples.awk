# Turns one run's summary, in order of step, into samples: drops what is not gated, and the steps
# that are warm-up or partial. The subject is the trace.

NR == 1 {
	first_key = place("gate_depth") + 1
	last_key = place("count") - 1
	print "gate_sample", "gate_kind", "gate_depth", fields(first_key, last_key), "count", "total"
	next
}

{
	step[NR] = get("gate_step")
	is_work[NR] = number("gate_work")
	records[NR] = number("count")
	row[NR] = get("gate_depth") OFS fields(first_key, last_key) OFS records[NR] OFS number("ns_total")
	has_work += is_work[NR]
}

function is_gated(line) {
	return step[line] != "" && (is_work[line] || !only_work)
}

# The number of records in a whole step. Warm-up steps have a say only if one other is left.
function usual_size(first,    i, count, sizes) {
	for (i = first < steps ? first : 1; i <= steps; i++)
		sizes[++count] = size[i]
	sort(sizes, count)
	return sizes[int(count / 2) + 1]
}

# A recording, or a window, cuts steps only at its ends.
function choose_steps(    usual) {
	first = warmup + 1
	usual = usual_size(first)
	while (first <= last && size[first] < usual)
		first++
	while (first <= last && size[last] < usual)
		last--
	if (!steps)
		fail(subject ": nothing that is gated is in a step; " \
		     "mark the steps, as PyTorch's profiler.step() does")
	if (first > last)
		fail(subject ": of " steps " step" (steps > 1 ? "s" : "") \
		     ", no whole one is left after the warm-up; record more, or lower --warmup")
}

END {
	only_work = prefer_work && has_work
	for (line = 2; line <= NR; line++) {
		if (!is_gated(line))
			continue
		if (!(step[line] in ordinal))
			ordinal[step[line]] = ++steps
		size[ordinal[step[line]]] += records[line]
	}
	first = 1
	last = steps
	if (by_step)
		choose_steps()
	for (line = 2; line <= NR; line++)
		if (is_gated(line) && ordinal[step[line]] >= first && ordinal[step[line]] <= last)
			print run ":" step[line], only_work ? "work" : prefer_work ? "slices" : "records", row[line]
}
