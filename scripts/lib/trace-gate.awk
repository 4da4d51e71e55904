# What the awk stages of trace-gate share. Times here are sums of lengths, which a double holds
# exactly up to 104 days.

BEGIN {
	FS = OFS = "\t"
	CONVFMT = OFMT = "%.0f"
	TOTAL = "(total)"
	subject = ENVIRON["GATE_SUBJECT"]
	gsub(/[\001-\037\177]/, " ", subject)
}

NR == 1 {
	width = NF
	for (i = 1; i <= NF; i++)
		column[$i] = i
}

NF != width { fail("a stage was given a broken record") }

# This runs before the END of the stage, which a failure must skip.
END {
	if (!failed && NR < 2)
		fail("a stage was given no records")
	if (failed)
		exit 2
}

function fail(message) {
	print "trace-gate: " message | "cat >&2"
	close("cat >&2")
	failed = 1
	exit 2
}

function place(name) {
	if (!(name in column))
		fail("a stage was given no column '" name "'")
	return column[name]
}

function get(name) {
	return $place(name) ""
}

function number(name) {
	if (get(name) !~ /^[0-9]+(\.0+)?$/)
		fail(subject ": " name " is '" get(name) "', not a whole number, 0 or more")
	return get(name) + 0
}

# The fields from `first` to `last` that are not empty, as a name for people.
function title(first, last,    text) {
	for (; first <= last; first++)
		if ($first != "")
			text = text (text == "" ? "" : " ") $first
	return text
}

function fields(first, last,    text) {
	for (text = $first; first < last;)
		text = text OFS $(++first)
	return text ""
}

# Leaves the values sorted.
function median(values, count) {
	sort(values, count)
	return int((values[int((count + 1) / 2)] + values[int(count / 2) + 1] + 1) / 2)
}
