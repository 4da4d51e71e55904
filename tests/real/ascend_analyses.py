"""MindStudio Insight's analyses in data/ascend/expected, as in tracepipe-recipes(7)."""
import re

from expected import agree, check_tables, named
from records import pipe

BUSY = "trace-where 'class == \"compute\" || class == \"comm\"'"
HOST_LAYERS = {"cann": "^CANN", "mstx": "^MSTX", "python_stack": "^Python stack",
               "pytorch": "^PyTorch"}
LINK_TYPES = {"HostToDevice": ("launch", 'class == "api" || class == "compute" || class == "comm"'),
              "async_npu": ("flow", 'class == "op" || class == "compute" || class == "comm"'),
              "MsTx": ("launch", 'class == "range"'), "async_task_queue": ("queue", "has(link)"),
              "fwdbwd": ("fwdbwd", "has(link)")}


def by(column, rows):
    return [(key, [row for row in rows if row[column] == key])
            for key in sorted({row[column] for row in rows})]


def overlap(trace, wanted):
    got = {row["device"]: row for row in trace.rows(f"{BUSY} | trace-overlap")}
    assert len(got) == len(wanted)
    for row in wanted:
        for theirs, ours in [("computing_ns", "compute"), ("communication_ns", "comm"),
                             ("not_overlapped_ns", "exposed"), ("free_ns", "idle")]:
            off = abs(int(got[row["device"]][ours]) - int(row[theirs]))
            assert off <= (50 if "json" in row["file"] else 0), (row, ours, off)


def uncovered(trace, wanted):
    agree(trace.rows("trace-overlap --each | trace-where 'class == \"comm\"'"), wanted,
          named("device name", start_ns="ts", dur_ns="dur", uncovered_ns="exposed"))


def wait_time(trace, wanted):
    got = trace.rows(f"""{BUSY} | trace-gaps -g device | trace-sort -k device | trace-cut -a \
        'since=device == prev(device) ? max(ts - prev(ts) - prev(dur), 0) : 0'""")
    wanted = [{**row, "kind": row["kind"].replace("communication", "comm")} for row in wanted]
    agree(got, wanted, named("device name", kind="class", start_ns="ts", dur_ns="dur",
                             wait_ns="since", idle_ns="wait"))


def pairs(trace, category):
    link_type, ends = LINK_TYPES[category]
    return trace.rows(f"trace-where '{ends}' | trace-link --pairs {link_type}")


def links(trace, wanted):
    for category, rows in by("category", wanted):
        agree(pairs(trace, category), rows, named("from_name to_name", connection_id="id",
                                                  from_start_ns="from_ts", to_start_ns="to_ts"))


def link_counts(trace, wanted):
    for row in wanted:
        if "json" not in row["file"]:
            found = pairs(trace, row["category"])
        else:
            # Level 0 records no calls, so there the operator's flow is the launch.
            link_type = LINK_TYPES[row["category"]][0]
            link_type = "launch" if link_type == "flow" and "/l0" in row["file"] else link_type
            found = trace.rows(f"""trace-where '!has(device) || work()' |
                trace-link --pairs {link_type}""")
        assert len({pair["id"] for pair in found}) == int(row["links"]), (row, len(found))


def stages(trace):
    return pipe(f"trace-stages --records {trace.path} | trace-cut -a 'end=ts + dur'")


def fwdbwd(trace, wanted):
    found = stages(trace)
    agree([row for row in found if row["name"] == "forward"], wanted,
          named("", label="batch", whole_fwd_start_ns="ts", fwd_end_ns="end"))
    agree([row for row in found if row["name"] == "backward"], wanted,
          named("", label="batch", bwd_start_ns="ts", whole_bwd_end_ns="end"))


def p2p(trace, wanted):
    test = 'class == "comm" && name ~ "^hcom_(send|receive|batchsendrecv)"'
    agree(trace.rows(f"trace-where -i '{test}'"), wanted,
          named("device name", start_ns="ts", dur_ns="dur"))
    kinds = {"SEND": "send", "RECV": "recv", "BATCH_SEND_RECV": "send_recv"}
    agree([row for row in stages(trace) if row["track"] == "point to point"],
          [{**row, "class": kinds[row["class"]]} for row in wanted],
          named("", **{"class": "name"}, start_ns="ts", dur_ns="dur"))


def merged_spans(trace, wanted):
    for gap, rows in by("gap_ns", wanted):
        agree(trace.rows(f"trace-where 'track ~ \"^Stream\"' | trace-union -g device --gap {gap} | "
                         "trace-stat -g device"),
              rows, named("device", spans="count", total_ns="total"))


def layer_pipeline(trace, layer, device):
    if layer == "Overlap Analysis":
        return f"""{BUSY} | trace-overlap --intervals |
            trace-where 'device == {device} && name != "overlap"' |
            trace-cut dur 'name=name == "compute" ? "Computing" : name == "comm" ? "Communication" :
                name == "idle" ? "Free" : "Communication(Not Overlapped)"'"""
    if layer in ("CANN", "Python"):
        pid = trace.rows(f"trace-where 'work() && device == {device}'")[0]["pid"]
        tracks = "^CANN" if layer == "CANN" else "^Py(Torch|thon stack)"
        return f"trace-where 'pid == {pid} && track ~ \"{tracks}\"'"
    tracks = "^Stream" if layer == "Ascend Hardware" else "^Group"
    return (f"trace-where 'device == {device} && track ~ \"{tracks}\"' | "
            "trace-cut dur 'name=category == \"MsTx\" ? category : name'")


def system_view(trace, wanted):
    for device, own in by("device", wanted):
        for layer, rows in by("layer", own):
            got = trace.rows(layer_pipeline(trace, layer, device) + " | trace-stat -g name")
            agree(got, rows,
                  named("name", total_ns="total", calls="count", min_ns="min", max_ns="max"))
            percents = {row["name"]: float(row["pct"]) for row in got}
            assert layer == "Overlap Analysis" or all(
                abs(percents[row["name"]] - float(row["percent"])) < 0.0051 for row in rows)


def self_time(trace, wanted):
    for layer, rows in by("layer", wanted):
        got = trace.rows(f"""trace-where '!has(device) && track ~ "{HOST_LAYERS[layer]}"' |
            trace-cut -a 'kind="slice"' | trace-depth --self |
            trace-stat -g pid,tid,track,name --value dur,self""")
        agree(got, rows, named("pid tid name", calls="count", wall_ns="total", min_ns="min",
                               max_ns="max", self_ns="self_total"))


def search(trace, wanted):
    scope = 'kind != "counter" && track !~ "^(Overlap|Steps)" && (!has(device) || device == 0)'
    for row in wanted:
        regex = re.sub("[%_]", lambda wild: {"%": ".*", "_": "."}[wild[0]], row["pattern"])
        for column in ("exact_case", "exact_nocase", "part_case", "part_nocase"):
            flag = "-i" if "nocase" in column else ""
            pattern = f"^{regex}$" if "exact" in column else regex
            found = trace.rows(f"trace-where {flag} '{scope} && name ~ \"{pattern}\"'")
            assert len(found) == int(row[column]), (row, column, len(found))


def top_level_api(trace, wanted):
    got = trace.rows("""trace-where 'name ~ "^(aten|npu)::"' | trace-depth --rows |
        trace-cut pid,tid 'top=row == 0' 'top_ns=row == 0 ? dur : 0' |
        trace-stat -g pid,tid --value top,top_ns""")
    agree(got, wanted, named("pid tid", candidates="count", top_level="top_total",
                             top_level_ns="top_ns_total"))


check_tables(globals())
