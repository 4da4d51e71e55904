"""spm-sum gives the sums of random counters in random geometries, from text and from binary."""
import spm
from records import for_seeds, pipe, same


def check(rng):
    engines, lines, global_lines = rng.randint(1, 8), rng.choice([2, 4, 6]), rng.choice([2, 4])
    counters = rng.randint(1, 16 * lines)
    wide = rng.randint(0, counters // 2)
    samples = list(spm.samples(rng.randint(1, 60), rng, engines, counters, rng.getrandbits(63)))
    words = [word for sample in samples for word in spm.words_of(*sample, lines, global_lines)]
    wanted = []
    for se in range(engines):
        sums = [sum(sample[1][se][i] for sample in samples) for i in range(counters)]
        for i in range(0, 2 * wide, 2):
            sums[i:i + 2] = sums[i] + 65536 * sums[i + 1], ""
        wanted.append([str(value) for value in (se, len(samples), *sums)])
    for option, encode in ("", spm.text), ("-b", spm.binary):
        with open("dump", "wb") as file:
            file.write(encode(words))
        rows = pipe(f"cat dump | spm-extract {option} --engines {engines} --se-lines {lines} "
                    f"--global-lines {global_lines} --counters {counters} --wide {wide} | spm-sum")
        same([list(row.values()) for row in rows], wanted, option)


for_seeds(15, check)
