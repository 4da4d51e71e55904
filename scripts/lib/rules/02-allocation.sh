# shellcheck shell=sh disable=SC2016,SC2034,SC2154
evidence() { path_share 5 "bound == \"host\" && $allocating && warm == 1"; }
says='Allocating and freeing memory after the first {guessed > 0 ? "guessed " : ""}step takes {percent: pct} of the critical path.'
fix="Reuse buffers, stop emptying the allocator's cache, and try expandable segments."
change="class == \"api\" && $allocating ? 0 : dur"
