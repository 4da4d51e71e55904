"""AMD's databases, CSVs and SPM dumps."""

SET = "_0000c0de_0000_7000_8000_000000004100"
# The records of trace-dump, but for their source, from the tables and not the vendor's views.
ROCPD_QUERY = """
WITH arguments AS (
    SELECT CAST(event_id AS INTEGER) AS event_id, json_group_object(name, value + 0) AS args
    FROM rocpd_arg@ GROUP BY 1)
SELECT 'slice', r.start AS ts, r.end - r.start AS dur, p.pid, t.tid, '', '',
    iif(c.string LIKE 'MARKER%', 'range', 'api'), c.string,
    coalesce(e.extdata ->> 'message', n.string),
    iif(c.string LIKE 'MARKER%', '', 'launch>' || e.stack_id), a.args
FROM rocpd_region@ r JOIN rocpd_event@ e ON e.id = r.event_id
    JOIN rocpd_string@ c ON c.id = e.category_id JOIN rocpd_string@ n ON n.id = r.name_id
    JOIN rocpd_info_process@ p ON p.id = r.pid JOIN rocpd_info_thread@ t ON t.id = r.tid
    LEFT JOIN arguments a ON a.event_id = e.id
UNION ALL
SELECT 'instant', r.timestamp, 0, p.pid, t.tid, '', '', 'range', c.string, e.extdata ->> 'message',
    '', ''
FROM rocpd_sample@ r JOIN rocpd_event@ e ON e.id = r.event_id
    JOIN rocpd_string@ c ON c.id = e.category_id JOIN rocpd_track@ k ON k.id = r.track_id
    JOIN rocpd_info_process@ p ON p.id = k.pid JOIN rocpd_info_thread@ t ON t.id = k.tid
UNION ALL
SELECT 'slice', r.start, r.end - r.start, p.pid, '', g.type_index, s.name || ' / ' || q.name,
    iif(k.display_name LIKE 'nccl%', 'comm', 'compute'), c.string, k.display_name,
    'launch<' || e.stack_id,
    '{"dispatch_id":' || dispatch_id || ',"tid":' || t.tid || ',"kernel_id":' || kernel_id ||
    ',"grid":[' || grid_size_x || ',' || grid_size_y || ',' || grid_size_z || '],"workgroup":[' ||
    workgroup_size_x || ',' || workgroup_size_y || ',' || workgroup_size_z || '],"lds":' ||
    group_segment_size || ',"scratch":' || private_segment_size || ',"vgpr":' || arch_vgpr_count ||
    ',"accum_vgpr":' || accum_vgpr_count || ',"sgpr":' || sgpr_count ||
    iif(k.display_name LIKE 'nccl%', ',"collective":"all_reduce"}', '}')
FROM rocpd_kernel_dispatch@ r JOIN rocpd_event@ e ON e.id = r.event_id
    JOIN rocpd_string@ c ON c.id = e.category_id
    JOIN rocpd_info_kernel_symbol@ k ON k.id = r.kernel_id
    JOIN rocpd_info_process@ p ON p.id = r.pid JOIN rocpd_info_thread@ t ON t.id = r.tid
    JOIN rocpd_info_agent@ g ON g.id = r.agent_id JOIN rocpd_info_queue@ q ON q.id = r.queue_id
    JOIN rocpd_info_stream@ s ON s.id = r.stream_id
UNION ALL
SELECT 'slice', r.start, r.end - r.start, p.pid, '', g.type_index, s.name, 'memory', c.string,
    n.string, 'launch<' || e.stack_id, '{"bytes":' || size || ',"tid":' || t.tid || '}'
FROM rocpd_memory_copy@ r JOIN rocpd_event@ e ON e.id = r.event_id
    JOIN rocpd_string@ c ON c.id = e.category_id JOIN rocpd_string@ n ON n.id = r.name_id
    JOIN rocpd_info_process@ p ON p.id = r.pid JOIN rocpd_info_thread@ t ON t.id = r.tid
    JOIN rocpd_info_agent@ g ON g.id = r.dst_agent_id
    JOIN rocpd_info_stream@ s ON s.id = r.stream_id
ORDER BY ts, dur DESC;
"""


