# What the awk programs of all scripts do with numbers.

# A length of time, as tx-format shows it.
function human(ns,    size) {
	size = ns < 0 ? -ns : ns
	if (size < 999.5)
		return sprintf("%.0f ns", ns)
	if (size < 999995)
		return sprintf("%.2f us", ns / 1e3)
	return size < 999995000 ? sprintf("%.2f ms", ns / 1e6) : sprintf("%.2f s", ns / 1e9)
}

# Shell's sort of values[1] to values[count].
function sort(values, count,    gap, i, j, value) {
	for (gap = int(count / 2); gap > 0; gap = gap == 2 ? 1 : int(gap / 2.2)) {
		for (i = gap + 1; i <= count; i++) {
			value = values[i]
			for (j = i; j > gap && values[j - gap] > value; j -= gap)
				values[j] = values[j - gap]
			values[j] = value
		}
	}
}
