"""graphs.py capture|replays: records of a server that has a graph for each batch size."""
import sys

GRAPHS, KERNELS, REPLAYS = 200, 1000, 2000


def put(ts, dur, device, kind, name, link="", args=""):
    print(ts, dur, 1, "" if device == "" else "stream 7", device, kind, name, link, args, sep="\t")


def kernel(graph, place):
    return f"kernel_{place % 17}" if place % 5 else f"gemm_for_batch_{graph}_tile_{place % 3}"


def capture(graph):
    start = graph * 100 * KERNELS
    put(start, 1, "", "api", "hipStreamBeginCapture")
    for place in range(KERNELS):
        ts = start + 10 * (place + 1)
        if place % 20 == 0:
            put(ts, 199, "", "", f"nn.Module: Layer_{place // 20}")
        put(ts, 8, "", "op", f"op_{place % 20}", "",
            '{"Input Dims":[[%d,%d]]}' % (graph + 1, 64 * (place % 20)))
        put(ts + 1, 5, "", "api", "hipLaunchKernel", f"launch>{ts}",
            '{"kernel":"%s"}' % kernel(graph, place))
    put(start + 50 * KERNELS, 1, "", "api", "hipStreamEndCapture")


def replay(number):
    start = number * 100 * KERNELS
    put(start, 5, "", "api", "hipGraphLaunch", f"launch>{number}")
    for place in range(KERNELS):
        put(start + 50 * (place + 1), 40, 0, "compute", kernel(number % GRAPHS, place),
            f"launch<{number}")


print("ts", "dur", "tid", "track", "device", "class", "name", "link", "args", sep="\t")
write, count = {"capture": (capture, GRAPHS), "replays": (replay, REPLAYS)}[sys.argv[1]]
for index in range(count):
    write(index)
