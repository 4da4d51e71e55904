// Lays out a timeline's tracks, and paints the part of them that is in view on a canvas.
/* global firstEndingAfter, formatTime, formatValue, clamp */
/* exported layOut, Painter */

const AXIS_HEIGHT = 24, GROUP_HEIGHT = 22, LANE_HEIGHT = 17, INSTANTS_HEIGHT = 8, PLOT_HEIGHT = 36;
// How many lanes of each band a track shows until it is opened.
const FIRST_LANES = {other: 1, op: 3, range: 3, api: 2, compute: 4};
const PALEST = {instants: 1, compute: 0.6, sync: 0.25};

// Chooses the lanes that a track at `y` shows, gives them their places, and returns its height.
function layOutLanes(track, y) {
  const first = track.lanes.filter(lane => lane.depth < (FIRST_LANES[lane.band] || 2));
  let height = 3;
  track.more = track.lanes.length - first.length;
  track.shown = track.open ? track.lanes : first;
  for (const lane of track.shown) {
    lane.y = y + height;
    height += lane.height =
      track.plot ? PLOT_HEIGHT : lane.band === 'instants' ? INSTANTS_HEIGHT : LANE_HEIGHT;
  }
  return Math.max(height, 3 + LANE_HEIGHT) + 2;
}

// Returns the rows from the top, and their end. A row is a group, a track, or the `rest` of a
// group's tracks, and gets its `y` and `height`.
function layOut(groups) {
  const rows = [];
  let y = AXIS_HEIGHT;
  const add = (row, height) => {
    rows.push(Object.assign(row, {y, height}));
    y += height;
  };
  for (const group of groups) {
    add(group, GROUP_HEIGHT);
    for (const track of group.tracks)
      if (group.open && (!track.isMinor || group.rest.open)) add(track, layOutLanes(track, y));
      else track.shown = [];
    if (group.open && group.rest) add(group.rest, GROUP_HEIGHT);
  }
  return {rows, height: y};
}

class Painter {
  // `view` has the times `from` and `to`, and what is `selected`, `marked` and `sought`.
  constructor(canvas, view) {
    const style = getComputedStyle(canvas);
    this.view = view;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.left = Math.min(190, Math.round(this.width / 4));
    this.scale = (this.width - this.left) / (view.to - view.from);
    this.font = style.fontFamily;
    const colours = {};
    this.colour = name =>
      name in colours ? colours[name] : colours[name] = style.getPropertyValue(`--${name}`);
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    this.pen = canvas.getContext('2d');
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `11px ${this.font}`;
  }

  x(time) {
    return clamp(this.left + (time - this.view.from) * this.scale, this.left, this.width + 1);
  }

  fill(colour, alpha, ...rectangle) {
    this.pen.fillStyle = colour;
    this.pen.globalAlpha = alpha;
    this.pen.fillRect(...rectangle);
    this.pen.globalAlpha = 1;
  }

  // Writes what fits, and returns its width.
  text(text, colour, x, y, room) {
    let shown = text, width = this.pen.measureText(text).width;
    for (let length = text.length; width > room && length > 0;) {
      length = Math.min(length - 1, Math.floor(length * room / width));
      shown = `${text.slice(0, Math.max(length, 0))}\u2026`;
      width = this.pen.measureText(shown).width;
    }
    this.pen.fillStyle = colour;
    if (width <= room) this.pen.fillText(shown, x, y);
    return width;
  }

