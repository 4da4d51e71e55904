#!/usr/bin/env bats
load ../lib/helpers

commands() {
	ls "$BUILD/bin"
}

@test "the examples of each command's man page give the output shown" {
	python3 "$TESTS/lib/examples.py" "$TESTS"/../man/*.1
}

@test "the examples of tracepipe(5), the guides and the README give the output shown" {
	python3 "$TESTS/lib/examples.py" "$TESTS"/../man/*.[57] "$TESTS/../README.md"
}

@test "each command has a man page that tells of every long option in its --help" {
	for command in $(commands); do
		mandoc -Tascii -O width=1000 "$TESTS/../man/$command.1" | sed 's/.\x08//g' >page
		"$command" --help >help
		grep -oE -- '--[a-z][a-z-]+' help | sort -u | grep -vxE -- '--help|--version' >options || true
		while read -r option; do
			grep -qE -- "$option([^a-z-]|\$)" page || { echo "$command.1 lacks $option" && false; }
		done <options
	done
}

@test "each option that a man page lists is in the command's --help" {
	for command in $(commands); do
		help=$("$command" --help)
		while read -r _ name; do
			[[ $help == *"-$name"[\ =]* ]] || { echo "$command --help lacks -$name" && false; }
		done < <(grep '^\.It Fl' "$TESTS/../man/$command.1" | grep -oE 'Fl -[a-z_-]+')
	done
}

@test "each command has --version" {
	for command in $(commands); do
		"$command" --version | grep -qxE "$command \(tracepipe\) [0-9.]+"
	done
}
