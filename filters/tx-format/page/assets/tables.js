// A table sorts by the column whose heading is clicked, and shows the sign of a change.
/* global make */
/* exported cellValue, makeSortable, tintChanges */

function cellValue(cell) {
  return 'v' in cell.dataset ? cell.dataset.v : cell.title || cell.textContent;
}

// BigInt parts the times that a double would not.
function compareNumbers(...texts) {
  const [a, b] = texts.map(
    text => /^-?\d+$/.test(text) ? BigInt(text) : Number(text.replace('inf', 'Infinity')));
  return (a > b) - (a < b);
}

// Absent values go last either way.
function sortBy(heading) {
  const body = heading.closest('table').tBodies[0], numeric = heading.classList.contains('n');
  const was = heading.getAttribute('aria-sort'), down = was ? was === 'ascending' : numeric;
  const rows = [...body.rows].map(row => [cellValue(row.cells[heading.cellIndex]), row]);
  const order = numeric ? compareNumbers : (a, b) => a.localeCompare(b, 'en', {numeric: true});
  rows.sort(([a], [b]) => !a || !b ? !a - !b : down ? order(b, a) : order(a, b));
  for (const [, row] of rows) body.append(row);
  for (const other of heading.parentNode.cells) other.removeAttribute('aria-sort');
  heading.setAttribute('aria-sort', down ? 'descending' : 'ascending');
}

// In a comparison, what grew and what shrank get the colours that its flame graph gives them.
function tintChanges(heading) {
  if (!/_(delta|change)$/.test(heading.textContent)) return;
  for (const {cells} of heading.closest('table').tBodies[0].rows) {
    const cell = cells[heading.cellIndex], sign = Math.sign(cell.dataset.v);
    if (sign) cell.classList.add(sign > 0 ? 'grew' : 'shrank');
  }
}

function makeSortable(heading) {
  heading.append(make('button', {type: 'button'}, ...heading.childNodes));
  heading.addEventListener('click', () => sortBy(heading));
}
