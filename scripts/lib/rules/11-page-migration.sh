# shellcheck shell=sh disable=SC2016,SC2034,SC2154
# The stalls are inside the kernels, so there is nothing to replay.
evidence() { tally_of summed_work 'track ~ "^unified memory"'; }
says='Pages of unified memory move {count} time{s: count}, and kernels stall until they arrive.'
fix='Prefetch the memory, or allocate it on the device.'
