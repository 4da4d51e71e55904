#include "pictures/html-page.h"

#include "pictures/markup.h"

static const char style[] =
	":root{color-scheme:light dark;--back:#fff;--text:#1c2128;--muted:#59636e;--line:#dde1e6;"
	"--stripe:#f4f6f8;--bar:#0072b2;--warn:#d55e00}\n"
	"@media(prefers-color-scheme:dark){:root{--back:#14171c;--text:#e6e8eb;--muted:#9aa4b1;"
	"--line:#2f353e;--stripe:#1f242c;--bar:#56b4e9;--warn:#e69f00}}\n"
	"body{background:var(--back);color:var(--text);max-width:1200px;margin:0 auto;"
	"padding:16px 24px 48px;font:15px/1.45 system-ui,Helvetica,Arial,sans-serif}\n"
	"h1{font-size:24px;overflow-wrap:anywhere}\n"
	"h2{font-size:18px;margin:36px 0 10px;padding-bottom:4px;border-bottom:1px solid "
	"var(--line)}\n"
	"ul{list-style:none;padding:0}\n"
	"li{margin:6px 0;padding:6px 12px;background:var(--stripe);border-left:4px solid "
	"var(--bar)}\n"
	"li.warning{border-color:var(--warn)}\n"
	"p,li{overflow-wrap:anywhere}\n"
	"p,details{color:var(--muted)}\n"
	"details{margin-top:8px;font-size:12px}\n"
	"summary{cursor:pointer}\n"
	"pre{font-size:12px;white-space:pre-wrap;overflow-wrap:anywhere}\n"
	".wide{overflow-x:auto}\n"
	".wide svg{display:block;width:100%;min-width:800px;height:auto}\n"
	".wide svg g:hover rect{opacity:.75}\n"
	"table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}\n"
	"th,td{padding:3px 10px;text-align:left;white-space:nowrap}\n"
	"th{border-bottom:2px solid var(--line)}\n"
	"tbody tr:nth-child(even){background:var(--stripe)}\n"
	".n{text-align:right}\n"
	"th button{all:unset;cursor:pointer}\n"
	"th button:focus-visible{outline:2px solid var(--bar)}\n"
	"th[aria-sort=ascending] button:after{content:' \\25b4'}\n"
	"th[aria-sort=descending] button:after{content:' \\25be'}\n"
	".bar{display:inline-block;width:60px;height:9px;margin-left:8px;background:var(--line)}\n"
	".bar.long{width:300px;background:none}\n"
	".bar i{display:block;height:100%;background:var(--bar)}\n";

/* Absent values go last either way. BigInt parts the times that a double would not. */
static const char script[] =
	"const valueOf = cell => cell.dataset.v ?? (cell.title || cell.textContent);\n"
	"const numberOf = v => /^-?\\d+$/.test(v) ? BigInt(v) : Number(v.replace('inf', "
	"'Infinity'));\n"
	"function sortBy(th) {\n"
	"  const body = th.closest('table').tBodies[0], numeric = th.classList.contains('n');\n"
	"  const was = th.getAttribute('aria-sort'), down = was ? was == 'ascending' : numeric;\n"
	"  const rows = [...body.rows].map(row => [valueOf(row.cells[th.cellIndex]), row]);\n"
	"  const order = (a, b) => numeric ? (numberOf(a) > numberOf(b)) - (numberOf(a) < "
	"numberOf(b))\n"
	"    : a.localeCompare(b, 'en', {numeric: true});\n"
	"  rows.sort(([a], [b]) => !a || !b ? !a - !b : down ? order(b, a) : order(a, b));\n"
	"  for (const [, row] of rows) body.append(row);\n"
	"  for (const other of th.parentNode.cells) other.removeAttribute('aria-sort');\n"
	"  th.setAttribute('aria-sort', down ? 'descending' : 'ascending');\n"
	"}\n"
	"for (const th of document.querySelectorAll('th')) {\n"
	"  const button = document.createElement('button');\n"
	"  button.append(...th.childNodes);\n"
	"  th.append(button);\n"
	"  th.addEventListener('click', () => sortBy(th));\n"
	"}\n";

void
html_begin(const char *title)
{
	out_str(STR("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
	            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	            "img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	            "<link rel=\"icon\" href=\"data:,\">\n"));
	markup_between("<title>", title, "</title>\n");
	buf_printf(&out_buf, "<style>\n%s</style>\n</head>\n<body>\n", style);
	markup_between("<h1>", title, "</h1>\n");
}

void
html_end(void)
{
	buf_printf(&out_buf, "<script>\n%s</script>\n</body>\n</html>\n", script);
}
