# shellcheck shell=sh disable=SC2016,SC2034,SC2154
needs='operators > 0'
record="Record the framework's operators, to find attention that is not fused."
# Each product of a bmm, a softmax and a bmm, with no other matrix product between them.
evidence() {
	trace-where 'class == "compute" && op ~ "mm$|matmul$|softmax$"' "$tables/work" | trace-sort -k source,rank,track,ts |
		trace-cut dur 'stage=op ~ "bmm$" ? "bmm" : op ~ "softmax$" ? "softmax" : "other"' |
		trace-where 'stage != prev(stage)' | trace-cut -a 'before=prev(stage)' |
		trace-where 'stage == "bmm" && before == "softmax" && prev(before) == "bmm"' | tally
}
says='Attention is computed as bmm, softmax and bmm, {count} time{s: count}.'
fix='Use scaled_dot_product_attention, with a type and mask that its fused kernels take. The gain is for these kernels at half their length.'
change='work() && class == "compute" && op ~ "bmm$|softmax$" ? dur / 2 : dur'
touches='bound == "compute" && op ~ "bmm$|softmax$"'
