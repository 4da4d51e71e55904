// A flame graph that zooms and searches, from what flame-zoom.c wrote. It folds as flame.c does.
/* global make, button, searchBox, legendOf, formatTime, plural, tooltip, readData */
/* exported Flame */

const FLAME_ROW = 19, NARROWEST_CALL = 1.5, MOST_UNFOLDED_ROWS = 12, MOST_FLAME_ROWS = 200;
const MOST_TOOLTIP_FRAMES = 14;
const FLAME_HELP = 'Callers are above what they call. Click a box to zoom to it. Keys: the ' +
  'arrows move, Enter zooms, and Escape zooms out.';
const CHANGE_HELP = 'Red grew and blue shrank; a box is as wide as on its larger side.';

const hasClass = call => call.name.hue.name !== 'other';
const isSourceFrame = text => text.startsWith('<') || text.includes('): ');

// The calls in depth-first order, with the largest child first.
function readCalls({calls, names, compares}) {
  const open = [];
  return calls.map(([depth, name, total, ...rest]) => {
    const call = {name: names[name], total, parent: open[depth - 1], children: []};
    Object.assign(call, compares ? {before: rest[0], after: rest[1]} : {count: rest[0]});
    if (call.parent) call.parent.children.push(call);
    return open[depth] = call;
  });
}

// The frames of a box, without those of source code if it has others.
function labelOf(run) {
  const all = run.map(call => call.name.text), telling = all.filter(text => !isSourceFrame(text));
  return (telling.length ? telling : all).join(' \u203a ');
}

// Deeper for a larger share of the larger side.
function changeClass({before, after}) {
  const size = Math.abs(after - before) / Math.max(after, before);
  if (size < 0.02) return 'same';
  return `${after < before ? 'less' : 'more'}-${1 + (size >= 0.1) + (size >= 0.3)}`;
}

class Flame {
  constructor(template) {
    this.data = readData(template);
    this.calls = readCalls(this.data);
    this.top = this.root = this.calls[0];
    this.boxes = [];
    this.build();
    template.parentNode.replaceWith(this.element);
    this.fold.checked = this.place(false).some(box => box.row >= MOST_UNFOLDED_ROWS);
    this.listen();
    this.draw();
  }

  build() {
    const {compares, hues} = this.data;
    const used = new Set(this.calls.filter(hasClass).map(call => call.name.hue));
    this.search = searchBox('Find calls by name', () => this.find(), way => this.nextMatch(way));
    this.found = make('output', {className: 'found'});
    this.status = make('output', {className: 'status'});
    this.fold = make('input', {type: 'checkbox', onchange: () => this.draw()});
    this.field = make('div', {className: 'calls'});
    this.element = make('div', {className: 'explorer flame'},
      make('div', {className: 'tools'}, this.search, this.found,
        make('label', {className: 'range'}, this.fold, ' Fold what does not branch'),
        button('All calls', 'Zoom out to all calls', () => this.zoomTo(this.root))),
      this.field,
      make('div', {className: 'foot'}, this.status,
        legendOf(hues.filter(hue => used.has(hue) && !compares))),
      make('p', {className: 'help'}, `${compares ? CHANGE_HELP : ''} ${FLAME_HELP}`));
  }

  weight(value) {
    return this.data.inTime ? formatTime(value) : value.toLocaleString('en');
  }

  share(value) {
    return `${(100 * value / this.root.total).toFixed(2)}%`;
  }

  figures({total, count, before, after}) {
    if (!this.data.compares)
      return `${this.weight(total)}, ${this.share(total)}${count ? `, count ${count}` : ''}`;
    const change = (100 * (after - before) / before).toFixed(2);
    return `${this.weight(before)} to ${this.weight(after)}` +
      (before ? `, ${after > before ? '+' : ''}${change}%` : '');
  }

  // The boxes in view, each with its run of calls, and its `left` and `width` as shares.
  place(folds) {
    const least = this.top.total * NARROWEST_CALL / Math.max(this.field.clientWidth, 300);
    const callers = [];
    for (let call = this.top.parent; call; call = call.parent) callers.push(call);
    callers.reverse();
    const boxes = [callers.slice(0, 1), callers.slice(1)].filter(run => run.length)
      .map((run, row) => ({run, row, left: 0, width: 1, isCaller: true}));
    const add = (call, row, left) => {
      const run = [call];
      for (let next = call.children[0]; folds && call.parent && next && !hasClass(call) &&
        !hasClass(next) && call.total - next.total < least; next = next.children[0])
        run.push(next);
      boxes.push({run, row, left, width: call.total / this.top.total});
      for (const child of run[run.length - 1].children) {
        if (child.total < least || row === MOST_FLAME_ROWS) break;
        add(child, row + 1, left);
        left += child.total / this.top.total;
      }
    };
    add(this.top, boxes.length, 0);
    return boxes;
  }

