"""Times our commands beside their peers. Each jobs_*.py has a run(bench) that uses this."""
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import namedtuple

Cost = namedtuple("Cost", "cpu wall mib")
GEN = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "gen")
LINE = "%-50s %8s %8s %9s  %s"


def least(costs):
    """The run with least CPU time, with the most memory that any took."""
    return min(costs)._replace(mib=max(cost.mib for cost in costs))


def cpu_ratio(rounds, over, under):
    """The machine's speed drifts, so each run is held against its neighbour in time."""
    return statistics.median(costs[over].cpu / costs[under].cpu for costs in rounds)


def is_near(ratio, bound):
    """On either side."""
    return bool(bound) and 1 / 1.15 < ratio / bound < 1.15


class Bench:
    def __init__(self, folder, wanted):
        self.folder = folder
        self.wanted = wanted
        self.misses = []

    def wants(self, title):
        return self.wanted in title

    def input(self, name, command):
        """The path of an input, which `command` writes to $OUT unless an earlier run did."""
        path = os.path.join(self.folder, name)
        if not os.path.exists(path):
            part = path + ".part"
            subprocess.run(["rm", "-rf", part], check=True)
            subprocess.run(["bash", "-eo", "pipefail", "-c", command], check=True, cwd=self.folder,
                           env={**os.environ, "OUT": part, "GEN": GEN})
            os.rename(part, path)
        return path

    def output(self, command):
        return subprocess.run(["bash", "-o", "pipefail", "-c", command], check=True,
                              stdout=subprocess.PIPE, cwd=self.folder).stdout

    def measure_once(self, command, before=None):
        if before:
            self.output(before)
        # A child of Python would start with Python's own peak memory, so time(1) comes between.
        with tempfile.NamedTemporaryFile("r") as report:
            start = time.monotonic()
            child = subprocess.Popen(["time", "-f", "%M", "-o", report.name, "sh", "-c", command],
                                     stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                     cwd=self.folder)
            _, child.returncode, usage = os.wait4(child.pid, 0)
            wall = time.monotonic() - start
            if child.returncode:
                raise SystemExit(f"bench: failed: {command}")
            return Cost(usage.ru_utime + usage.ru_stime, wall, int(report.read()) / 1024)

    def take_turns(self, *commands, fewest=2, before=None, in_doubt=lambda rounds: False):
        """Rounds of the commands, so that a busy spell falls on them all.

        There are up to nine, or up to 31 for a result that stays too near its bound to be sure of.
        """
        rounds = []
        while True:
            rounds.append([self.measure_once(command, before) for command in commands])
            most, seconds = (31, 40) if in_doubt(rounds) else (9, 12)
            spent = sum(cost.cpu for costs in rounds for cost in costs) / len(commands)
            if len(rounds) >= fewest and (len(rounds) >= most or spent >= seconds):
                return rounds

    def measure_in_turns(self, *commands):
        return [least(costs) for costs in zip(*self.take_turns(*commands))]

    def judge(self, title, holds, text):
        if not holds:
            self.misses.append(f"{title}: {text}")
        return text if holds else text + " MISSED"

    def show(self, title, cost, remark=""):
        print(LINE % (title, "%.3f s" % cost.cpu, "%.3f s" % cost.wall, "%.1f MiB" % cost.mib,
                      remark), flush=True)

    def show_within(self, title, cost, mib=None, cpu=None):
        remarks = [self.judge(title, value < bound, f"under {bound:g} {unit}")
                   for value, bound, unit in ((cost.mib, mib, "MiB"), (cost.cpu, cpu, "s"))
                   if bound]
        self.show(title, cost, ", ".join(remarks))

    def alone(self, title, command, mib=None, cpu=None):
        """Measures one command, against bounds on its memory and CPU seconds."""
        self.show_within(title, *self.measure_in_turns(command), mib, cpu)

    def beside(self, title, ours, *peers, mib=None):
        """Measures a job and its peers, and returns their costs.

        A peer is a name, a command, and the least ratio of CPU times or None.
        """
        def in_doubt(rounds):
            return any(is_near(cpu_ratio(rounds, place, 0), must)
                       for place, (_, _, must) in enumerate(peers, 1))

        rounds = self.take_turns(ours, *(command for _, command, _ in peers), in_doubt=in_doubt)
        costs = [least(costs) for costs in zip(*rounds)]
        self.show_within(title, costs[0], mib)
        for place, (name, _, must) in enumerate(peers, 1):
            ratio = cpu_ratio(rounds, place, 0)
            text = "%.2fx" % ratio + (" (must be %.3gx)" % must if must else "")
            self.show("  " + name, costs[place], self.judge(title, ratio >= (must or 0), text))
        return costs

    def compare(self, title, ours, peer, command, must, mib=None, answers=None, more=()):
        """Checks that two commands agree, then measures both.

        `answers` are the two commands whose outputs must be equal, if not the timed ones.
        """
        if not shutil.which(command.replace("LC_ALL=C ", "").split()[0]):
            print(f"{title}: {peer} is not installed, so there is no ratio")
            self.alone(title, ours, mib)
            return
        sums = [self.output(f"{side} | cksum") for side in answers or (ours, command)]
        if sums[0] != sums[1] or sums[0].split()[1] == b"0":
            raise SystemExit(f"bench: {title}: the answer differs from {peer}'s, or is empty")
        self.beside(title, ours, (peer, command, must), *more, mib=mib)
