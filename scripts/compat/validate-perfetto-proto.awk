# The words of validate-perfetto-proto. $WHAT says which records come in; status 1 is a failed check.

BEGIN {
	FS = "\t"
	what = ENVIRON["WHAT"]
	split(ENVIRON["SUBJECT"], subject, FS)
	labels = split(ENVIRON["LABELS"], label, "\n") - 1
}

NR == 1 {
	for (i = 1; i <= NF; i++) {
		column[$i] = i
		lead[i] = sprintf("  - %-20s :: ", $i)
	}
	lead["key"] = sprintf("  - %-20s :: debug.%s", "key", plain(subject[1]))
	if (what == "rows")
		print "Printing Perfetto Data " python_list(ENVIRON["SUBJECT"])
	if (what == "key" && printing)
		print plain(subject[1]) " (expected: " expected() "):"
	next
}

what == "rows" { put_row() }
what == "mismatch" && NR == 2 { put_mismatch() }
what == "key" && printing { put_slice() }
what == "counter" { total = get("value_total") }
what == "totals" { add_to_labels() }
what == "tracks" || what == "pairing" { add_to_track() }

function get(name) {
	return $column[name]
}

# Control characters stay escaped, so that a name cannot drive the terminal.
function plain(field,    done, at) {
	for (; at = index(field, "\\\\"); field = substr(field, at + 2))
		done = done substr(field, 1, at)
	return done field
}

# So that a part of a name cannot match half of an escape.
function unescaped(field,    done, at, letter) {
	for (; at = index(field, "\\"); field = substr(field, at + 2)) {
		letter = substr(field, at + 1, 1)
		done = done substr(field, 1, at - 1) \
		       (letter == "t" ? "\t" : letter == "n" ? "\n" : letter == "r" ? "\r" : letter)
	}
	return done field
}

function name() {
	return get("name") == "" ? "None" : plain(get("name"))
}

function python_list(lines,    items, count, i, mark, text) {
	count = split(lines, items, "\n") - 1
	for (i = 1; i <= count; i++) {
		mark = items[i] ~ /'/ && items[i] !~ /"/ ? "\"" : "'"
		gsub(mark, "\\\\&", items[i])
		text = text (i > 1 ? ", " : "") mark items[i] mark
	}
	return "[" text "]"
}

function python_float(text,    digits) {
	if (text !~ /^-?[0-9]+$/)
		return text
	if (text + 0 < 1e16 && text + 0 > -1e16)
		return text ".0"
	while (sprintf("%." (digits + 0) "e", text) + 0 != text + 0)
		digits++
	return sprintf("%." (digits + 0) "e", text)
}

# Works on the text: a double would round it, and busybox would take a leading 0 for octal.
function whole(text,    sign) {
	sign = text ~ /^-/ ? "-" : ""
	sub(/^[-+]?0*/, "", text)
	return text == "" ? "0" : sign text
}

function expected() {
	return subject[2] == "" ? "at least 1" : whole(subject[2])
}

# Python pads by characters, not by bytes.
function put_row(    text, copy, level, width) {
	for (level = 1; level < get("depth") + 0; level++)
		text = text "  "
	copy = text = text (get("depth") > 0 ? "|_" : "") name()
	width = 40 + gsub(/[\200-\277]/, "", copy)
	printf "| %-" width "s | %6s | %6s |\n", text, get("count"), get("depth")
}

function put_mismatch() {
	if (get("differs") != "name")
		print "Fail: Mismatched " get("differs") ": " get(get("differs")) " vs. " get("wanted")
	else
		print "Fail: Mismatched prefix: " name() (loose ? " does not contain " : " vs. ") \
		      plain(label[get("record")])
}

function put_slice(    i) {
	for (i = 1; i < NF; i++)
		print lead[i] "" ($i == "" ? "None" : plain($i))
	print lead["key"]
	print lead[NF] plain($NF)
}

# With every field quoted, no label can be mistaken for a spreadsheet's doing.
function put_golden(    count, depth, i, field) {
	split(ENVIRON["COUNTS"], count, "\n")
	split(ENVIRON["DEPTHS"], depth, "\n")
	print "\"name\"\tcount\tdepth"
	for (i = 1; i <= labels; i++) {
		field = label[i]
		gsub(/"/, "\"\"", field)
		print "\"" field "\"\t" whole(count[i]) "\t" whole(depth[i])
	}
}

function check_key(found) {
	print "Number of entries with " plain(subject[1]) " = " found " (expected: " expected() ")"
	return subject[2] == "" ? found > 0 : found == whole(subject[2]) + 0
}

# To gawk, "inf" is 0.
function check_counter(    found) {
	found = total "" == "inf" || total + 0 > 0
	if (printing)
		print "Total value of " plain(subject[1]) " is " (total == "" ? -1 : python_float(total))
	if (!found)
		print "Fail: Counter " plain(subject[1]) " is not found in the traces"
	return found
}

function add_to_labels(    i, found, wanted) {
	found = unescaped(get("name"))
	for (i = 1; i <= labels; i++) {
		wanted = unescaped(label[i])
		if (loose ? wanted == "" || index(found, wanted) : found == wanted)
			slices[i] += get("count")
	}
}

# Like the original, it stops at the first label that is wrong.
function check_totals(    counts, count, i, found) {
	counts = split(ENVIRON["COUNTS"], count, "\n")
	for (i = 1; i <= labels; i++) {
		found = sprintf("%.0f", slices[i])
		if (counts ? found == whole(count[i]) : found != "0")
			continue
		if (counts)
			print "Fail: Mismatched count for expected label '" plain(label[i]) "': got " found \
			      ", expected " whole(count[i])
		else
			print "Fail: No slice found for expected label '" plain(label[i]) "'"
		return 0
	}
	return 1
}

function add_to_track(    key, parts, part, i) {
	parts = split("source rank pid tid device track name", part, " ")
	for (i = 1; i <= parts; i++)
		key = key FS (part[i] in column ? get(part[i]) : "")
	if (!(key in track_number)) {
		track_number[key] = ++tracks
		track_name[tracks] = name()
	}
	entries[track_number[key]]++
	last_value[track_number[key]] = get("value")
}

function check_tracks() {
	if (printing)
		print "Tracks matching '" plain(subject[1]) "': " tracks + 0
	if (!tracks)
		print "Fail: No counter tracks matching '" plain(subject[1]) "' found in the traces"
	return tracks > 0
}

function check_pairing(    i, start, wrong) {
	for (i = 1; i <= tracks; i++) {
		start = "Fail: Counter track '" track_name[i] "' "
		if (entries[i] % 2)
			print start "has " entries[i] " entries (expected even number for paired start/end)"
		else if (last_value[i] !~ /^-?0(\.0*)?$/)
			print start "last value is " python_float(last_value[i]) " (expected 0 for end marker)"
		else
			continue
		wrong = 1
	}
	return !wrong
}

END {
	if (what == "golden")
		put_golden()
	else if (what == "missing")
		print "Fail: " (NR == 1 ? "Data is empty but labels are not" : "Missing row: " plain(label[NR]))
	else if (what == "key")
		exit !check_key(NR - 1)
	else if (what == "counter")
		exit !check_counter()
	else if (what == "totals")
		exit !check_totals()
	else if (what == "tracks")
		exit !check_tracks()
	else if (what == "pairing")
		exit !check_pairing()
}