def rocpd(bench, title):
    path = bench.input("rocpd-2M.db", 'python3 "$GEN/rocm.py" rocpd "$OUT" 95239')
    with open(path + ".sql", "w", encoding="utf-8") as query:
        query.write(ROCPD_QUERY.replace("@", SET))
    ours, peer = f"trace-dump {path}", f"sqlite3 -readonly -tabs {path} <{path}.sql"
    bench.compare(title, ours, "sqlite3, the same rows", peer, 5, mib=64,
                  answers=(f"{ours} | trace-cut -x source,rank,process,depth,value | sed 1d", peer))


def kernel_csv(bench, title):
    path = bench.input("kernels-2M.csv", 'python3 "$GEN/rocm.py" kernel-csv "$OUT" 250000')
    ours, peer = f"trace-dump {path}", f"mlr --icsv --otsv cat {path}"
    bench.compare(title, ours, "Miller, CSV to TSV", peer, 8, mib=64,
                  answers=(f"{ours} | trace-cut args.dispatch_id name ts 'end=ts+dur' | sed 1d",
                           f"{peer} | cut -f 6,8,10,11 | sed 1d"))


# Each event's times, and the names that a number stands for, unsorted and without args. It makes no
# text of numbers, which takes jq many times as long as all the rest.
JSON_QUERY = """
."rocprofiler-sdk-tool"[] | .strings.buffer_records as $kinds
| [null, .kernel_symbols[].formatted_kernel_name] as $kernels
| (reduce .strings.marker_api[] as $text ([]; .[$text.key] = $text.value)) as $texts
| .buffer_records[][]
| [.start_timestamp, .end_timestamp - .start_timestamp, $kinds[.kind].kind,
   $kernels[.dispatch_info.kernel_id // 0] // $texts[.correlation_id.internal]
   // $kinds[.kind].operations[.operation]]
"""


def json_input(bench, steps):
    """Its clock starts with the machine, as rocprofv3's does, so that jq's doubles are exact."""
    return bench.input(f"rocprofv3-{steps}.json", f"""PYTHONPATH=$GEN python3 -c 'import rocm, sys
rocm.write_json(sys.argv[1], rocm.run({steps}, now=10**14))' "$OUT" """)


def json_beside_jq(bench, title):
    path = json_input(bench, 9524)
    with open(path + ".jq", "w", encoding="utf-8") as query:
        query.write(JSON_QUERY)
    ours, peer = f"trace-dump {path}", f"jq -c -f {path}.jq {path}"
    bench.compare(title, ours, "jq", peer, 15, mib=64,
                  answers=(f"{ours} | trace-cut ts,dur,category,name | sed 1d | sort",
                           f"{peer} | sed 's/^.//; s/..$//; s/,/\\t/; s/,\"/\\t/; s/\",\"/\\t/'"
                           " | sort"))


def json_alone(bench, title):
    bench.alone(title, f"trace-dump {json_input(bench, 95239)}", mib=64)


def spm(bench, title):
    dump = bench.input("spm-50M.bin", 'python3 "$GEN/spm.py" binary 156250 >"$OUT"')
    path = bench.input("spm-50M.tsv", f'spm-extract -b {dump} >"$OUT"')
    ours = f"spm-sum {path}"
    peer = f"LC_ALL=C datamash -s --header-in -g 5 count 5 sum 6-21 <{path}"
    bench.compare(title, ours, "datamash", peer, 10, mib=8,
                  answers=(f"{ours} | sed 1d", peer.replace("-s", "-s --format %.0f")))
    bench.alone("spm-extract -b, 50 MB", f"spm-extract -b {dump}", mib=8)


def run(bench):
    for title, job in [("trace-dump, AMD rocpd, 2M events", rocpd),
                       ("trace-dump, AMD kernel CSV, 2M rows", kernel_csv),
                       ("trace-dump, rocprofv3 JSON, 200K events", json_beside_jq),
                       ("trace-dump, rocprofv3 JSON, 2M events", json_alone),
                       ("spm-sum, 50 MB of AMD samples", spm)]:
        if bench.wants(title):
            job(bench, title)
