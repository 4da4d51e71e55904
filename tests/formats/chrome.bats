#!/usr/bin/env bats
load ../lib/helpers

# dump COLUMNS EVENT...: the events are the insides of objects, with ' for ".
dump() {
	{ printf '[' && printf '{%s},' "${@:2}" && printf '{}]'; } | tr "'" '"' | trace-dump 2>said | trace-cut "$1"
}

@test "times are moved three places in the text, whatever their form" {
	dump ts,dur "'ph':'X','ts':1700000000000000.123,'dur':1.001" "'ph':'X','ts':'12.5','dur':1.5e3" \
		"'ph':'X','ts':-0.001,'dur':1.2999999999" "'dur':25E-2,'ts':7,'ph':'X'" |
		is_tsv 'ts|dur' '-1|1300' '7000|250' '12500|1500000' '1700000000000000123|1001'
}

@test "a time past 64 bits, or none, is trouble with its place" {
	echo '[{"ph":"X","ts":1e16,"dur":1}]' >big
	echo '[{"ph":"X","ts":9223372036854775,"dur":1}]' >long
	echo '[{"ph":"i"}]' >none
	is_trouble "big:byte 1: ts '1e16' is not a time that fits" trace-dump big
	is_trouble "ends past what 64 bits hold" trace-dump long
	is_trouble "an event has no ts" trace-dump none
}

@test "begins and ends pair by time and name, with the args of both; X counts toward depth" {
	dump name,dur,depth,args "'ph':'E','ts':9,'args':{'a':2,'b':3}" "'ph':'E','ts':0" \
		"'ph':'B','ts':1,'name':'out','args':{'a':1}" "'ph':'X','ts':2,'dur':5,'name':'x'" \
		"'ph':'B','ts':3,'name':'in'" "'ph':'E','ts':4,'name':'other'" "'ph':'E','ts':5,'name':'in'" \
		"'ph':'B','ts':20,'name':'open'" |
		is_tsv 'name|dur|depth|args' 'out|8000|0|{"a":2,"b":3}' 'x|5000||' 'in|2000|2|' 'open||0|'
}

@test "at equal times a parent precedes its children, whichever was written first" {
	dump name "'ph':'i','ts':1,'name':'point'" "'ph':'X','ts':1,'dur':1,'name':'child'" \
		"'ph':'B','ts':1,'name':'middle'" "'ph':'E','ts':3" "'ph':'X','ts':1,'dur':3,'name':'parent'" |
		is_tsv name parent middle child point
}

@test "async events pair across threads, on a track for each id" {
	dump name,dur,track "'ph':'b','ts':1,'id':1,'cat':'c','name':'a','tid':1" "'ph':'b','ts':2,'id':2,'cat':'c','name':'a'" \
		"'ph':'n','ts':3,'id':1,'cat':'c','name':'n'" "'ph':'e','ts':4,'id2':{'global':1},'cat':'c','pid':5" \
		"'ph':'e','ts':5,'id2':{'local':2},'cat':'c'" "'ph':'S','ts':6,'id':1,'name':'old'" "'ph':'F','ts':8,'id':1,'name':'old'" |
		is_tsv 'name|dur|track' 'a|3000|a' 'a||a #2' 'n|0|a' 'old|2000|old'
}

@test "names may follow their events, and threads of one name stay apart" {
	dump pid,process,tid,track "'ph':'i','ts':1,'pid':'7','tid':1" "'ph':'i','ts':2,'pid':7,'tid':-2" \
		"'ph':'i','ts':3,'pid':'GPU 0','tid':'q'" "'ph':'i','ts':4,'pid':7,'s':'p'" "'ph':'i','ts':5,'pid':7,'s':'g'" \
		"'ph':'M','pid':7,'name':'process_name','args':{'name':'app'}" "'ph':'M','pid':7,'tid':1,'name':'thread_name','args':{'name':'main '}" |
		is_tsv 'pid|process|tid|track' '7|app|1|main' '7|app|-2|thread -2' 'GPU 0|GPU 0|q|q' '7|app||process' '|||global'
}

@test "a counter has a sample for each member that is a number" {
	dump kind,name,value "'ph':'C','ts':1,'name':'m','args':{'a':3,'b':'4.50','c':'x','':1e3,'d':NaN}" \
		"'ph':'C','ts':2,'name':'m','id':7,'args':{'a':-1}" |
		is_tsv 'kind|name|value' 'counter|m a|3' 'counter|m b|4.5' 'counter|m|1000' 'counter|m d|' 'counter|m id: 7 a|-1'
}

