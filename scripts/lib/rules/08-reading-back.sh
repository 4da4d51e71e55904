# shellcheck shell=sh disable=SC2016,SC2034,SC2154
needs='copies == 0 || sized > 0'
record='Record the sizes of copies, to find results that are read back.'
read_back='name ~ "DtoH|DEVICE_TO_HOST"'
evidence() {
	tally_of transfers "$read_back && args.bytes <= 64" |
		trace-where 'steps > 0 && guessed == 0 ? count >= steps : count >= 10'
}
says='The host reads a small result back from the device {count} time{s: count}, as item() does, and must wait for it.'
fix='Keep the value on the device, and log it less often or a step late.'
marked() { calls_of "$read_back"; }
change=dur no_wait='has(chosen) || name ~ "StreamSynchronize|SynchronizeStream"'
