#!/bin/sh
# Installs the packages that are missing: deps.sh PACKAGE... Without apt it lists what they are for.
set -eu

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
	cat <<-END
		This is not Debian or Ubuntu. With your own package manager, install:
		  to build   a C11 compiler, GNU make, and the development files of zlib, zstd, lz4,
		             SQLite, libcsv, libunistring and xxHash; those of ISA-L make gzip input faster
		  to test    bats 1.5 or later, Python 3, mandoc, jq, zstd, sqlite3, protoc, GNU time
		  for ranks  GNU parallel, to use other machines
		Debian's names for them: $*
	END
	exit 0
fi

missing=
for package; do
	dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
		missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

as_root apt-get -q update
# ISA-L is optional, and some releases and processors lack it.
apt-cache show libisal-dev >/dev/null 2>&1 || missing=$(echo "$missing" | sed 's/ libisal-dev//')
# shellcheck disable=SC2086 # a list of words
as_root env DEBIAN_FRONTEND=noninteractive apt-get -qy -o DPkg::Lock::Timeout=300 \
	--no-install-recommends install $missing
