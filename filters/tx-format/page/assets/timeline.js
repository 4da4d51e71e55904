// A timeline that zooms, pans and searches, by mouse, touch and keyboard.
/* global make, button, searchBox, formatTime, plural, clamp, tooltip, legendOf */
/* global readTimeline, firstEndingAfter, describeBlock, layOut, Painter, AXIS_HEIGHT */
/* exported Timeline */

const SHORTEST_VIEW = 50;
const TIMELINE_HELP = 'Drag to pan. To zoom, hold Ctrl and scroll, hold Shift and drag, or ' +
  'double-click a slice. Keys: + and \u2212 zoom; \u2190 and \u2192 pan; \u2191, \u2193, comma ' +
  'and full stop choose a slice; Enter zooms to it; Space opens its track, and o all tracks; ' +
  '0 shows the whole run.';

const lengthOf = block => block.end - block.start;

class Timeline {
  constructor(template) {
    this.data = readTimeline(template);
    this.view = {from: 0, to: this.data.length, selected: null, marked: null, sought: null};
    this.matches = [];
    this.build();
    template.parentNode.replaceWith(this.element);
    this.listen();
    this.arrange();
    this.showSlices();
    new ResizeObserver(() => this.paint()).observe(this.scroller);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.paint());
  }

  build() {
    const {spared, names} = this.data;
    this.search = searchBox('Find slices by name', () => this.find(), way => this.nextMatch(way));
    this.found = make('output', {className: 'found'});
    this.range = make('span', {className: 'range'});
    this.status = make('output', {className: 'status'});
    this.canvas = make('canvas', {tabIndex: 0});
    this.canvas.setAttribute('role', 'application');
    this.canvas.setAttribute('aria-label', `Timeline. ${TIMELINE_HELP}`);
    this.spacer = make('div', {}, this.canvas);
    this.scroller = make('div', {className: 'tracks', tabIndex: -1}, this.spacer);
    const tools = make('div', {className: 'tools'}, this.search, this.found, this.range,
      button('+', 'Zoom in', () => this.zoom(0.5)),
      button('\u2212', 'Zoom out', () => this.zoom(2)),
      button('Whole run', 'Show the whole run', () => this.reset()));
    if (spared)
      tools.append(button('Full detail', 'Show the stretch in which no slice is merged',
        () => this.show(...spared)));
    // The first names are stand-ins, one for each hue.
    const hues = new Set(names.slice(this.data.hues.length).map(name => name.hue));
    this.element = make('div', {className: 'explorer timeline'}, tools, this.scroller,
      make('div', {className: 'foot'}, this.status,
        legendOf(this.data.hues.filter(hue => hues.has(hue)))),
      make('p', {className: 'help'}, `${this.omissions()} ${TIMELINE_HELP}`));
  }

  omissions() {
    const {spared, tracksLeftOut, slicesLeftOut} = this.data;
    return [
      spared && 'To keep this file small, short slices are merged into pale blocks; ' +
        `${formatTime(spared[0])} to ${formatTime(spared[1])} has full detail.`,
      tracksLeftOut && `Tracks and counters left out: ${tracksLeftOut.toLocaleString('en')}.`,
      slicesLeftOut && `Nested too deep to show: ${plural(slicesLeftOut, 'slice')}.`,
    ].filter(Boolean).join(' ');
  }

  arrange() {
    this.layout = layOut(this.data.groups);
    this.spacer.style.height = `${this.layout.height}px`;
    this.paint();
  }

  paint() {
    const {from, to} = this.view, step = (to - from) / 100;
    this.canvas.style.height = `${this.scroller.clientHeight}px`;
    this.painter = new Painter(this.canvas, this.view);
    this.painter.paint(this.layout, this.scroller.scrollTop);
    this.range.textContent = `${formatTime(from, step)} to ${formatTime(to, step)}`;
  }

  show(from, to) {
    // Far from the start, a double cannot tell nanoseconds apart.
    const whole = this.data.length, shortest = Math.max(SHORTEST_VIEW, whole / 1e13);
    const length = Math.min(Math.max(to - from, shortest), whole);
    this.view.from = clamp((from + to - length) / 2, 0, whole - length);
    this.view.to = this.view.from + length;
    this.paint();
  }

  // A profiler's own slices, marks and samples can reach far beyond those that have a class.
  showSlices() {
    const lanes = this.data.lanes.filter(({band}) => band !== 'instants' && band !== 'other');
    if (!lanes.length) return;
    this.show(Math.min(...lanes.map(({blocks}) => blocks[0].start)),
      Math.max(...lanes.map(({blocks}) => blocks[blocks.length - 1].end)));
  }

  zoom(factor, centre = this.centre()) {
    const {from, to} = this.view;
    if (factor < 1 && to - from <= SHORTEST_VIEW) return;
    this.show(centre - (centre - from) * factor, centre + (to - centre) * factor);
  }

  pan(time) {
    this.show(this.view.from + time, this.view.to + time);
  }

  // That of the selected block if it is in view, or else that of the view.
  centre() {
    const {from, to, selected} = this.view;
    const middle = selected ? (selected.start + selected.end) / 2 : NaN;
    return middle > from && middle < to ? middle : (from + to) / 2;
  }

  reset() {
    this.view.marked = null;
    this.select(null);
    this.show(0, this.data.length);
  }

  frame({start, end}) {
    const margin = Math.max((end - start) * 0.75, 500);
    this.show(start - margin, end + margin);
  }

  scrollTo(lane) {
    const {track} = lane;
    for (const row of [track.group, track.isMinor && track.group.rest, track])
      if (row && !row.open && !track.shown.includes(lane)) this.toggle(row);
    const top = this.scroller.scrollTop, height = this.scroller.clientHeight;
    if (lane.y < top + AXIS_HEIGHT || lane.y + lane.height > top + height)
      this.scroller.scrollTop = lane.y - height / 2;
  }

  select(block) {
    this.view.selected = block;
    this.status.replaceChildren();
    if (block) {
      const [name, figures] = describeBlock(block), {track} = block.lane;
      this.status.append(make('strong', {}, name),
        ` ${figures} (${track.group.name}, ${track.name})`);
      this.scrollTo(block.lane);
    }
    this.paint();
  }

  // Marks what starts at a `ts` of the records, and selects the slice that it is or lies before.
  goTo(ts, dur) {
    const start = Number(BigInt(ts) - BigInt(this.data.start)), end = start + Number(dur);
    const startingAt = (time, lanes) => lanes.flatMap(({blocks}) => {
      const i = firstEndingAfter(blocks, time);
      return blocks.slice(i, i + 3).filter(block => block.start === time);
    });
    const same = startingAt(start, this.data.lanes).findLast(block => block.end === end);
    const after = startingAt(end, this.data.lanes.filter(lane => lane.band === 'compute')).pop();
    this.search.value = '';
    this.find();
    this.view.marked = {start, end};
    this.select(same);
    if (!same) this.status.append(`Marked: ${formatTime(end - start)}, at ${formatTime(start)}`);
    if (!same && after) this.scrollTo(after.lane);
    this.frame({start, end});
  }

  // Searches for the names that pass `test`, and goes to the longest slice that has one.
  goToName(text, test) {
    this.search.value = text;
    this.view.marked = null;
    this.find(test);
    this.nextMatch(1);
  }

  find(test = name => name.toLowerCase().includes(this.search.value.toLowerCase())) {
    const sought = this.search.value && new Set(this.data.names.filter(name => test(name.text)));
    this.view.sought = sought;
    this.matches = !sought ? [] :
      this.data.lanes.flatMap(lane => lane.blocks.filter(block => sought.has(block.name)))
        .sort((a, b) => (a.count > 1) - (b.count > 1) || lengthOf(b) - lengthOf(a));
    this.match = -1;
    this.found.textContent = !sought ? '' : !this.matches.length ? 'none found' :
      `${this.matchCount()} found; Enter goes to the longest`;
    this.paint();
  }

  // A merged block has only the name of its longest slice.
  matchCount() {
    return `${this.data.spared ? 'at least ' : ''}${this.matches.length.toLocaleString('en')}`;
  }

  nextMatch(way) {
    const count = this.matches.length;
    if (!count) return;
    this.match = this.match < 0 ? 0 : (this.match + way + count) % count;
    this.found.textContent = `${this.match + 1} of ${this.matchCount()}, longest first`;
    this.select(this.matches[this.match]);
    this.frame(this.matches[this.match]);
  }

  nearest({blocks}, time) {
    const i = firstEndingAfter(blocks, time), before = blocks[i - 1], after = blocks[i];
    return !after || (before && time - before.end < after.start - time) ? before : after;
  }

  // Selects a block in the next lane, up or down, that has one in view.
  changeLane(way) {
    const {from, to, selected} = this.view, time = this.centre();
    const lanes = this.data.tracks.flatMap(track => track.shown);
    if (way < 0) lanes.reverse();
    const block = lanes.slice(selected ? lanes.indexOf(selected.lane) + 1 : 0)
      .map(lane => this.nearest(lane, time)).find(({start, end}) => end >= from && start <= to);
    if (block) this.select(block);
  }

  changeBlock(way) {
    const {from, to, selected} = this.view;
    if (!selected) return this.changeLane(1);
    const block = selected.lane.blocks[selected.lane.blocks.indexOf(selected) + way] || selected;
    this.select(block);
    if (block.end < from || block.start > to) this.pan(block.start - (from + to) / 2);
  }

  toggle(row) {
    row.open = !row.open;
    this.arrange();
  }

  toggleAll() {
    this.allOpen = !this.allOpen;
    for (const group of this.data.groups) {
      group.open = true;
      for (const row of [...group.tracks, group.rest]) if (row) row.open = this.allOpen;
    }
    this.arrange();
  }

  onKey(event) {
    const {from, to, selected} = this.view;
    const action = {
      '+': () => this.zoom(1 / 1.5),
      '-': () => this.zoom(1.5),
      'ArrowLeft': () => this.pan((from - to) / 8),
      'ArrowRight': () => this.pan((to - from) / 8),
      'ArrowUp': () => this.changeLane(-1),
      'ArrowDown': () => this.changeLane(1),
      ',': () => this.changeBlock(-1),
      '.': () => this.changeBlock(1),
      'Enter': () => selected && this.frame(selected),
      ' ': () => selected && this.toggle(selected.lane.track),
      'o': () => this.toggleAll(),
      '/': () => this.search.focus(),
      '0': () => this.reset(),
    }[{'=': '+', 'w': '+', 's': '-', 'a': 'ArrowLeft', 'd': 'ArrowRight'}[event.key] || event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  // What lies under the pointer: a time, and perhaps a block, or a group or track that opens.
  pointedAt(event) {
    const box = this.canvas.getBoundingClientRect(), {left, scale} = this.painter;
    const x = event.clientX - box.left, y = event.clientY - box.top;
    const time = this.view.from + Math.max(x - left, 0) / scale;
    const down = y + this.scroller.scrollTop, holds = at => down >= at.y && down < at.y + at.height;
    const row = y >= AXIS_HEIGHT && this.layout.rows.find(holds);
    if (row && (!row.lanes || x < left)) return {time, row};
    const lane = row && row.shown.find(holds);
    if (!lane) return {time};
    if (row.plot) return {time, block: lane.blocks[firstEndingAfter(lane.blocks, time) - 1]};
    const block = this.nearest(lane, time), reach = 3 / scale;
    return {time, block: time > block.start - reach && time < block.end + reach ? block : null};
  }

  onPointerMove(event) {
    const {time, block, row} = this.pointedAt(event), drag = this.drag;
    tooltip.hide();
    if (!drag) {
      this.canvas.style.cursor = row && (!row.lanes || row.more) ? 'pointer' : '';
      if (block) tooltip.show(event, describeBlock(block).slice(0, 1), describeBlock(block)[1]);
      return;
    }
    drag.moved = drag.moved || Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 3;
    if (drag.moved && drag.marks) {
      this.view.marked = {start: Math.min(time, drag.time), end: Math.max(time, drag.time)};
      this.paint();
    } else if (drag.moved) {
      this.scroller.scrollTop = drag.scroll + drag.y - event.clientY;
      this.pan(drag.from + (drag.x - event.clientX) / this.painter.scale - this.view.from);
    }
  }

  onPointerUp(event) {
    const {block, row} = this.pointedAt(event), {drag, view: {marked}} = this;
    this.drag = null;
    if (drag && !drag.moved) {
      if (row) this.toggle(row);
      else this.select(block);
    } else if (drag && drag.marks) {
      this.view.marked = null;
      this.show(marked.start, marked.end);
    }
  }

  // A plain turn of the wheel scrolls, as it does elsewhere on the page.
  onWheel(event) {
    const unit = event.deltaMode ? 30 : 1, {deltaX, deltaY} = event;
    if (event.ctrlKey || event.metaKey)
      this.zoom(1.01 ** clamp(deltaY * unit, -40, 40), this.pointedAt(event).time);
    else if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY))
      this.pan((deltaX || deltaY) * unit / this.painter.scale);
    else
      return;
    event.preventDefault();
  }

  listen() {
    const on = (type, listener) => this.canvas.addEventListener(type, listener, {passive: false});
    on('keydown', event => this.onKey(event));
    on('wheel', event => this.onWheel(event));
    on('pointerdown', event => {
      if (event.button) return;
      this.canvas.setPointerCapture(event.pointerId);
      this.drag = {x: event.clientX, y: event.clientY, time: this.pointedAt(event).time,
        from: this.view.from, scroll: this.scroller.scrollTop, marks: event.shiftKey};
    });
    on('pointermove', event => this.onPointerMove(event));
    on('pointerup', event => this.onPointerUp(event));
    on('pointercancel', () => this.drag = null);
    on('pointerleave', () => tooltip.hide());
    on('dblclick', event => {
      const {block, row, time} = this.pointedAt(event);
      if (block) this.frame(block);
      else if (!row) this.zoom(0.25, time);
    });
    this.scroller.addEventListener('scroll', () => this.paint());
  }
}
