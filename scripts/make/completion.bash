# shellcheck shell=bash
# Completion for tracepipe's commands. It asks the command itself, so it needs no list of options.

# _tracepipe_formats COMMAND OPTION HELP: a filter answers a wrong format with all the right ones,
# and a script lists them in the option's help.
_tracepipe_formats() {
	local answer

	answer=$("$1" "$2" '?' </dev/null 2>&1)
	[[ $answer =~ expected\ one\ of\ (.*) ]] && answer=${BASH_REMATCH[1]} || answer=$3
	sed -E 's/\([^)]*\)|,//g; s/ or / /' <<<"$answer"
}

# _tracepipe_words COMMAND OPTION WORD: what may stand for WORD after OPTION, other than files.
_tracepipe_words() {
	local help format=$'(, --[a-z-]+)?=format +([^\n]*)' verbs='^usage: [^ ]+ ([a-z]+( [|] [a-z]+)+) '

	help=$("$1" --help 2>/dev/null | grep -v 'an older name of') || return
	if [[ $2 == -?* && $help =~ \ "$2"$format ]]; then
		_tracepipe_formats "$1" "$2" "${BASH_REMATCH[2]}"
	elif [[ $3 == -* ]]; then
		grep -oE -- '[[ ]--[a-z][a-z_-]*' <<<"$help --help --version" | cut -c 2- | sort -u
	elif [[ $COMP_CWORD == 1 && $help =~ $verbs ]]; then
		echo "${BASH_REMATCH[1]//|/}"
	fi
}

_tracepipe() {
	local word=$2 option=$3 earlier

	COMPREPLY=()
	for earlier in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
		[[ $earlier != -- ]] || return 0
	done
	# Bash splits --to=csv into three words.
	[[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
	mapfile -t COMPREPLY < <(compgen -W "$(_tracepipe_words "${1/#\~\//$HOME/}" "$option" "$word")" -- "$word")
}

# Installing adds the commands' names to this line.
complete -o bashdefault -o default -F _tracepipe
