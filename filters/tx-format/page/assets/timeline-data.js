// Reads what timeline-zoom.c wrote. A track has lanes, and a lane has blocks that do not overlap:
// each is a slice, several short ones merged, or samples of a counter. Times count from the start.
/* global readData, formatTime, formatValue, plural */
/* exported readTimeline, firstEndingAfter, describeBlock */

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const LEVELS = 1000000, SHADES = 31;
const FORM_MERGED = 1, FORM_UNENDED = 2, FORMS = 3;
const MAIN_TRACKS = 5;

function readBlocks(text, lane, names) {
  const blocks = [];
  let at = 0, end = 0;
  const next = () => {
    for (let number = 0, weight = 1; ; weight *= 32) {
      const digit = DIGITS.indexOf(text[at++]);
      number += digit % 32 * weight;
      if (digit < 32) return number;
    }
  };
  while (at < text.length) {
    const start = end + next();
    end = start + next();
    if (lane.track.plot) {
      const last = next() / LEVELS;
      blocks.push({lane, start, end, last, low: last - next() / LEVELS,
        high: last + next() / LEVELS});
      continue;
    }
    const code = next(), form = code % FORMS;
    blocks.push({lane, start, end, name: names[(code - form) / FORMS],
      unended: form === FORM_UNENDED, count: form === FORM_MERGED ? next() : 1,
      busy: form === FORM_MERGED ? next() / SHADES : 1});
  }
  return blocks;
}

// Of a group with many tracks, only those with most work, or else most time, show at first.
function markMinorTracks(group) {
  const worth = ({lanes, plot}) => {
    const first = plot ? [] : lanes.filter(lane => !lane.depth);
    const bands = first.map(({band}) => band);
    return {
      rank: bands.includes('compute') ? 2 : +bands.some(band => /step|range|op|api/.test(band)),
      time: first.flatMap(lane => lane.blocks).reduce((sum, {start, end}) => sum + end - start, 0),
    };
  };
  if (group.tracks.length <= MAIN_TRACKS + 1) return;
  group.tracks.map(track => ({track, ...worth(track)}))
    .sort((a, b) => b.rank - a.rank || b.time - a.time)
    .slice(MAIN_TRACKS).forEach(({track}) => track.isMinor = true);
  group.rest = {count: group.tracks.length - MAIN_TRACKS, open: false};
}

function readTimeline(template) {
  const data = readData(template);
  data.groups = [];
  for (const track of data.tracks) {
    if ('group' in track) data.groups.push({name: track.group, open: true, tracks: []});
    track.group = data.groups[data.groups.length - 1];
    track.group.tracks.push(track);
    track.lanes = track.lanes.map(([band, text], i, all) => {
      // A band is a hue, or after those the instants.
      const lane = {track, band: band < data.hues.length ? data.hues[band].name : 'instants',
        depth: i - all.findIndex(other => other[0] === band)};
      lane.blocks = readBlocks(text, lane, data.names);
      return lane;
    });
  }
  data.groups.forEach(markMinorTracks);
  data.lanes = data.tracks.filter(track => !track.plot).flatMap(track => track.lanes);
  return data;
}

// The index of the first block that ends at `time` or later.
function firstEndingAfter(blocks, time) {
  let low = 0, high = blocks.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (blocks[middle].end < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Its name, and its figures.
function describeBlock(block) {
  const {plot, name} = block.lane.track, length = block.end - block.start;
  const at = `at ${formatTime(block.start, Math.max(length, 1000) / 10)}`;
  if (plot) {
    const value = share => formatValue(plot.low * (1 - share) + plot.high * share);
    const range = block.high > block.low ? `${value(block.low)} to ` : '';
    return [name, `${range}${value(block.high)}, ${at}`];
  }
  if (block.count > 1)
    return [`${plural(block.count, 'slice')}, merged; the longest is ${block.name.text}`,
      `over ${formatTime(length)}, ${at}`];
  return [block.name.text, `${block.unended ? 'never ended' : formatTime(length)}, ${at}`];
}
