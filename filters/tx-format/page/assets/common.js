// What the page's scripts share. A name from a trace only ever becomes a text node.
/* exported make, button, searchBox, legendOf, tooltip, readData */
/* exported formatTime, formatValue, plural, clamp */
'use strict';

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function button(text, label, onclick) {
  const element = make('button', {type: 'button', title: label, onclick}, text);
  if (text.length === 1) element.setAttribute('aria-label', label);
  return element;
}

// Calls `changed` as the text changes, and `entered` with 1 for Enter or -1 for Shift and Enter.
function searchBox(label, changed, entered) {
  const box = make('input', {type: 'search', placeholder: label, spellcheck: false});
  box.setAttribute('aria-label', label);
  box.addEventListener('input', changed);
  box.addEventListener('keydown', event => {
    if (event.key === 'Enter') entered(event.shiftKey ? -1 : 1);
  });
  return box;
}

// With a `step`, it has the digits that tell two times so far apart from each other.
function formatTime(ns, step) {
  const units = ['ns', 'us', 'ms', 's'];
  let unit = 0;
  while (unit < 3 && Math.abs(ns) >= 1000 ** (unit + 1)) unit++;
  const scale = 1000 ** unit;
  const digits = step ? Math.ceil(Math.log10(scale / step) - 1e-9) : 2;
  return `${(ns / scale).toFixed(clamp(digits, 0, 3 * unit))} ${units[unit]}`;
}

function formatValue(value) {
  const prefixes = ['', ' k', ' M', ' G', ' T', ' P', ' E'];
  const power = clamp(Math.floor(Math.log10(Math.abs(value)) / 3), 0, prefixes.length - 1);
  return `${Number((value / 1000 ** power).toPrecision(4))}${prefixes[power]}`;
}

function plural(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(most, value));
}

// The data that tx-format wrote beside a picture. Each name gets its hue.
function readData(template) {
  const data = JSON.parse(template.content.textContent);
  data.names = data.names.map(([text, hue]) => ({text, hue: data.hues[hue]}));
  return data;
}

const tooltip = {
  element: document.body.appendChild(make('div', {className: 'tooltip', hidden: true})),

  show(event, names, figures) {
    const element = this.element;
    element.replaceChildren(...names.map(name => make('div', {}, name)),
      make('strong', {}, figures));
    element.hidden = false;
    const below = event.clientY + 18, room = document.documentElement.clientWidth - 8;
    const fits = below + element.offsetHeight < innerHeight;
    element.style.left = `${clamp(event.clientX + 12, 0, room - element.offsetWidth)}px`;
    const above = Math.max(0, event.clientY - 10 - element.offsetHeight);
    element.style.top = `${fits ? below : above}px`;
  },

  hide() {
    this.element.hidden = true;
  },
};

function legendOf(hues) {
  return make('div', {className: 'legend'}, ...hues.map(({name, colour}) =>
    make('span', {}, make('i', {style: `background:var(--hue-${name},${colour})`}), name)));
}
