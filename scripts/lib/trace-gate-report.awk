# Writes verdicts as TAP, as JUnit XML, or as the line above a Markdown table.
# The subject is the baseline.

NR > 1 {
	name[++rows] = title(place("verdict") + 1, place("count_base") - 1)
	fails[rows] = get("result") != "pass"
	failures += fails[rows]
	verdict[rows] = get("verdict")
	before[rows] = human(number("total_base"))
	after[rows] = human(number("total"))
	seconds[rows] = sprintf("%.9f", number("total") / 1e9)
	change[rows] = get("total_change") == "inf" ? "+inf" : sprintf("%+.2f%%", get("total_change"))
	detail[rows] = get("detail")
}

function finding(row) {
	return verdict[row] ": " before[row] " -> " after[row] " (" change[row] ")" \
	       (detail[row] == "" ? "" : "; " detail[row])
}

# Puts a backslash before each character that matches; awks differ on those in gsub.
function backslashed(text, special,    done) {
	for (; match(text, special); text = substr(text, RSTART + 1))
		done = done substr(text, 1, RSTART - 1) "\\" substr(text, RSTART, 1)
	return done text
}

# A bare "# TODO" in a name would turn its failure into a pass.
function put_tap(    row) {
	print "1.." rows
	for (row = 1; row <= rows; row++) {
		print (fails[row] ? "not ok " : "ok ") row " - " backslashed(name[row], "[\\\\#]")
		if (verdict[row] != "same")
			print "# " finding(row)
	}
}

function xml(text) {
	gsub(/&/, "\\&amp;", text)
	gsub(/</, "\\&lt;", text)
	gsub(/>/, "\\&gt;", text)
	gsub(/"/, "\\&quot;", text)
	gsub(/\357\277[\276\277]|[\001-\037]/, "?", text)
	return "\"" text "\""
}

function put_junit(    row) {
	print "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
	print "<testsuite name=" xml(subject) " tests=" xml(rows) " failures=" xml(failures) \
	      " errors=\"0\">"
	for (row = 1; row <= rows; row++) {
		print "  <testcase classname=" xml(subject) " name=" xml(name[row]) " time=" \
		      xml(seconds[row]) (fails[row] ? ">" : "/>")
		if (fails[row])
			print "    <failure type=" xml(verdict[row]) " message=" xml(finding(row)) \
			      "/>\n  </testcase>"
	}
	print "</testsuite>"
}

function put_markdown() {
	print "**" (failures ? "Failed" : "Passed") "**: " (failures ? failures " of " : "all ") rows \
	      " rows of " backslashed(subject, "[][\\\\`*_<>|&~$!#@]") "\n"
}

END {
	if (format == "tap")
		put_tap()
	else if (format == "junit")
		put_junit()
	else
		put_markdown()
}
