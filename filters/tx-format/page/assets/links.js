// Leads from findings, cards and tables to their places in the timelines.
/* global make, button, formatTime, cellValue */
/* exported linkToTimelines */

const NAME_COLUMNS = ['name', 'op', 'api', 'range', 'within'];
// A sentence has at least this much of a long name.
const QUOTED_LENGTH = 76;

function link(text, label, timeline, go) {
  const element = button(text, label, () => {
    go();
    timeline.element.scrollIntoView({block: 'nearest'});
    timeline.canvas.focus({preventScroll: true});
  });
  element.className = 'link';
  return element;
}

function placeLink(text, timeline, ts, dur) {
  return link(text, 'Show this in the timeline', timeline, () => timeline.goTo(ts, dur));
}

// A name may have been cut short, or have lost the numbers that change from run to run.
function nameTest(name, known) {
  if (known.has(name)) return text => text === name;
  const [head, tail] = name.split('\u2026');
  if (tail !== undefined) return text => text.startsWith(head);
  return text => text.startsWith(name) && /^[_.#\d]+$/.test(text.slice(name.length));
}

// A link to the slices that have the first of these names which any has, or null.
function nameLink(text, names, timelines) {
  for (const name of names) {
    const tests = new Map(timelines.map(timeline => [timeline, nameTest(name, timeline.known)]));
    const having = timelines.filter(
      timeline => timeline.known.has(name) || [...timeline.known].some(tests.get(timeline)));
    if (!having.length) continue;
    const element = link(text, '', having[having.length - 1], () => having.forEach(
      timeline => timeline.goToName(name.split('\u2026')[0], tests.get(timeline))));
    element.removeAttribute('title');
    return Object.assign(element, {sought: name});
  }
  return null;
}

function linkTable(table, timelines) {
  const headings = [...table.tHead.rows[0].cells].map(cell => cell.textContent);
  const whole = cell => cell && /^-?\d+$/.test(cell.dataset.v) ? cell.dataset.v : null;
  const [timeline] = timelines;
  for (const {cells} of table.tBodies[0].rows) {
    for (const cell of cells) {
      const text = NAME_COLUMNS.includes(headings[cell.cellIndex]) && cell.textContent;
      const found = text && nameLink(text, [cellValue(cell), text], timelines);
      if (found) cell.replaceChildren(found);
    }
    const moment = cells[headings.indexOf('ts')], ts = whole(moment);
    if (!ts) continue;
    // The timeline counts from its own start.
    const text = formatTime(Number(BigInt(ts) - BigInt(timeline.data.start)), 1000);
    moment.title = `ts ${ts}`;
    const dur = whole(cells[headings.indexOf('dur')]) || 0;
    moment.replaceChildren(placeLink(text, timeline, ts, dur));
  }
}

// Where a sentence names a slice, or -1. A plain word may be chance, unless it is in quotes.
function mentionOf(name, sentence) {
  const start = name.slice(0, QUOTED_LENGTH), at = sentence.indexOf(start);
  if (at < 1) return -1;
  const before = sentence[at - 1], after = sentence.slice(at + start.length);
  const isWhole = /[ ']/.test(before) && (start !== name || /^(['.,;:]*( |$))/.test(after));
  return isWhole && (before === "'" || !/^([A-Z]?[a-z ]*|[\d. ]*)$/.test(name)) ? at : -1;
}

function linkSentence(node, names, timelines) {
  for (const name of names) {
    const at = mentionOf(name, node.data);
    if (at < 0) continue;
    const mention = node.splitText(at);
    let length = 0;
    while (length < name.length && name[length] === mention.data[length]) length++;
    const rest = mention.splitText(length);
    mention.replaceWith(nameLink(mention.data, [name], timelines));
    for (const part of [node, rest]) linkSentence(part, names, timelines);
    return;
  }
}

// A place may give the words by which a finding speaks of it.
function linkMention({ts, dur, mention}, timeline) {
  const node = [...document.querySelectorAll('.findings li')].flatMap(item => [...item.childNodes])
    .find(({data}) => data && data.includes(mention));
  if (!node) return;
  const words = node.splitText(node.data.indexOf(mention));
  words.splitText(mention.length);
  words.replaceWith(placeLink(words.data, timeline, ts, dur));
}

function linkToTimelines(timelines) {
  for (const timeline of timelines)
    timeline.known = new Set(timeline.data.names.map(name => name.text));
  for (const table of document.querySelectorAll('table')) linkTable(table, timelines);
  const inTables = [...document.querySelectorAll('td .link')].map(element => element.sought);
  const names = [...new Set([...timelines.flatMap(({known}) => [...known]), ...inTables])]
    .filter(Boolean).sort((a, b) => b.length - a.length);
  for (const sentence of document.querySelectorAll('.findings li, .cards article > div'))
    linkSentence(sentence.lastChild, names, timelines);
  for (const element of document.querySelectorAll('[data-ts]')) {
    const {ts, dur} = element.dataset;
    if (element.dataset.mention) linkMention(element.dataset, timelines[0]);
    if (element.matches('article'))
      element.append(make('footer', {}, placeLink('Show in the timeline', timelines[0], ts, dur)));
    else
      element.replaceChildren(placeLink(element.textContent, timelines[0], ts, dur));
  }
}
