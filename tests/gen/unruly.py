"""unruly.py STEPS STREAMS NAME_BYTES: the records of a run whose names all try to break a page.

Each step lasts 10 ms. Its host waits 4 ms for a loader, or 7 ms in step 3, and then launches a
kernel on each stream from 30 Python frames. The last kernel of step 2 is the longest, 900 us.
A name is its role and number, and then at least NAME_BYTES of TRAPS.
"""
import sys

TRAPS = (b"</script></template><script>console.error(1)</script><img src=x onerror=alert(1)>"
         b"<!-- \"'&amp; ]]> \\\\ \\t \\u001b[2J \xe2\x80\xa8 \xe2\x80\xae \xff\xc3 ${x} e\xcc\x81")
START, STEP, US = 1_700_000_000_000_000_001, 10_000_000, 1000


def records(steps, streams, name_bytes):
    traps = TRAPS * (1 + name_bytes // len(TRAPS))
    yield (b"kind\tts\tdur\tsource\trank\tpid\tprocess\ttid\tdevice\ttrack\tclass\tname\t"
           b"link\targs\n")

    def record(ts, dur, kind, name, link=b"", stream=None):
        track = b"1\t\tmain " if stream is None else b"\t0\tstream %d " % stream
        return b"slice\t%d\t%d\trun\t\t1\t%s\t%s%s\t%s\t%s\t%s\t\n" % (
            START + ts, dur, TRAPS, track, TRAPS, kind, name, link)

    for step in range(1, steps + 1):
        ts, wait = (step - 1) * STEP, (7000 if step == 3 else 4000) * US
        yield record(ts, STEP, b"step", b"ProfilerStep#%d" % step)
        yield record(ts, wait, b"range", b"DataLoader " + traps)
        ts, each = ts + wait, 1000 * US // streams
        for depth in range(30):
            yield record(ts + depth, 2000 * US - 2 * depth, b"", b"net.py(%d): forward" % depth)
        for stream in range(streams):
            number, at = (step - 1) * streams + stream, ts + 100 + stream * each
            dur = 900 * US if (step, stream) == (2, streams - 1) else each // 4 + number % 50
            yield record(at, each // 2, b"op", b"op_%d %s" % (stream, traps))
            yield record(at + 1, each // 4, b"api", b"cudaLaunchKernel", b"launch>%d" % number)
            yield record(at + each // 2, dur, b"compute", b"kernel_%d %s" % (number, traps),
                         b"launch<%d" % number, stream)


if __name__ == "__main__":
    sys.stdout.buffer.writelines(records(*map(int, sys.argv[1:])))
