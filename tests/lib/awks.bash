# For the tests of scripts that must be right whichever awk a machine has.

# with_each_awk FUNCTION: calls it once for each awk that is installed, in a folder of its own, and
# with that awk first on PATH.
with_each_awk() {
	local name program found=0
	for name in mawk gawk busybox; do
		program=$(command -v "$name") || continue
		found=1
		echo "with $name as awk:"
		mkdir -p "$name/bin"
		ln -s "$program" "$name/bin/awk"
		cd "$name" || return
		PATH=$PWD/bin:$PATH "$@"
		cd ..
	done
	[ $found = 1 ] || "$@"
}
