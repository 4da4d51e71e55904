/* The formats, and the dialects of Chrome JSON. A new one is a line here. */
#include "formats/chrome/chrome.h"
#include "formats/reader.h"

extern const struct reader rocpd_reader, rpd_reader, rocprof_db_reader, ascend_db_reader,
	insight_reader, nsight_reader, sqlite_reader, nsys_rep_reader, ncu_reader, nsys_csv_reader,
	xplane_reader, perfetto_reader, rocprof_json_reader, jsonl_reader, chrome_reader,
	records_reader, csv_reader, rocprof_csv_reader, ascend_csv_reader, ascend_folder_reader,
	msproftx_reader;

/*
 * NVIDIA's CSVs come early, because a program's output stands before them and can look like
 * anything. XPlane precedes Perfetto, whose probe accepts it. Perfetto precedes JSON, because its
 * first bytes can be a newline and a bracket. Ascend's database precedes AMD's CSVs, which take any
 * file with their prefix for part of their run.
 */
const struct reader *const readers[] = {
	&rocpd_reader,        &rpd_reader,
	&rocprof_db_reader,   &ascend_db_reader,
	&insight_reader,      &nsight_reader,
	&sqlite_reader,       &nsys_rep_reader,
	&ncu_reader,          &nsys_csv_reader,
	&xplane_reader,       &perfetto_reader,
	&rocprof_json_reader, &jsonl_reader,
	&chrome_reader,       &records_reader,
	&csv_reader,          &rocprof_csv_reader,
	&ascend_csv_reader,   &ascend_folder_reader,
	&msproftx_reader,     NULL,
};

extern const struct chrome_dialect ascend_dialect, onnxruntime_dialect, rocprof_dialect,
	rpd_dialect, tensorflow1_dialect, unitrace_dialect, xla_dialect, kineto_dialect;

/* PyTorch's comes last, since others use its categories too, with other meanings. */
const struct chrome_dialect *const chrome_dialects[MOST_DIALECTS] = {
	&ascend_dialect,      &onnxruntime_dialect, &rocprof_dialect, &rpd_dialect,
	&tensorflow1_dialect, &unitrace_dialect,    &xla_dialect,     &kineto_dialect,
};
