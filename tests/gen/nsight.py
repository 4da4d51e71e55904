#!/usr/bin/env python3
"""Writes an invented Nsight Systems export: two processes, which reuse each other's ids."""
import argparse
import struct
from collections import defaultdict

import sqlite_tables

CUPTI = "CUPTI_ACTIVITY_KIND_"
ON_DEVICE = "start, end, deviceId, contextId, streamId, correlationId, globalPid, "
SCHEMA = {
    "StringIds": "id INTEGER PRIMARY KEY, value TEXT",
    "META_DATA_EXPORT": "name, value",
    "TARGET_INFO_SESSION_START_TIME": "utcEpochNs",
    "PROCESSES": "globalPid, pid, name",
    "ThreadNames": "nameId, globalTid",
    CUPTI + "KERNEL": ON_DEVICE + "demangledName, shortName, registersPerThread, gridX, gridY, "
                                  "gridZ, blockX, blockY, blockZ, staticSharedMemory, "
                                  "dynamicSharedMemory, localMemoryPerThread, gridId",
    CUPTI + "MEMCPY": ON_DEVICE + "bytes, copyKind",
    CUPTI + "SYNCHRONIZATION": ON_DEVICE + "syncType",
    CUPTI + "RUNTIME": "start, end, eventClass, globalTid, correlationId, nameId, returnValue",
    "NVTX_EVENTS": "start, end, eventType, text, globalTid, textId, domainId",
}
KERNELS = [("aten::mm", "void gemm<float, 128>(float const*, float const*, float*, int)", 40003),
           ("aten::add", "void add<float>(float*, float const*, int)", 7001),
           ("all_reduce", "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)", 20000)]


def add_process(rows, ids, device, launches):
    pid = 700 + device
    process = 1 << 48 | pid << 24
    thread, end = process | pid, 50000 * launches + 20000

    def call(number, start, name):
        rows[CUPTI + "RUNTIME"].append((start, start + 1000, 0, thread, number, ids[name], 0))

    rows["PROCESSES"].append((process, pid, "train"))
    rows["ThreadNames"].append((ids[f"MPI Rank {device + 2}"], thread))
    rows["NVTX_EVENTS"].append((device, end, 59, None, thread, ids["ProfilerStep#3"], 0))
    for number in range(1, launches + 1):
        op, kernel, dur = KERNELS[(number - 1) % 3]
        at = 50000 * number - 49000 + device
        rows["NVTX_EVENTS"].append((at, at + 3000, 59, f"{op}, op_id = {number}", thread, None, 0))
        call(number, at + 1000, "cudaLaunchKernel_v7000")
        rows[CUPTI + "KERNEL"].append((
            at + 5000, at + 5000 + dur + number // 4 % 997, device, 1, 7, number, process,
            ids[kernel], ids[op], 32, 64, 2, 1, 256, 1, 1, 0, 1024, 0, number))
    call(launches + 1, end - 9000, "cudaMemcpyAsync_v3020")
    rows[CUPTI + "MEMCPY"].append(
        (end - 7000, end - 5000, device, 1, 7, launches + 1, process, 4096, 2))
    call(launches + 2, end - 5500, "cudaStreamSynchronize_v3020")
    rows[CUPTI + "SYNCHRONIZATION"].append(
        (end - 5400, end - 4900, 0, 1, 7, launches + 2, process, 3))


def add_nccl_ranges(rows, launches):
    """The processes are ranks 5 and 4 of one communicator of eight. Returns the new schema."""
    def payload(schema, layout, *members):
        body = struct.pack(layout, 0xfeedfacecafef00d, *members)
        return struct.pack("<4Q", 1, schema, len(body), 32 + len(body)) + body

    rows["NVTX_EVENTS"] = [row + (None,) for row in rows["NVTX_EVENTS"]]
    for device in range(2):
        thread = 1 << 48 | (700 + device) << 24 | 700 + device
        for number in range(3, launches + 1, 3):
            at = 50000 * number - 48500 + device
            rows["NVTX_EVENTS"].append(
                (at, at + 2000, 59, "ncclAllReduce", thread, None, 1, payload(21, "<QQ", 4096)))
        rows["NVTX_EVENTS"].append(
            (10, 20, 59, "ncclCommInitRank", thread, None, 1, payload(20, "<Qii", 8, 5 - device)))
    rows["NVTX_PAYLOAD_SCHEMA_ENTRIES"] = [
        (1, 20, "NCCL communicator ID", None), (1, 20, "No. of ranks", 8), (1, 20, "Rank", 12),
        (1, 21, "NCCL communicator ID", None), (1, 21, "Message size [bytes]", 8)]
    return SCHEMA | {"NVTX_EVENTS": SCHEMA["NVTX_EVENTS"] + ", binaryData",
                     "NVTX_PAYLOAD_SCHEMA_ENTRIES": "domainId, schemaId, name, offset"}


def capture(launches):
    """The rows of each table."""
    ids, rows = sqlite_tables.Strings(), defaultdict(list)
    for device in range(2):
        add_process(rows, ids, device, launches)
    rows["PROCESSES"].append((1 << 48 | 5 << 24, 5, "PRIVATE-CANARY"))
    rows["ThreadNames"].append((ids["PRIVATE-CANARY"], 1 << 48 | 5 << 24 | 5))
    rows |= {"META_DATA_EXPORT": [("EXPORT_SCHEMA_VERSION", "3.20"), ("HOST", "PRIVATE-CANARY")],
             "TARGET_INFO_SESSION_START_TIME": [(1760000000000000001,)], "StringIds": ids.rows()}
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("--launches", type=int, default=3, help="in each process")
    parser.add_argument("--nccl", action="store_true", help="add NCCL's ranges, with payloads")
    options = parser.parse_args()
    rows = capture(options.launches)
    schema = add_nccl_ranges(rows, options.launches) if options.nccl else SCHEMA
    sqlite_tables.write(options.path, schema, rows)


if __name__ == "__main__":
    main()
