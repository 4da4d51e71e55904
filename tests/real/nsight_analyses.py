"""The figures of data/nsight/expected/devices.tsv, as pipelines."""
from expected import agree, check_tables, named


def devices(trace, wanted):
    agree(trace.rows("trace-overlap -g pid,device"), wanted,
          named("pid device", span_ns="span", busy_ns="busy", idle_ns="idle"))
    got = trace.rows("""trace-where 'work()' | trace-cut pid,device,delay 'linked=has(delay)' \
        'alone=!has(delay)' 'negative=delay < 0' |
        trace-stat -g pid,device --value delay,linked,alone,negative""")
    agree(got, wanted, named("pid device", linked="linked_total", unlinked="alone_total",
                             negative="negative_total", delay_sum_ns="delay_total",
                             delay_min_ns="delay_min", delay_max_ns="delay_max"))


check_tables(globals())
