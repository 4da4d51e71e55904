#!/usr/bin/env bats
# The shape of the source, as the README describes it.
load ../lib/helpers

ROOT=$TESTS/..

layer_faults() {
	[ -d "$BUILD/obj" ] || skip 'this build has no object files'
	python3 "$TESTS/lib/layers.py" "$@"
}

@test "a folder uses only the layers below it, and a format no other format" {
	layer_faults "$ROOT" "$BUILD/obj" >faults
	diff /dev/null faults
}

@test "the check of the layers finds a use of a higher layer, and of another format" {
	[ -d "$BUILD/obj" ] || skip 'this build has no object files'
	cp -R "$ROOT/common" "$ROOT/filters" . && cp -Rs "$BUILD/obj" .
	ln -sf "$BUILD/obj/filters/trace-dump/plan/sources.o" obj/filters/trace-dump/sink/flows.o
	echo '#include "formats/amd/rocm-internal.h"' >>filters/trace-dump/formats/nvidia/nsight.c
	layer_faults . obj >faults
	grep 'sink/flows.c uses reader_for of filters/trace-dump/formats/reader.c' faults
	grep 'nsight.c includes the private filters/trace-dump/formats/amd/rocm-internal.h' faults
}

@test "no source folder has over 40 files, and common has at most 1,500 lines" {
	find "$ROOT"/{common,filters,scripts,tests} -type f | sed 's,/[^/]*$,,' | sort | uniq -c | sort -rn >sizes
	read -r most folder <sizes
	[ "$most" -le 40 ] || { echo "$folder has $most files" && false; }
	[ "$(cat "$ROOT"/common/* | wc -l)" -le 1500 ]
}

@test "only the drop-ins use awk, and build/bin holds only commands" {
	run -1 grep -rlw awk "$ROOT/scripts" --exclude-dir=compat --exclude-dir=make
	for command in "$BUILD"/bin/*; do
		[ -x "$command" ]
		[ -e "$ROOT/man/${command##*/}.1" ]
	done
}
