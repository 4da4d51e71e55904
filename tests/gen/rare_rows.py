"""SQL that adds to an invented database the tables and rows that its generator leaves out."""

ASCEND = """
INSERT INTO STRING_IDS VALUES (70, 'mark'), (71, 'model'), (72, 'MEMCPY_ASYNC'),
    (73, 'train.py(3): ' || hex(zeroblob(400)));
INSERT INTO TASK VALUES (30, 40, 1, 77, 50, 900, 70, 2, 1), (41, 45, 1, 78, 52, 900, 72, 2, 2),
    (46, 47, 1, 79, 51, 900, 71, 2, 3);
INSERT INTO PYTORCH_API VALUES (90, 95, 1, 80, 70, NULL, 50001), (80, 85, 2, 81, 71, NULL, 50003);
INSERT INTO CONNECTION_IDS VALUES (81, 555), (80, 555);
ALTER TABLE PYTORCH_API ADD callchainId DEFAULT 1;
CREATE TABLE PYTORCH_CALLCHAINS AS SELECT 1 id, 70 stack;
CREATE TABLE MSTX_EVENTS AS SELECT 10 startNs, 20 endNs, 2 eventType, 73 message, 1 globalTid,
    71 domainId, 77 connectionId;
CREATE TABLE MEMCPY_INFO AS SELECT 52 globalTaskId, 64 size;
CREATE TABLE COMMUNICATION_SCHEDULE_TASK_INFO AS SELECT 51 globalTaskId, 70 name;
CREATE TABLE TASK_PMU_INFO AS SELECT 0 globalTaskId, 71 name, 0.5 value;
CREATE TABLE STEP_TIME AS SELECT 8 id, 50 startNs, 60 endNs;
CREATE TABLE OSRT_API AS SELECT 70 name, 1 globalTid, 70 startNs, 75 endNs;
CREATE TABLE GC_RECORD AS SELECT 1 globalTid, 76 startNs, 77 endNs;
CREATE TABLE OVERLAP_ANALYSIS AS SELECT 1 startNs, 2 endNs, 1 deviceId, 3 type;
CREATE TABLE HBM AS SELECT 1 timestampNs, 1 deviceId, '2.5' bandwidth, 0 hbmId, 71 type;
"""

NSIGHT = """
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS SELECT * FROM CUPTI_ACTIVITY_KIND_MEMCPY;
CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE AS SELECT *, 2 graphId FROM CUPTI_ACTIVITY_KIND_MEMCPY;
CREATE TABLE MPI_P2P_EVENTS AS SELECT 50 start, 60 "end", 1 globalTid, 0 textId, 8.5 size;
CREATE TABLE MPI_RANKS AS SELECT 1 globalTid, 4 rank;
CREATE TABLE DIAGNOSTIC_EVENT AS SELECT 2 severity;
INSERT INTO NVTX_EVENTS VALUES (1, NULL, 75, 'lib', 1, NULL, 4), (2, NULL, 39, 'main', 1, NULL, 0),
    (3, NULL, 34, 'mark', 1, NULL, 4), (5, 9, 60, 'mul, seq = 2, sizes = [[1]]', 1, NULL, 5);
"""

# An @ stands for the suffix of the tables.
ROCPD = """
INSERT INTO rocpd_track@ (id, pid) VALUES (90, 1);
INSERT INTO rocpd_event@ (id, extdata) VALUES (90, '{"a": [1]}'), (91, '{"message":"a "b""}');
INSERT INTO rocpd_sample@ (track_id, event_id, timestamp) VALUES (90, 90, 50);
INSERT INTO rocpd_pmc_event@ (event_id, pmc_id, value) VALUES (90, 1, 387.2);
INSERT INTO rocpd_memory_allocate@ (pid, start, "end", type, address, event_id)
    VALUES (1, 1, 2, 'ALLOC', 4096, 91);
CREATE TABLE rocpd_graph_launch@ AS SELECT 3 start, 4 "end", 1 event_id, 1 pid, 2 agent_id;
CREATE TABLE rocpd_hip_event@ AS SELECT * FROM rocpd_graph_launch@;
"""

RPD = """
INSERT INTO rocpd_monitor VALUES (1, 'gpu', 0, 'sclk', 5, 6, '1700');
INSERT INTO rocpd_string VALUES (90, 'size=64 | ptr=0x10');
UPDATE rocpd_api SET args_id = 90 WHERE id = 1;
"""
