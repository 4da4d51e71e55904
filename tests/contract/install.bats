#!/usr/bin/env bats
load ../lib/helpers

# Installs this run's commands as they are, whichever compiler and flags made them.
make_here() {
	make -s -C "$TESTS/.." -o all -o "$SAMPLE" BUILD="$BUILD" "$@"
}

setup_file() {
	export ROOT="$BATS_FILE_TMPDIR/moved to"
	(umask 077 && make_here install DESTDIR="$BATS_FILE_TMPDIR/a stage" PREFIX="/it's mine")
	mv "$BATS_FILE_TMPDIR/a stage/it's mine" "$ROOT"
}

commands() {
	ls "$BUILD/bin"
}

# offers WORD...: what Tab offers for the last word, on one line.
offers() {
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY
	# shellcheck source=/dev/null
	. "$ROOT/share/bash-completion/completions/$1"
	complete -p "$1" | grep -q -- '-o default -F _tracepipe' || return
	_tracepipe "$1" "${COMP_WORDS[-1]#=}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

@test "a moved installation reports on its sample, with no build on PATH" {
	trace-report "$SAMPLE" >wanted
	PATH=${PATH#"$BUILD/bin:"} "$ROOT/bin/trace-report" "$ROOT/share/tracepipe/sample.json.gz" | diff -u wanted -
	[ "$(wc -l <wanted)" -gt 20 ]
}

@test "bin holds every command and no helper, and nothing leads out of the prefix" {
	diff -u <(commands) <(find "$ROOT/bin" -mindepth 1 -exec basename {} \; | sort)
	diff -r "$BUILD/libexec" "$ROOT/libexec/tracepipe"
	[ -z "$(find "$ROOT" -type l \( -lname '/*' -o -xtype l \))" ]
}

@test "every page and make fragment is installed, readable by all whatever the umask" {
	for page in "$TESTS"/../man/*.[157]; do
		cmp "$page" "$ROOT/share/man/man${page##*.}/${page##*/}"
	done
	find "$TESTS/../scripts" -maxdepth 1 -name '*.mk' | while read -r fragment; do
		cmp "$fragment" "$ROOT/include/${fragment##*/}"
		cmp "$fragment" "$ROOT/share/tracepipe/${fragment##*/}"
	done
	[ -z "$(find "$ROOT" ! -perm -o+r)" ]
}

@test "uninstall removes what any version installed, and nobody else's files" {
	cp -a "$ROOT" 'a b'
	touch 'a b/bin/trace-cmd' 'a b/bin/trace-retired'
	echo bin/trace-retired >>'a b/share/tracepipe/manifest'
	make_here uninstall PREFIX="$PWD/a b"
	[ "$(find 'a b' ! -type d -o -name tracepipe)" = 'a b/bin/trace-cmd' ]
	run -0 make_here uninstall PREFIX="$PWD/a b"
	[[ $output == *"not installed under $PWD/a b"* ]]
}

@test "install replaces an older one, in a home whose bin is a link, without Python" {
	mkdir -p home/share/tracepipe dotfiles/bin
	ln -s ../dotfiles/bin home/bin
	touch home/bin/trace-retired
	echo bin/trace-retired >home/share/tracepipe/manifest
	# shellcheck disable=SC2088 # as dash and zsh pass it
	HOME=$PWD/home make_here install 'PREFIX=~' PYTHON=no-such-python
	home/bin/trace-report --version
	[ ! -e home/bin/trace-retired ]
	[ ! -e home/share/tracepipe/sample.json.gz ]
}

@test "each command completes its own options" {
	for command in $(commands); do
		[ "$(offers "$command" --vers)" = --version ]
	done
	[ "$(offers trace-where --i)" = '--ignore-case --invert' ]
	[ "$(offers trace-report --p)" = --pipelines ]
	[ "$(offers trace-gate '')" = 'record check accept' ]
}

@test "formats complete in each spelling of the option, and files are left to bash" {
	[ "$(offers tx-format -t js)" = 'json jsonl' ]
	[ "$(offers tx-format --to = ma)" = markdown ]
	[[ $(offers tx-format --to =) == 'table '*' csv '* ]]
	[ "$(offers trace-dump --from perf)" = perfetto ]
	[ "$(offers trace-gate check -t ta)" = 'table tap' ]
	[ -z "$(offers trace-dump '')" ]
	[ -z "$(offers trace-dump -- --fr)" ]
}
