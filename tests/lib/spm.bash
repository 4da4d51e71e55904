# For the tests of the commands that read SPM dumps.

# dump text|binary TICK:C0...: samples whose engine 1 has that first counter, and c1 = 0xabc.
dump() {
	python3 -c 'import spm, sys
samples = [map(int, sample.split(":")) for sample in sys.argv[2:]]
words = [word for tick, c0 in samples for word in spm.words_of(tick, [[], [c0, 0xabc], [], []])]
sys.stdout.buffer.write(getattr(spm, sys.argv[1])(words))' "$@"
}
