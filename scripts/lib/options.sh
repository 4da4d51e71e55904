# shellcheck shell=sh disable=SC2154
# Reads a script's options as the filters read theirs. Lines of $usage such as
# "  -n, --limit=n   what it does" give each letter's name, and say which options take a value.

# Among the operands, a wildcard may give a file whose name starts with a dash.
is_option() {
	case $options_ended:$1 in
	:-?*) [ -z "$operands" ] || [ ! -e "$1" ] ;;
	*) return 1 ;;
	esac
}

# Sets $name to the long name of the option in a word, and $value to any that is attached.
name_option() {
	unset value
	case $1 in
	--*=*) name=${1%%=*} value=${1#*=} ;;
	--* | -?) name=$1 ;;
	*) value=${1#-?} && name=${1%"$value"} ;;
	esac
	case $usage in *" $name, --"*) name=${usage#*" $name, "} && name=${name%%[= ]*} ;; esac
}

# read_options "$@": calls the script's `set_option NAME [VALUE]` for each option.
# Then `eval "set -- $operands"` leaves the other words in "$@".
read_options() {
	operands='' options_ended='' word_count=$#
	while [ $# -gt 0 ]; do
		if [ "$options_ended:$1" = :-- ]; then
			options_ended=yes
		elif is_option "$1"; then
			name_option "$1"
			case ${value+attached}:$usage in
			attached:*" $name="*) ;;
			:*" $name="*) need_value "$@" && value=$2 && shift ;;
			attached:*" $name "*) die "$name takes no value" ;;
			attached:*) die "unknown option ${1%%=*}; try --help" ;;
			esac
			set_option "$name" ${value+"$value"}
		else
			operands="$operands \"\${$((word_count - $# + 1))}\""
		fi
		shift
	done
}
