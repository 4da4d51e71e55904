"""Who holds memory at the peak, and hardware counters by kernel."""

# Allocations, each freed when `live` more have been made.
ALLOCATIONS = r"""awk -v live=%d 'function put(ts, bytes, address) {
        total += bytes
        printf "{\"ph\":\"i\",\"name\":\"[memory]\",\"pid\":1,\"tid\":1,\"ts\":%%d,\"args\":{", ts
        printf "\"Bytes\":%%d,\"Addr\":%%d,\"Total Allocated\":%%d,", bytes, address, total
        print "\"Device Id\":0,\"Device Type\":1}},"
    } BEGIN {
        print "["
        for (i = 0; i < 400000; i++) {
            printf "{\"ph\":\"X\",\"cat\":\"cpu_op\",\"name\":\"op%%d\",", i %% 50
            printf "\"pid\":1,\"tid\":1,\"ts\":%%d,\"dur\":3},\n", 4 * i
            put(4 * i + 1, 512, 512 * i)
            if (i >= live) put(4 * i + 2, -512, 512 * (i - live))
        }
        print "{}]"
    }' >"$OUT" """

READINGS = r"""awk 'BEGIN {
        printf "Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value,"
        print "Start_Timestamp,End_Timestamp"
        for (i = 1; i <= 200000; i++)
            for (c = 0; c < 10; c++)
                print i ",1,kernel" i % 200 ",C" c "," i % 977 "," 10 * i "," 10 * i + 5
    }' >"$OUT" """


def memory(bench, title):
    for live in (1000, 300000):
        path = bench.input(f"allocations-400k-{live}.json", ALLOCATIONS % live)
        bench.beside(f"{title}, {live} alive", f"trace-memory {path}",
                     ("trace-dump | trace-link", f"trace-dump {path} | trace-link --top", 1 / 4),
                     mib=64)


def counters(bench, title):
    path = bench.input("many_counter_collection.csv", READINGS)
    bench.beside(title, f"trace-counters {path}", ("trace-dump", f"trace-dump {path}", 1 / 3),
                 mib=64)


def run(bench):
    for title, job in [("trace-memory, 400k allocations", memory),
                       ("trace-counters, 2M readings", counters)]:
        if bench.wants(title):
            job(bench, title)
