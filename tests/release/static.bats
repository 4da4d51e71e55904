#!/usr/bin/env bats
# Run by `make check-static`, which sets $TARBALL.
load ../lib/helpers

setup_file() {
	export ROOT="$BATS_FILE_TMPDIR/my tools"
	mkdir "$ROOT"
	tar -xzf "$TARBALL" -C "$ROOT" --strip-components 1
}

@test "no command needs a loader or a library" {
	readelf -l "$BUILD/bin/trace-dump" | grep -c INTERP
	readelf -l "$ROOT"/bin/* >headers 2>/dev/null || true
	grep -q LOAD headers
	run -1 grep -E 'INTERP|DYNAMIC' headers
}

@test "unpacked anywhere, it reports as this build does" {
	trace-report "$SAMPLE" >wanted
	PATH=/usr/bin:/bin "$ROOT/bin/trace-report" "$SAMPLE" | diff -u wanted -
}

@test "it reads zstd" {
	gzip -dc "$SAMPLE" | zstd | "$ROOT/bin/trace-dump" | cmp - <(trace-dump <"$SAMPLE")
}

@test "it reads UTF-16" {
	gzip -dc "$SAMPLE" | iconv -t UTF-16 | "$ROOT/bin/trace-dump" | cmp - <(trace-dump <"$SAMPLE")
}