@test "flows bind to the slice around them or to the next, and a reused id gets a new link" {
	dump name,link "'ph':'s','ts':1,'id':'0x1f'" "'ph':'X','ts':1,'dur':2,'name':'a'" "'ph':'t','ts':5,'id':31" \
		"'ph':'B','ts':4,'name':'b'" "'ph':'E','ts':6" "'ph':'f','ts':7,'id':31" "'ph':'X','ts':8,'dur':1,'name':'c'" \
		"'ph':'X','ts':10,'dur':1,'name':'d','bind_id':'a,b','flow_out':true" \
		"'ph':'X','ts':11,'dur':1,'name':'e','bind_id':'a,b','flow_in':true" >out
	head -n 4 out | is_tsv 'name|link' 'a|flow>31' 'b|flow<31,flow>31#2' 'c|flow<31#2'
	tail -n 2 out | cut -f 2 | sed 's/flow[<>]//' | uniq | grep -cx 'h[0-9a-f]*' | grep -qx 1
}

@test "text is escaped so that a record is one safe line, and args stays JSON" {
	cat >in <<-'END'
		[{"ph":"i","ts":1,"name":"a\tb\n\\ \u001b\u009b \ud83d\ude00 \ud83d","args":{ "k\"" : [ "\\\n" , 1.5e3, true ] }}]
	END
	trace-dump in | cut -f 14,17 | is_tsv 'name|args' 'a\tb\n\\ \u001b\u009b 😀 �|{"k\u0022":["\u005c\u000a",1.5e3,true]}'
}

@test "each fault that profilers write is mended, with one warning for its kind" {
	printf '{"traceEvents":[,{"ph":"X","name": "{"a": "b"}(1): run", "pid":1,"ts":1,"dur":-2,
		"args":{"a":,"b":N/A,"c":-inf,"d":007,}},{"ph":"i","ts":2,"name":"torch\\nn\\modules\\u.py"},
		{"ph":"i","ts":3,"name":"x\001\377","args":{"e":nan}},]},{"ph":"M"}' >in
	trace-dump in 2>said | trace-cut dur,name,args | is_tsv 'dur|name|args' \
		'0|{"a": "b"}(1): run|{"a":null,"b":"N/A","c":"-inf","d":"007","bad_dur":-2000}' \
		'0|torch\\nn\\modules\\u.py|' '0|x\u0001�|{"e":"nan"}'
	[ "$(grep -c warning: said)" -eq 9 ]
	grep -q 'bare word.*(2 times)' said
}

@test "a name that lost its quote never swallows the next event" {
	echo '[{"ph":"i","name":"a,"ts":1},{"ph":"i","ts":2,"name":"b","pid":1}]' >in
	is_trouble "in:byte 22: invalid JSON" trace-dump in
}

@test "an event that is cut off is never mended into another" {
	printf '%s' '[{"ph":"X","ts":1,"name":"a","other":{"b":"c"},"dur":5' >in
	is_trouble "in:byte 1: the trace is cut off" trace-dump in
	[ "$(grep -c ^slice trouble.out)" -eq 0 ]
}

@test "JSON that is no trace, or two traces in one file, is trouble" {
	echo '{"a":[1]}' >object
	echo '[{"a":1}]' >list
	echo '[] []' >two
	is_trouble "it has no traceEvents" trace-dump object
	is_trouble "none of its objects has a ph" trace-dump list
	is_trouble "a second JSON document" trace-dump two
}

@test "PyTorch's categories give class, device, track and link, and the rank may come last" {
	tr "'" '"' >in <<-'END'
		{'host_name':'secret','traceEvents':[
		{'ph':'X','cat':'user_annotation','name':'ProfilerStep#3','pid':9,'tid':9,'ts':1,'dur':9},
		{'ph':'X','cat':'cpu_op','name':'op','pid':9,'tid':9,'ts':2,'dur':3,'args':{'stream':7}},
		{'ph':'s','cat':'fwdbwd','id':1,'pid':9,'tid':9,'ts':2},{'ph':'s','cat':'ac2g','id':5,'pid':9,'tid':9,'ts':3},
		{'ph':'X','cat':'cuda_runtime','name':'call','pid':9,'tid':9,'ts':3,'dur':1,'args':{'correlation':5}},
		{'ph':'X','cat':'kernel','name':'k','pid':2,'tid':7,'ts':4,'dur':1,'args':{'correlation':5}},
		{'ph':'X','cat':'gpu_user_annotation','name':'r','pid':2,'tid':7,'ts':5,'dur':1},
		{'ph':'X','cat':'cuda_sync','name':'s','pid':2,'tid':1000007,'ts':6,'dur':1},
		{'ph':'X','cat':'Memcpy','name':'m','pid':2,'tid':'stream 7','ts':7,'dur':1}
		],'distributedInfo':{'rank':4}}
	END
	trace-dump in >out
	trace-cut rank,pid,tid,device,track,class,link out | is_tsv 'rank|pid|tid|device|track|class|link' \
		'4|9|9||thread 9|step|' '4|9|9||thread 9|op|fwdbwd>1' '4|9|9||thread 9|api|launch>5' \
		'4|9||2|stream 7|compute|launch<5' '4|9||2|stream 7 (ranges)|range|' '4|9||2|stream 7 (sync)|sync|' \
		'4|9||2|stream 7 #2|memory|'
	run -1 grep secret out
}

