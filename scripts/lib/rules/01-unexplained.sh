# shellcheck shell=sh disable=SC2016,SC2034,SC2154
# A path that is not understood gives no gains, so this rule comes first and stops the replays.
evidence() { on_path 'unexplained == 1 || bound == "unknown"' summed | trace-where 'pct > 20'; }
says='{percent: pct} of the critical path is waiting whose cause the trace does not show, so no gain can be estimated.'
fix="Record whole steps, with the runtime's calls, all streams and sync events."
distrusts=yes
