#include "graph/path.h"

#include "mem.h"

/* A longer wait has a cause that the trace does not show. */
#define LONGEST_EXPLAINED 100000

struct str
path_bound_name(enum bound bound)
{
	static const char *const names[] = {"compute", "comm", "memory", "host",   "untraced",
	                                    "launch",  "gap",  "sync",   "unknown"};

	return str_from(names[bound]);
}

/* The slice for the edge that binds a point. */
static struct path_slice
slice_before(struct graph *graph, const struct point *point)
{
	struct path_slice slice = {.subject = point->event, .namer = point->event};

	switch (point->edge) {
	case EDGE_NONE:
		return (struct path_slice){
			.subject = point->event, .bound = BOUND_UNKNOWN, .outside = true};
	case EDGE_WORK:
		slice.bound = graph_event(graph, point->event)->work;
		return slice;
	case EDGE_LAUNCH:
	case EDGE_QUEUE:
		slice.bound = BOUND_LAUNCH;
		return slice;
	case EDGE_STREAM:
	case EDGE_STREAM_WAIT:
	case EDGE_MEETING:
		slice.bound = BOUND_GAP;
		return slice;
	case EDGE_SYNC:
	case EDGE_FULL_QUEUE:
		slice.bound = BOUND_SYNC;
		return slice;
	case EDGE_OWN_START:
		slice.bound = BOUND_HOST;
		return slice;
	default:
		break;
	}
	bool busy = point->owner && graph_event(graph, point->owner)->is_busy;

	return (struct path_slice){.subject = point->owner ? point->owner : point->event,
	                           .namer = busy || !point->namer ? point->owner : point->namer,
	                           .bound = busy ? BOUND_HOST : BOUND_UNTRACED,
	                           .outside = !point->owner};
}

struct path_walk
path_walk(struct graph *graph, const struct graph_source *source)
{
	return (struct path_walk){graph, source, source->last_point, source->last_time};
}

bool
path_step_back(struct path_walk *walk, struct path_slice *slice)
{
	struct graph *graph = walk->graph;

	for (bool inferred = false; walk->cursor > walk->source->first_time;) {
		struct point point = *graph_point(graph, walk->point);
		int64_t start = point.cause ? graph_point(graph, point.cause)->time : INT64_MIN;

		walk->point = point.cause;
		inferred |= point.inferred;
		if (start >= walk->cursor)
			continue;
		*slice = slice_before(graph, &point);
		slice->end = walk->cursor;
		slice->start = walk->cursor = MAX(start, walk->source->first_time);
		slice->source = walk->source->number;
		slice->inferred = inferred;
		slice->unexplained = slice->bound >= BOUND_LAUNCH && slice->bound <= BOUND_SYNC &&
		                     slice->end - slice->start > LONGEST_EXPLAINED;
		return true;
	}
	return false;
}

/* Drops the frames that came after an event; true if that is then the innermost. */
static bool
unwind_to(struct path_stack *stack, uint32_t event)
{
	while (stack->count && stack->frames[stack->count - 1].event > event)
		stack->count--;
	return stack->count && stack->frames[stack->count - 1].event == event;
}

size_t
path_stack_move(struct path_stack *stack, struct graph *graph, uint32_t namer)
{
	uint32_t number = namer;

	if (number && graph_event(graph, number)->on_device)
		number = graph_event(graph, number)->origin;
	for (; !unwind_to(stack, number) && number; number = graph_event(graph, number)->previous)
		if (graph_event(graph, number)->role != ROLE_MARK)
			buf_add(&stack->chain, KEY_OF(number));
	size_t stayed = stack->count;

	while (stack->chain.len) {
		stack->chain.len -= sizeof number;
		memcpy(&number, stack->chain.ptr + stack->chain.len, sizeof number);
		MEM_ROOM(stack->frames, stack->count, stack->cap);
		stack->frames[stack->count++] = (struct path_frame){.event = number};
	}
	return stayed;
}
