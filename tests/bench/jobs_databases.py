"""The Ascend and Nsight readers, beside the sqlite3 shell joining and ordering the same rows."""
import os

ASCEND = """
SELECT p.startNs + 0 AS ts, p.endNs - p.startNs, n.value, p.globalTid >> 32,
    p.globalTid & 4294967295, NULL, NULL, p.type, c.connectionId, shapes.value, NULL, NULL, NULL,
    NULL, NULL, NULL
FROM PYTORCH_API p JOIN STRING_IDS n ON n.id = p.name
    LEFT JOIN CONNECTION_IDS c ON c.id = p.connectionId
    LEFT JOIN STRING_IDS shapes ON shapes.id = p.inputShapes
UNION ALL
SELECT startNs, endNs - startNs, n.value, globalTid >> 32, globalTid & 4294967295, NULL, NULL,
    type, connectionId, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM CANN_API JOIN STRING_IDS n ON n.id = name
UNION ALL
SELECT startNs, endNs - startNs, coalesce(n.value, kind.value), globalPid, NULL, deviceId, streamId,
    kind.value, connectionId, shapes.value, types.value, op.value, core.value, k.blockDim,
    t.globalTaskId, taskId
FROM TASK t JOIN STRING_IDS kind ON kind.id = t.taskType
    LEFT JOIN COMPUTE_TASK_INFO k ON k.globalTaskId = t.globalTaskId
    LEFT JOIN STRING_IDS n ON n.id = k.name
    LEFT JOIN STRING_IDS shapes ON shapes.id = k.inputShapes
    LEFT JOIN STRING_IDS types ON types.id = k.inputDataTypes
    LEFT JOIN STRING_IDS op ON op.id = k.opType
    LEFT JOIN STRING_IDS core ON core.id = k.taskType
UNION ALL
SELECT startNs, endNs - startNs, n.value, globalPid, NULL, deviceId, planeId, kind.value, NULL,
    s.groupName, size, NULL, NULL, NULL, t.globalTaskId, taskId
FROM COMMUNICATION_TASK_INFO s JOIN TASK t ON t.globalTaskId = s.globalTaskId
    JOIN STRING_IDS n ON n.id = s.taskType JOIN STRING_IDS kind ON kind.id = t.taskType
UNION ALL
SELECT startNs, endNs - startNs, n.value, NULL, NULL,
    (SELECT deviceId FROM RANK_DEVICE_MAP), groupName, 'HCCL', connectionId, dataType, count, opId,
    NULL, NULL, NULL, NULL
FROM COMMUNICATION_OP JOIN STRING_IDS n ON n.id = opName
UNION ALL
SELECT timestampNs, 0, 'AI Core Freq', NULL, NULL, deviceId, NULL, NULL, NULL, freq, NULL, NULL,
    NULL, NULL, NULL, NULL
FROM AICORE_FREQ
ORDER BY ts;
"""
UNUSED = ", NULL" * 10
NSIGHT = f"""
SELECT start AS ts, end - start, n.value, globalPid >> 24 & 16777215, deviceId, streamId, 'KERNEL',
    correlationId, registersPerThread, gridX, gridY, gridZ, blockX, blockY, blockZ,
    staticSharedMemory, dynamicSharedMemory, localMemoryPerThread, gridId
FROM CUPTI_ACTIVITY_KIND_KERNEL JOIN StringIds n ON n.id = demangledName
UNION ALL
SELECT start, end - start, 'Memcpy DtoH', globalPid >> 24 & 16777215, deviceId, streamId, 'MEMCPY',
    correlationId, bytes{UNUSED}
FROM CUPTI_ACTIVITY_KIND_MEMCPY
UNION ALL
SELECT start, end - start, 'Sync', globalPid >> 24 & 16777215, deviceId, streamId,
    'SYNCHRONIZATION', correlationId, syncType{UNUSED}
FROM CUPTI_ACTIVITY_KIND_SYNCHRONIZATION
UNION ALL
SELECT start, end - start, n.value, r.globalTid >> 24 & 16777215, r.globalTid & 16777215,
    thread.value, 'RUNTIME', correlationId, returnValue{UNUSED}
FROM CUPTI_ACTIVITY_KIND_RUNTIME r JOIN StringIds n ON n.id = r.nameId
    LEFT JOIN ThreadNames t ON t.globalTid = r.globalTid
    LEFT JOIN StringIds thread ON thread.id = t.nameId
UNION ALL
SELECT start, end - start, coalesce(text, n.value), r.globalTid >> 24 & 16777215,
    r.globalTid & 16777215, thread.value, 'NVTX_EVENTS', NULL, domainId{UNUSED}
FROM NVTX_EVENTS r LEFT JOIN StringIds n ON n.id = textId
    LEFT JOIN ThreadNames t ON t.globalTid = r.globalTid
    LEFT JOIN StringIds thread ON thread.id = t.nameId
ORDER BY ts;
"""


def compare(bench, title, path, query, tidy_names="cat"):
    script = os.path.splitext(path)[0] + ".sql"
    with open(script, "w") as file:
        file.write(query)
    ours, peer = f"trace-dump {path}", f"sqlite3 -readonly -tabs {path} <{script}"
    bench.compare(title, ours, "sqlite3", peer, 3, mib=64,
                  answers=(f"{ours} | trace-cut ts,dur,name | sed 1d | LC_ALL=C sort",
                           f"{peer} | cut -f 1-3 | {tidy_names} | LC_ALL=C sort"))


def run(bench):
    title = "trace-dump, Ascend database of 2M events"
    if bench.wants(title):
        compare(bench, title, bench.input("ascend.db", """
            rm -f "$OUT.db"
            python3 "$GEN/ascend.py" --launches 347827 "$OUT.db"
            mv "$OUT.db" "$OUT" """), ASCEND)
    title = "trace-dump, Nsight export of 2M events"
    if bench.wants(title):
        path = bench.input("nsight.sqlite", 'python3 "$GEN/nsight.py" --launches 333334 "$OUT"')
        compare(bench, title, path, NSIGHT, "sed -e 's/_v[0-9]*$//' -e 's/, op_id = .*//'")
    for vendor, table in ("Ascend", "STRING_IDS"), ("Nsight", "StringIds"):
        title = f"trace-dump, {vendor} database with 2M unused strings"
        if bench.wants(title):
            bench.alone(title, "trace-dump " + bench.input(f"{vendor.lower()}-strings.db", f"""
                rm -f "$OUT.db"
                python3 "$GEN/{vendor.lower()}.py" "$OUT.db"
                sqlite3 "$OUT.db" "INSERT INTO {table}
                    SELECT value, 'a name that no row uses, number ' || value
                    FROM generate_series(1000000, 2999999)"
                mv "$OUT.db" "$OUT" """), mib=64)
