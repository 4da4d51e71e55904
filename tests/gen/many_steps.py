"""Records of a long run whose steps each launch ten kernels: many_steps.py STEPS."""
import random
import sys

KERNELS = 10

noise = random.Random(1)
print("kind\tts\tdur\tsource\tpid\ttid\tdevice\ttrack\tclass\tname\tlink")
for step in range(1, int(sys.argv[1]) + 1):
    start = step * 10**7
    print(f"slice\t{start}\t9000000\trun\t1\t1\t\tmain\tstep\tProfilerStep#{step}\t")
    for kernel in range(KERNELS):
        ts, link = start + (kernel + 1) * 500000, step * KERNELS + kernel
        dur = int(40000 * (kernel + 1) * noise.gauss(1, 0.02))
        print(f"slice\t{ts}\t5000\trun\t1\t1\t\tmain\tapi\tlaunch\tlaunch>{link}")
        print(f"slice\t{ts + 9000}\t{dur}\trun\t1\t\t0\tstream\tcompute\tk{kernel}\tlaunch<{link}")
