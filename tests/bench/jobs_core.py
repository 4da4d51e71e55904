"""The JSON reader and the core filters."""
from inputs import pytorch_json, records

JQ_TO_TSV = ("jq -r '.traceEvents[] | select(.ph == \"X\" or .ph == \"i\") | "
             "[.ts, .dur, .pid, .tid, .cat, .name, (.args | tojson)] | @tsv'")
AWK_STAT = r"""mawk -F '\t' 'NR > 1 && $1 == "slice" {
    k = $14; d = $3 + 0; if (!n[k]++) low[k] = d; sum[k] += d; squares[k] += d * d
    if (d < low[k]) low[k] = d; if (d > high[k]) high[k] = d
} END { for (k in n) printf "%s\t%d\t%.0f\t%d\t%d\n", k, n[k], sum[k], low[k], high[k] }'"""


def dump(bench, title):
    path = pytorch_json(bench)
    ours, peer = f"trace-dump {path}", f"{JQ_TO_TSV} {path}"
    to_ns = r"""mawk -F '\t' '{ printf "%.0f\t%.0f\t%s\t%s\n", $1 * 1000, $2 * 1000, $5, $6 }'"""
    bench.compare(title, ours, "jq, to TSV", peer, 25, mib=64,
                  answers=(f"{ours} | trace-cut ts,dur,category,name | sed 1d | sort",
                           f"{peer} | {to_ns} | sort"))


def window(bench, title):
    path = records(bench)
    start, end = (int(bench.output(f"sed -n '{line}{{p;q}}' {path} | cut -f 2"))
                  for line in (600000, 2400000))
    bench.compare(title, f"trace-window -s {start} -e {end} {path}", "mawk",
                  f"mawk -F '\\t' 'NR == 1 || ($2 >= {start} && $2 + $3 <= {end})' {path}",
                  8, mib=8, more=[("wc -l", f"wc -l {path}", None)])


def stat(bench, title):
    path = records(bench)
    ours, peer = f"trace-stat -g name {path}", f"{AWK_STAT} {path}"
    bench.compare(title, ours, "mawk", peer, 10, mib=8, more=[("wc -l", f"wc -l {path}", None)],
                  answers=(f"{ours} | trace-cut name,count,total,min,max | sed 1d | sort",
                           f"{peer} | sort"))


def sort(bench, title):
    path = records(bench)
    ours = f"trace-sort -k dur -S 32M {path}"
    peer = f"LC_ALL=C sort -s -t '\t' -k 3,3n -S 32M -T \"${{TMPDIR:-/var/tmp}}\" {path}"
    bench.compare(title, ours, "GNU sort", peer, 5, mib=64,
                  answers=(f"{ours} | sed 1d", f"{peer} | sed 1d"))


def spilling(bench, title):
    path = records(bench)
    bench.alone(title + "trace-window -s 20% -e 80%", f"trace-window -s 20% -e 80% {path}", mib=8)
    bench.alone(title + "trace-stat -p 50,99", f"trace-stat -p 50,99 {path}", mib=8)
    bench.alone(title + "trace-depth --self", f"trace-depth --self {path}", mib=64)


def run(bench):
    for title, job in [("trace-dump, 100 MB of PyTorch JSON", dump),
                       ("trace-window, 3M records", window),
                       ("trace-stat -g name, 3M records", stat),
                       ("trace-sort -k dur, 3M records", sort),
                       ("spilling: ", spilling)]:
        if bench.wants(title):
            job(bench, title)
