# Writes a Chrome trace. The events are the insides of objects, with ' for ".
chrome_trace() {
	{ printf '[' && printf '{%s},' "$@" && printf '{}]'; } | tr "'" '"'
}

# named process|thread PID TID NAME: the inside of a metadata event.
named() {
	echo "'ph':'M','name':'$1_name','pid':$2,'tid':$3,'args':{'name':'$4'}"
}

# slice CATEGORY NAME PID TID TS DUR [ARGS]: the inside of an X event.
slice() {
	echo "'ph':'X','cat':'$1','name':'$2','pid':$3,'tid':$4,'ts':$5,'dur':$6,'args':{${7-}}"
}

# flow PHASE CATEGORY ID PID TID TS
flow() {
	echo "'ph':'$1','cat':'$2','name':'dep','id':$3,'pid':$4,'tid':$5,'ts':$6,'bp':'e'"
}
