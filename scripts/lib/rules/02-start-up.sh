# shellcheck shell=sh disable=SC2016,SC2034,SC2154
evidence() { path_share 5 "bound == \"host\" && $allocating && warm == 0"; }
says='Allocating and freeing memory takes {percent: pct} of the critical path{guessed > 0 ? ", by the end of the first guessed step" : steps > 0 ? ", in the first step" : ""}, which looks like start-up.'
fix='Warm the program up, and record a later window.'
change="class == \"api\" && $allocating ? 0 : dur"
