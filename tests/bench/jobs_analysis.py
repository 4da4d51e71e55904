"""The filters and scripts that ask why a run is slow."""
import shutil

from inputs import pytorch_json, records


def streaming(bench, title):
    path = records(bench)
    stat = f"trace-stat {path}"
    for command in ("trace-overlap", "trace-gaps", "trace-union"):
        bench.beside(title + command, f"{command} {path}", ("trace-stat", stat, 1 / 3), mib=8)
    bench.alone(title + "trace-bin -w 1ms", f"trace-bin -w 1ms {path}", mib=8)


def linking(bench, title):
    path = records(bench)
    options = "--stack --forward --carry 'shape=args[\"Input Dims\"]'"
    _, plain = bench.beside(title, f"trace-link {options} {path}",
                            ("trace-link alone", f"trace-link {path}", 1 / 2), mib=64)
    print("  trace-link alone:", bench.judge(title, plain.mib < 64, "under 64 MiB"))


def ranks_folder(bench, count, steps):
    """Ranks that differ only in their number, since generating each would take minutes."""
    return bench.input(f"ranks-{count}-{steps}", f"""
        mkdir "$OUT"
        python3 "$GEN/pytorch.py" --steps {steps} --layers 28 --ranks {count} >"$OUT/whole"
        sed 1,3d "$OUT/whole" | gzip -1 >"$OUT/rest"
        for rank in $(seq 0 {count - 1}); do
            head -n 3 "$OUT/whole" | sed "s/\\"rank\\": 0/\\"rank\\": $rank/" | gzip |
                cat - "$OUT/rest" >"$OUT/rank$rank.json.gz"
        done
        rm "$OUT/whole" "$OUT/rest"
        """)


def ranks(bench, title):
    folder = ranks_folder(bench, 1000, 1)
    hundred = f"trace-ranks {folder}/rank?.* {folder}/rank??.*"
    many, few = bench.beside(title + "1,000 ranks", f"trace-ranks {folder}/rank*",
                             ("100 ranks", hundred, None))
    ratio = many.wall / few.wall
    print("  wall time:", bench.judge(title, ratio <= 11,
                                      "%.1f times that of 100 (at most 11)" % ratio))
    bench.alone(title + "one rank of 100 MB", f"trace-ranks {pytorch_json(bench)}", mib=64)


def collectives(bench, title):
    folder = ranks_folder(bench, 256, 40)
    plain = f"for file in {folder}/rank*; do trace-dump $file | trace-link; done"
    bench.beside(title, f"trace-collectives {folder}/rank*",
                 ("dumping and linking them", plain, 1 / 1.5))


def run(bench):
    runner = "" if shutil.which("parallel") else " (xargs)"
    for title, job in [("3M records: ", streaming),
                       ("trace-link --stack --forward --carry, 3M records", linking),
                       (f"trace-ranks{runner}: ", ranks),
                       (f"trace-collectives{runner}, 256 ranks of 24 MB", collectives)]:
        if bench.wants(title):
            job(bench, title)
