#!/bin/sh
# deb.sh FOLDER VERSION OUTPUT: packs the installation in FOLDER/debian/tracepipe.
# $DEBFULLNAME and $DEBEMAIL name the maintainer, as for Debian's own tools.
set -eu
umask 022
version=$2 output=$(readlink -f "$3")
cd "$1"
command -v dpkg-shlibdeps >/dev/null || { echo 'make deb needs the package dpkg-dev' >&2 && exit 2; }

# dpkg-shlibdeps works only in what looks like a source package.
: >debian/control
set --
for file in debian/tracepipe/usr/libexec/tracepipe/*; do
	[ -d "$file" ] || [ "$(head -c 4 "$file" | tail -c 3)" != ELF ] || set -- "$@" "$file"
done
strip -R .comment "$@"
mkdir debian/tracepipe/DEBIAN
depends=$(dpkg-shlibdeps -O "$@")

cd debian/tracepipe
rm usr/share/tracepipe/manifest
mv usr/share/doc/tracepipe/LICENSE usr/share/doc/tracepipe/copyright
gzip -9n usr/share/man/*/*
find usr -type f -exec md5sum {} + | sort -k 2 >DEBIAN/md5sums
cat >DEBIAN/control <<END
Package: tracepipe
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-The tracepipe authors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk usr | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Suggests: bash-completion, make, man-db, parallel
Section: devel
Priority: optional
Description: Unix filters for the traces of GPU and NPU profilers
 trace-dump turns each vendor's profiler output into tab-separated records.
 Small filters select, link, summarise, compare and draw them over pipes, and
 trace-report gives the first look at any trace.
END
dpkg-deb --root-owner-group -Zxz --build . "$output" >/dev/null