  elementOf(box) {
    const [call] = box.run, {hue} = call.name, label = labelOf(box.run);
    const element = make('button', {type: 'button', tabIndex: -1, box,
      style: `left:${100 * box.left}%;width:${100 * box.width}%;top:${box.row * FLAME_ROW}px`});
    element.setAttribute('aria-label', `${label}: ${this.figures(call)}`);
    if (box.width > 0.02) element.append(label);
    if (box.isCaller) {
      element.className = 'caller';
    } else if (this.data.compares) {
      element.className = changeClass(call);
    } else if (hasClass(call)) {
      element.style.background = hue.colour;
      element.style.color = `var(--on-${hue.dark ? 'dark' : 'light'})`;
    } else {
      element.className = `tint-${label.length % 3}`;
    }
    if (this.search.value)
      element.classList.add(box.run.some(frame => frame.matches) ? 'match' : 'dimmed');
    return element;
  }

  draw() {
    this.boxes = this.place(this.fold.checked);
    for (const box of this.boxes) box.element = this.elementOf(box);
    this.field.replaceChildren(...this.boxes.map(box => box.element));
    const rows = this.boxes.reduce((most, box) => Math.max(most, box.row + 1), 0);
    this.field.style.height = `${rows * FLAME_ROW}px`;
    this.choose(this.boxes.find(box => !box.isCaller));
  }

  // One box at a time takes the Tab key.
  choose(box) {
    if (this.chosen) this.chosen.element.tabIndex = -1;
    this.chosen = box;
    box.element.tabIndex = 0;
    this.status.replaceChildren(make('strong', {}, labelOf(box.run)),
      ` ${this.figures(box.run[0])}`);
  }

  zoomTo(call) {
    const hadFocus = this.field.contains(document.activeElement);
    this.top = call;
    this.draw();
    tooltip.hide();
    if (hadFocus) this.chosen.element.focus();
  }

  // A match within another is not counted again.
  find() {
    const text = this.search.value.toLowerCase();
    for (const call of this.calls) {
      call.matches = call.parent && text && call.name.text.toLowerCase().includes(text);
      call.inMatch = call.parent && (call.parent.matches || call.parent.inMatch);
    }
    this.matches = this.calls.filter(call => call.matches && !call.inMatch)
      .sort((a, b) => b.total - a.total);
    this.match = -1;
    const sum = key => this.matches.reduce((total, call) => total + call[key], 0);
    this.found.textContent = !text ? '' : !this.matches.length ? 'none found' :
      `${plural(this.matches.length, 'place')}: ` +
      this.figures({total: sum('total'), before: sum('before'), after: sum('after')});
    this.draw();
  }

  nextMatch(way) {
    const count = this.search.value && this.matches.length;
    if (!count) return;
    this.match = this.match < 0 ? 0 : (this.match + way + count) % count;
    this.zoomTo(this.matches[this.match]);
  }

  // Boxes are in depth-first order, so a box's caller is the last one before it in the row above.
  neighbour(key) {
    const {row} = this.chosen, at = this.boxes.indexOf(this.chosen);
    const before = this.boxes.slice(0, at), after = this.boxes.slice(at + 1);
    return {
      ArrowLeft: before.findLast(box => box.row === row),
      ArrowRight: after.find(box => box.row === row),
      ArrowUp: before.findLast(box => box.row === row - 1),
      ArrowDown: after.slice(0, 1).find(box => box.row === row + 1),
    }[key];
  }

  onKey(event) {
    if (event.key === 'Escape') return this.zoomTo(this.root);
    if (!event.key.startsWith('Arrow') || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.choose(this.neighbour(event.key) || this.chosen);
    this.chosen.element.focus();
  }

  // The box of the callers leads one branch up.
  onClick({run, isCaller}) {
    let call = isCaller ? run[run.length - 1] : run[0];
    while (isCaller && call.parent && call.parent.total === call.total) call = call.parent;
    this.zoomTo(call);
  }

  showTooltip(event, {run, isCaller}) {
    const names = run.map(call => call.name.text), extra = names.length - MOST_TOOLTIP_FRAMES;
    if (extra > 1) names.splice(MOST_TOOLTIP_FRAMES / 2, extra, `\u2026 ${extra} more`);
    tooltip.show(event, names, this.figures(run[isCaller ? run.length - 1 : 0]));
  }

  listen() {
    const on = (type, listener) => this.field.addEventListener(type, listener);
    on('keydown', event => this.onKey(event));
    on('click', ({target}) => target.box && this.onClick(target.box));
    on('pointermove',
      event => event.target.box ? this.showTooltip(event, event.target.box) : tooltip.hide());
    on('pointerleave', () => tooltip.hide());
  }
}
