// Brings the page to life. All that it says can be read without this.
/* global make, makeSortable, tintChanges, Timeline, Flame, linkToTimelines */

function addContents() {
  const headings = [...document.querySelectorAll('h2')];
  if (headings.length < 3) return;
  const contents = make('nav', {}, ...headings.map(heading => {
    heading.id = heading.textContent.toLowerCase().replace(/\W+/g, '-');
    return make('a', {href: `#${heading.id}`}, heading.textContent);
  }));
  if (!document.querySelector('h1 + h2')) contents.prepend(make('a', {href: '#'}, 'Summary'));
  contents.setAttribute('aria-label', 'Sections');
  document.querySelector('h1').after(contents);
}

function start() {
  const all = selector => [...document.querySelectorAll(selector)];
  const timelines = all('template.timeline').map(template => new Timeline(template));
  for (const template of all('template.flame')) new Flame(template);
  all('th').forEach(makeSortable);
  all('th').forEach(tintChanges);
  if (timelines.length) linkToTimelines(timelines);
  addContents();
}

start();
