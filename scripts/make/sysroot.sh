#!/bin/sh
# sysroot.sh ARCHITECTURE FOLDER PACKAGE...: unpacks another processor's Debian packages there.
# Apt gets lists of its own, so this needs no root and changes nothing that is installed.
set -eu
architecture=$1 sysroot=$2
shift 2

foreign_apt() {
	apt-get -qq -o APT::Architecture="$architecture" -o APT::Architectures="$architecture" \
		-o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" \
		-o APT::Sandbox::User="$(id -un)" "$@"
}

rm -rf "$sysroot"
mkdir -p "$sysroot/apt/lists/partial"
cd "$sysroot/apt"
# A source may lack the architecture. The download fails if one that matters does.
foreign_apt update || :
foreign_apt download "$@"
for package in *.deb; do dpkg-deb -x "$package" ..; done
cd ..
rm -rf apt

# An absolute link would lead to this machine's own libraries.
find . -type l -lname '/*' | while read -r link; do
	ln -sfn "$PWD$(readlink "$link")" "$link"
done
