# shellcheck shell=bash
# Completion for tracepipe's commands. It asks the command itself, so it needs no list of options.

# _tracepipe_formats COMMAND [VERB] OPTION: a wrong format is answered with the right ones.
_tracepipe_formats() {
	"$@" '?' </dev/null 2>&1 | sed -nE "s/.*'\?': expected (one of )?//p" | sed 's/,//g; s/ or / /'
}

# _tracepipe_words COMMAND OPTION WORD: what may stand for WORD after OPTION, other than files.
_tracepipe_words() {
	local help verbs='' verb=()

	help=$("$1" --help 2>/dev/null) || return
	[[ $help =~ ^usage:\ [^\ ]+\ ([a-z]+(\ \|\ [a-z]+)+)\  ]] && verbs=${BASH_REMATCH[1]//|/}
	[[ -z $verbs ]] || verb=("${COMP_WORDS[1]}")
	if [[ $2 == -?* && $help =~ \ "$2"(,\ --[a-z-]+)?=format ]]; then
		_tracepipe_formats "$1" "${verb[@]}" "$2"
	elif [[ $3 == -* ]]; then
		grep -oE -- '[[ ]--[a-z][a-z_-]*' <<<"$help --help --version" | cut -c 2- | sort -u
	elif ((COMP_CWORD == 1)); then
		echo "$verbs"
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
