"""The figures of data/kineto/expected, as pipelines."""
from expected import agree, check_tables, named

WORK = "trace-where 'work()'"
KERNELS = "trace-where 'work() && class != \"memory\"'"


def counts(trace, wanted):
    got = trace.rows("trace-cut 'ph=kind == \"slice\" ? \"X\" : \"i\"' category 'length=dur' | "
                     "trace-stat -g ph,category --value length")
    agree(got, [{**row, "dur_ns": row["dur_ns"] or "0"} for row in wanted if row["ph"] in "Xi"],
          named("ph count", cat="category", dur_ns="length_total"))


def summary(trace, wanted):
    got = trace.rows(f"""{WORK} | trace-gaps --overrun | trace-cut rank,device,ts 'end=ts + dur' \
        'kernel=class != "memory"' 'comm=class == "comm"' 'copy=class == "memory"' \
        'kernel_ns=class != "memory" ? dur : 0' 'copy_ns=class == "memory" ? dur : 0' \
        'early=overrun > 0' |
        trace-stat -g rank,device --value ts,end,kernel,comm,copy,kernel_ns,copy_ns,early""")
    agree(got, wanted, named("rank device", first_start_ns="ts_min", last_end_ns="end_max",
                             kernels="kernel_total", kernel_ns="kernel_ns_total",
                             comm_kernels="comm_total", copies="copy_total",
                             copy_ns="copy_ns_total", stream_overlaps="early_total"))


def top_kernels(trace, wanted):
    got = trace.rows(f"{KERNELS} | trace-stat -g name -n 5")
    agree([{**row, "place": str(place)} for place, row in enumerate(got, 1)], wanted,
          named("place name count", sum_ns="total", min_ns="min", max_ns="max"))


def temporal(trace, wanted):
    agree(trace.rows("trace-overlap | trace-cut -a 'rest=span - idle - compute'"), wanted,
          named("", span_ns="span", idle_ns="idle", compute_ns="compute", non_compute_ns="rest"))


def overlap(trace, wanted):
    agree(trace.rows("trace-overlap"), wanted, named("", comm_ns="comm", overlap_ns="overlap"))


def idle(trace, wanted):
    got = []
    for group, stream in [("", 'replace(track, "stream ", "")'), ("-g device", '"device"')]:
        got += trace.rows(f"""trace-gaps {group} | trace-where 'wait > 0' |
            trace-cut 'stream={stream}' cause,wait | trace-stat -g stream,cause --value wait""")
    agree(got, [{**row, "cause": row["cause"].replace("_wait", "")} for row in wanted],
          named("stream cause", gaps="count", idle_ns="wait_total"))


def launch(trace, wanted):
    got = trace.row(f"""{WORK} | trace-cut delay 'pair=has(delay)' 'alone=!has(delay)' \
        'negative=delay < 0' 'clipped=max(delay, 0)' 'early=ts < launch_ts' |
        trace-stat -g '' --value delay,pair,alone,negative,clipped,early""")
    fanout = trace.row(f"""{WORK} | trace-where 'has(delay)' | trace-stat -g link |
        trace-sort -k count:r -n 1""")
    agree([{**got, "fanout": fanout["count"]}], wanted,
          named("", pairs="pair_total", negative="negative_total", sum_ns="delay_total",
                clipped_sum_ns="clipped_total", min_ns="delay_min", max_ns="delay_max",
                unlinked="alone_total", before_call="early_total", max_fanout="fanout"))


def steps(trace, wanted):
    got = trace.rows(f"""{WORK} | trace-cut step 'kernel=class != "memory"' \
        'copy=class == "memory"' 'kernel_ns=class != "memory" ? dur : 0' |
        trace-stat -g step --value kernel,copy,kernel_ns""")
    agree(got, [row for row in wanted if int(row["kernels"]) + int(row["copies"])],
          named("step", kernels="kernel_total", copies="copy_total", kernel_ns="kernel_ns_total"))
    agree(trace.rows("trace-where 'class == \"step\" && !has(device)'"),
          [row for row in wanted if row["step"]], named("step", start_ns="ts", dur_ns="dur"))
    agree(trace.rows(f"{WORK} | trace-union -g step | trace-stat -g step"),
          [row for row in wanted if int(row["busy_ns"])], named("step", busy_ns="total"))
    for row in (row for row in wanted if row["step"]):
        start, end = int(row["start_ns"]), int(row["start_ns"]) + int(row["dur_ns"])
        outside = trace.rows(f"""{KERNELS} |
            trace-where 'step == {row["step"]} && (ts < {start} || ts >= {end})'""")
        assert len(outside) == int(row["ran_outside"]), row


check_tables(globals())
