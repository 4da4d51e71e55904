#!/usr/bin/env bats
load ../lib/helpers

@test "trace-gaps gives the wait since the latest end, and its cause" {
	work_records | trace-gaps --short 9 | cut -f 8- | is_tsv 'wait|cause' '0|' '0|' '|' '8|kernel' '15|host' '25|other' '|'
	work_records | trace-cut -x launch_ts | trace-gaps -g device --overrun | cut -f 7- |
		is_tsv 'wait|overrun' '0|0' '0|5' '|' '0|2' '15|0' '0|5' '|'
}