  ticks() {
    const least = Math.max(110 / this.scale, 1), power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= least);
    const first = Math.ceil(this.view.from / step);
    return Array.from({length: Math.floor((this.view.to - this.view.from) / step) + 1},
      (_, i) => (first + i) * step).filter(time => time < this.view.to)
      .map(time => ({x: Math.floor(this.x(time)), label: time ? formatTime(time, step) : '0'}));
  }

  colourOf({name: {hue}}) {
    return this.colour(`hue-${hue.name}`) || hue.colour;
  }

  isDimmed(block) {
    return this.view.sought && !this.view.sought.has(block.name);
  }

  wideBlock(block, left, right, lane) {
    const hue = block.name.hue, dimmed = this.isDimmed(block), merged = block.count > 1;
    const alpha = dimmed ? 0.2 : merged ? 0.3 + 0.4 * block.busy : 1;
    this.fill(this.colourOf(block), alpha, left, lane.y,
      right - left - (right - left > 3 ? 0.8 : 0), lane.height - 1);
    if (right - left < 26) return;
    const ink = merged || hue.name === 'other' ? 'text' : hue.dark ? 'on-dark' : 'on-light';
    this.text(merged ? `${block.count} merged` : block.name.text,
      this.colour(dimmed ? 'muted' : ink), left + 3, lane.y + 12, right - left - 6);
  }

  // Blocks under a pixel wide share it. It takes the colour of the longest, or of one that is
  // sought, and is paler where much of it is empty.
  slices(lane) {
    const {blocks} = lane, palest = PALEST[lane.band] || 0.45;
    let pixel = null;
    const flush = () => {
      if (!pixel) return;
      const alpha = this.isDimmed(pixel.block) ? 0.15 :
        this.view.sought ? 1 : Math.min(1, palest + (1 - palest) * pixel.cover);
      this.fill(this.colourOf(pixel.block), alpha, pixel.x, lane.y, 1, lane.height - 1);
    };
    for (let i = firstEndingAfter(blocks, this.view.from); i < blocks.length; i++) {
      const block = blocks[i], left = this.x(block.start), right = this.x(block.end);
      if (block.start > this.view.to) break;
      if (right - left >= 1) {
        this.wideBlock(block, left, right, lane);
        continue;
      }
      if (!pixel || pixel.x !== Math.floor(left)) {
        flush();
        pixel = {x: Math.floor(left), cover: 0, claim: -1};
      }
      const claim = right - left + (this.isDimmed(block) ? 0 : 1);
      pixel.cover += (right - left) * block.busy;
      if (claim > pixel.claim) Object.assign(pixel, {block, claim});
    }
    flush();
  }

  // Each value lasts until the next. The scale includes 0.
  plot(lane) {
    const {blocks, track: {plot}} = lane, pen = this.pen;
    const floor = Math.min(plot.low, 0) / 2, range = Math.max(plot.high, 0) / 2 - floor || 1;
    const level = half => lane.y + lane.height - 2 - (half - floor) / range * (lane.height - 4);
    const y = share => level(plot.low / 2 * (1 - share) + plot.high / 2 * share);
    let i = Math.max(firstEndingAfter(blocks, this.view.from) - 1, 0), last = level(0);
    pen.beginPath();
    pen.moveTo(this.x(blocks[i].start), last);
    for (; i < blocks.length && blocks[i].start <= this.view.to; i++) {
      const block = blocks[i], x = this.x(block.start);
      for (const next of [last, y(block.low), y(block.high), last = y(block.last)])
        pen.lineTo(x, next);
    }
    if (!i) return;
    pen.lineTo(this.width + 1, last);
    pen.strokeStyle = pen.fillStyle = this.colour('accent');
    pen.stroke();
    pen.lineTo(this.width + 1, level(0));
    pen.globalAlpha = 0.18;
    pen.fill();
    pen.globalAlpha = 1;
  }

  group(group) {
    this.fill(this.colour('stripe'), 1, 0, group.y, this.width, group.height);
    this.pen.font = `600 11px ${this.font}`;
    this.text(`${group.open ? '\u25be' : '\u25b8'} ${group.name}`, this.colour('text'), 8,
      group.y + 15, this.width - 16);
    this.pen.font = `11px ${this.font}`;
  }

  rest({open, count, y}) {
    this.text(open ? '\u25b4 fewer tracks' : `\u25b8 ${count} more tracks`, this.colour('accent'),
      8, y + 15, this.left);
  }

  // Some systems show no scroll bar.
  hintAtMore() {
    this.fill(this.colour('stripe'), 1, 0, this.height - 18, this.left, 18);
    this.text('\u2193 scroll for more', this.colour('accent'), 8, this.height - 5, this.left);
  }

  track(track) {
    const room = this.left - 26, muted = this.colour('muted'), y = track.y + 15;
    this.fill(this.colour('line'), 1, 0, track.y + track.height - 1, this.width, 1);
    if (track.more) this.text(track.open ? '\u25be' : '\u25b8', muted, 8, y, 12);
    const used = this.text(track.name, this.colour('text'), 20, y, room);
    // Threads often share a name.
    if (!track.name.includes(track.tid)) this.text(track.tid, muted, 26 + used, y, room - used - 6);
    const note = track.plot ? `${formatValue(track.plot.low)} to ${formatValue(track.plot.high)}` :
      track.more && !track.open ? `${track.more} more ${track.more > 1 ? 'rows' : 'row'}` : '';
    if (track.height > 34) this.text(note, muted, 20, y + 14, room);
    for (const lane of track.shown)
      if (track.plot) this.plot(lane);
      else this.slices(lane);
  }

  selection({start, end, lane}) {
    if (!lane.track.shown.includes(lane) || end < this.view.from) return;
    this.pen.lineWidth = 2;
    this.pen.strokeStyle = this.colour('text');
    this.pen.strokeRect(this.x(start), lane.y - 0.5, Math.max(this.x(end) - this.x(start), 1),
      lane.height);
  }

  mark({start, end}) {
    if (end < this.view.from) return;
    const left = this.x(start), right = this.x(end), colour = this.colour('warn');
    this.fill(colour, 0.1, left, 0, right - left, this.height);
    this.fill(colour, 1, left, AXIS_HEIGHT - 3, right - left, 3);
    for (const x of [left, right]) this.fill(colour, 0.8, x - 0.5, AXIS_HEIGHT - 3, 1, this.height);
  }

  paint({rows, height: end}, scroll) {
    const ticks = this.ticks();
    for (const {x} of ticks) this.fill(this.colour('line'), 0.7, x, 0, 1, this.height);
    this.pen.translate(0, -scroll);
    for (const row of rows.filter(({y, height}) => y + height > scroll && y < scroll + this.height))
      if (row.lanes) this.track(row);
      else if (row.tracks) this.group(row);
      else this.rest(row);
    if (this.view.selected) this.selection(this.view.selected);
    this.pen.translate(0, scroll);
    this.fill(this.colour('back'), 1, 0, 0, this.width, AXIS_HEIGHT);
    this.fill(this.colour('line'), 1, 0, AXIS_HEIGHT - 1, this.width, 1);
    for (const {x, label} of ticks) {
      this.fill(this.colour('line'), 1, x, 6, 1, AXIS_HEIGHT - 6);
      if (this.pen.measureText(label).width < this.width - x - 4)
        this.text(label, this.colour('muted'), x + 4, 16, Infinity);
    }
    if (end - scroll > this.height + 2) this.hintAtMore();
    if (this.view.marked) this.mark(this.view.marked);
  }
}