@test "kernels are comm by name, and --comm names more" {
	for name in 'void rcclGenericKernel<1>' multimem_All_Reduce triton_all_reduce_0 __amd_rocclr_copyBuffer mine; do
		printf '{"ph":"X","cat":"kernel","name":"%s","ts":1,"dur":1},' "$name"
	done | sed 's/^/[/' >in
	trace-dump in | cut -f 12 | is_tsv class comm comm compute memory compute
	trace-dump --comm '^mi' in | cut -f 12 | is_tsv class comm comm compute memory comm
}

@test "a collective has its kind, size and group in args" {
	trace-dump "$SAMPLE" | trace-where 'class == "comm"' | trace-cut args.collective,args.bytes 'grouped=has(args.group)' |
		uniq | is_tsv 'args.collective|args.bytes|grouped' 'all_reduce|25165824|1'
}

@test "random traces read the same however they are laid out and wherever a block ends" {
	property chrome
}

@test "ids that were saved as floats are the same ids" {
	echo '{"distributedInfo":{"rank":1.0},"traceEvents":[{"ph":"i","ts":1,"pid":1.0,"tid":2.0},{"ph":"i","ts":2,"pid":1,"tid":2}]}' |
		trace-dump | trace-cut rank,pid,tid,track | uniq | is_tsv 'rank|pid|tid|track' '1|1|2|thread 2'
}

@test "a collective has its group's size and its place in the group's order, and every type has a size" {
	events=()
	for type in Float Float8_e4m3fn Float4_e2m1fn_x2 Int Int4 UInt16 UInt64 ComplexDouble Bits16 Bits1x8 QInt32; do
		events+=("'ph':'X','cat':'kernel','name':'nccl','ts':1,'dur':1,'args':{'In msg nelems':10,'Out msg nelems':5,'dtype':'$type'}")
	done
	dump args.bytes "${events[@]}" | is_tsv args.bytes 40 10 10 40 10 20 80 160 20 10 40
	dump args.group_size,args.seq "'ph':'X','cat':'kernel','name':'nccl','ts':1,'dur':1,'args':{'Group size':8,'Seq':0}" \
		"'ph':'X','cat':'kernel','name':'nccl','ts':2,'dur':1,'args':{'Group size':2}" |
		is_tsv 'args.group_size|args.seq' '8|0' '2|'
}

@test "a SendRecv kernel is send_recv in a batch, and else left to its range" {
	kernel="'ph':'X','cat':'kernel','name':'ncclDevKernel_SendRecv','dur':1" call="'ph':'X','cat':'cuda_runtime','pid':9,'dur':1"
	dump ts,args.collective "$kernel,'ts':21,'args':{'correlation':1}" "$kernel,'ts':22,'args':{'correlation':2}" \
		"$kernel,'ts':23,'args':{'Collective name':'coalesced'}" "$kernel,'ts':24,'args':{'Collective name':'all_to_allv'}" \
		"$call,'ts':2,'args':{'correlation':1}" "$call,'ts':5,'args':{'correlation':2}" \
		"'ph':'X','cat':'user_annotation','name':'nccl:coalesced','pid':9,'ts':1,'dur':4" | trace-where 'ts > 20us' |
		is_tsv 'ts|args.collective' '21000|send_recv' '22000|' '23000|send_recv' '24000|all_to_all'
}

@test "a correlation of 0 links nothing" {
	dump class,link "'ph':'X','cat':'cuda_runtime','ts':1,'dur':1,'args':{'correlation':0}" \
		"'ph':'X','cat':'kernel','ts':2,'dur':1,'args':{'correlation':0}" | is_tsv 'class|link' 'api|' 'compute|'
}

@test "PyTorch's categories of other accelerators give calls, work and counters" {
	mtia="'ph':'X','cat':'mtia_ccp_events','pid':3,'tid':4,'dur':1" call="'ph':'X','pid':9,'tid':9,'dur':1"
	dump pid,device,class,link "$call,'ts':1,'cat':'privateuse1_driver','args':{'correlation':1}" \
		"$call,'ts':2,'cat':'xpu_driver'" "$mtia,'ts':3,'name':'fc','args':{'correlation':1}" \
		"$mtia,'ts':4,'name':'dma_request'" "$mtia,'ts':5,'name':'event_wait'" "$mtia,'ts':6,'name':'hccl::allreduce'" \
		"'ph':'X','cat':'mtia_runtime','pid':3,'tid':4,'ts':7,'dur':1,'args':{'device':3}" \
		"'ph':'C','cat':'hardware_counters','pid':'GPU 1 Counters','ts':8,'args':{'':5}" |
		is_tsv 'pid|device|class|link' '9||api|launch>1' '9||api|' '9|3|compute|launch<1' '9|3|memory|' '9|3|sync|' \
			'9|3|comm|' '9|3|sync|' 'GPU 1 Counters|1||'
}

@test "a flow belongs to the innermost slice that holds it, also when slices wait on disk" {
	property flows
}
