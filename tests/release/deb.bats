#!/usr/bin/env bats
# Run by `make check-deb`, which sets $PACKAGE. Nothing is installed, so it needs no root.
load ../lib/helpers

@test "apt can install the package, whose version is the commands'" {
	apt-get --simulate --reinstall install "$PACKAGE" | grep '^Inst tracepipe '
	[ "$(trace-dump --version)" = "trace-dump (tracepipe) $(dpkg-deb -f "$PACKAGE" Version)" ]
}

@test "Depends names the package of each library that a command links" {
	dpkg-deb -f "$PACKAGE" Depends | tr ',' '\n' | awk '{ print $1 }' | sort >stated
	{ readelf -d "$BUILD"/bin/* 2>/dev/null || true; } | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p' | sort -u |
		while read -r library; do dpkg -S "*-linux-gnu/$library"; done | cut -d : -f 1 | sort -u >needed
	grep -x libsqlite3-0 needed
	[ -z "$(comm -13 stated needed)" ]
}

@test "its files are root's, match their checksums, and report as this build does" {
	[ "$(dpkg-deb -c "$PACKAGE" | cut -d ' ' -f 2 | sort -u)" = root/root ]
	dpkg-deb -R "$PACKAGE" .
	md5sum --quiet -c DEBIAN/md5sums
	trace-report "$SAMPLE" >wanted
	PATH=/usr/bin:/bin usr/bin/trace-report "$SAMPLE" | diff -u wanted -
}
