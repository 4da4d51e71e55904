# For the tests of the commands that compare ranks.

# job RANKS STRAGGLER STEPS FIRST_STEP_OF_RANK_0: sets $planted.
job() {
	# shellcheck disable=SC2034 # for the tests
	planted=$(python3 "$TESTS/gen/job.py" . "$@")
}

# Makes records the work of ranks that share a file, each on a device of its own.
as_one_file() {
	trace-cut -a 'kind="slice"' 'source="job"' 'name="k"' pid=rank device=rank 'link=""'
}
