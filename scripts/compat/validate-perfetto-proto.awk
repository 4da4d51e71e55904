# The words of validate-perfetto-proto; status 1 is a failed check. Each line of $FINDINGS has what
# some records are, their file in $FOLDER, and the name and the count that were asked for.

BEGIN {
	FS = "\t"
	labels = split(ENVIRON["LABELS"], label, "\n") - 1
	findings = split(ENVIRON["FINDINGS"], finding, "\n") - 1
	for (number = 1; number <= findings; number++) {
		split(finding[number], told, FS)
		what = told[1]
		subject = told[3]
		wanted_count = told[4]
		if (!conclude(read_records(ENVIRON["FOLDER"] "/" told[2])))
			status = 1
	}
	exit status
}

function take_header(    i) {
	split("", column)
	split("", track_number)
	tracks = 0
	total = ""
	for (i = 1; i <= NF; i++) {
		column[$i] = i
		lead[i] = sprintf("  - %-20s :: ", $i)
	}
	# The slice's last field comes after a line that names its key.
	lead[NF] = sprintf("  - %-20s :: debug.%s\n", "key", plain(subject)) lead[NF]
	if (what == "rows")
		print "Printing Perfetto Data " python_list(ENVIRON["CATEGORIES"])
	if (what == "key" && printing)
		print plain(subject) " (expected: " expected() "):"
}

# Returns their number.
function read_records(file,    count) {
	if ((getline <file) <= 0)
		exit 2
	take_header()
	for (count = 0; (getline <file) > 0; count++) {
		if (what == "key" && printing)
			put_slice()
		else if (what == "rows")
			put_row()
		else if (what == "mismatch" && !count)
			put_mismatch()
		else if (what == "counter")
			total = get("value_total")
		else if (what == "totals")
			add_to_labels()
		else if (what == "tracks" || what == "pairing")
			add_to_track()
	}
	close(file)
	return count
}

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
	return wanted_count == "" ? "at least 1" : whole(wanted_count)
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

# Most slices have no empty field and no escape, and one print for them is much faster.
function put_slice(    i) {
	if (!index($0, "\\") && !index(FS $0, FS FS)) {
		printf "%s%s\n%s%s\n%s%s\n%s%s\n%s%s\n%s%s\n", lead[1], $1, lead[2], $2, lead[3], $3,
		       lead[4], $4, lead[5], $5, lead[6], $6
		return
	}
	for (i = 1; i < NF; i++)
		print lead[i] "" ($i == "" ? "None" : plain($i))
	print lead[NF] plain($NF)
}

function check_key(found) {
	print "Number of entries with " plain(subject) " = " found " (expected: " expected() ")"
	return wanted_count == "" ? found > 0 : found == whole(wanted_count) + 0
}

# To gawk, "inf" is 0.
function check_counter(    found) {
	found = total "" == "inf" || total + 0 > 0
	if (printing)
		print "Total value of " plain(subject) " is " (total == "" ? -1 : python_float(total))
	if (!found)
		print "Fail: Counter " plain(subject) " is not found in the traces"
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
		entries[tracks] = 0
	}
	entries[track_number[key]]++
	last_value[track_number[key]] = get("value")
}

function check_tracks() {
	if (printing)
		print "Tracks matching '" plain(subject) "': " tracks + 0
	if (!tracks)
		print "Fail: No counter tracks matching '" plain(subject) "' found in the traces"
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

# True unless the finding is a failed check.
function conclude(count) {
	if (what == "missing")
		print "Fail: " (count ? "Missing row: " plain(label[count + 1]) : "Data is empty but labels are not")
	else if (what == "key")
		return check_key(count)
	else if (what == "counter")
		return check_counter()
	else if (what == "totals")
		return check_totals()
	else if (what == "tracks")
		return check_tracks()
	else if (what == "pairing")
		return check_pairing()
	return what == "rows"
}
