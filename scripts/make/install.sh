#!/bin/sh
# install.sh install FILE... | uninstall: under $DESTDIR$PREFIX.
# Commands lie in libexec/tracepipe, beside the helpers that scripts source, and bin holds links to
# them. The links are relative, so the whole tree can be moved.
set -eu
umask 022

# Only bash expands the tilde in `make PREFIX=~/.local`.
case $PREFIX in \~ | \~/*) PREFIX=$HOME${PREFIX#\~} ;; esac
root=${DESTDIR:-}$PREFIX
case $root in -*) root=./$root ;; esac
own=libexec/tracepipe
completions=share/bash-completion/completions
# What was installed, so that any later version can remove it.
manifest=$root/share/tracepipe/manifest

# Makes way for a file, named from the prefix. A running command keeps the file that it had.
claim() {
	mkdir -p "$root/${1%/*}"
	echo "$1" >>"$manifest"
	rm -f "$root/$1"
}

# put MODE FILE FOLDER
put() {
	claim "$3/${2##*/}"
	install -m "$1" "$2" "$root/$3/"
}

# link TARGET NAME
link() {
	claim "$2"
	ln -s "$1" "$root/$2"
}

put_own() {
	place=$own/${1##*/libexec/}
	if [ -x "$1" ]; then put 755 "$1" "${place%/*}"; else put 644 "$1" "${place%/*}"; fi
}

# The build's link tells where in libexec the command lies.
put_command() {
	target=$(readlink "$1")
	link "$own_from_bin/${target#../libexec/}" "bin/${1##*/}"
	link tracepipe "$completions/${1##*/}"
	commands="$commands ${1##*/}"
}

put_all() {
	mkdir -p "$root/bin" "${manifest%/*}"
	commands='' own_from_bin=../$own
	# Where bin is itself a link, its .. is another folder.
	[ ! -L "$root/bin" ] || case $PREFIX in
	'' | /*) own_from_bin=$PREFIX/$own ;;
	*) own_from_bin=$PWD/$PREFIX/$own ;;
	esac
	for file; do
		case $file in
		man/*) put 644 "$file" "share/man/man${file##*.}" ;;
		*.mk) put 644 "$file" include && put 644 "$file" share/tracepipe ;;
		*.json.gz) put 644 "$file" share/tracepipe ;;
		*/bin/"${file##*/}") put_command "$file" ;;
		*/libexec/*) put_own "$file" ;;
		*) put 644 "$file" share/doc/tracepipe ;;
		esac
	done
	claim $completions/tracepipe
	sed "\$s/\$/$commands/" scripts/make/completion.bash >"$root/$completions/tracepipe"
}

remove_all() {
	while read -r file; do rm -f "$root/$file"; done <"$manifest"
	rm "$manifest"
	rmdir "$root/$own/lib/rules" "$root/$own/lib" "$root/$own/compat" "$root/$own" \
		"$root/share/tracepipe" "$root/share/doc/tracepipe" 2>/dev/null || :
}

if [ "$1" = install ]; then
	shift
	[ ! -e "$manifest" ] || remove_all
	put_all "$@"
	echo "tracepipe is installed in $root/bin"
elif [ -e "$manifest" ]; then
	remove_all
else
	echo "tracepipe is not installed under ${root:-/}; give the PREFIX that make install had" >&2
fi
