// lint-css.js FILE: fails on bad syntax, unknown properties and values, and undefined variables.
/* eslint-env node */
const css = require('css-tree');

const file = process.argv[2];
const text = require('fs').readFileSync(file, 'utf8');

function complain(line, message) {
  console.error(`${file}:${line}: ${message.split('\n')[0]}`);
  process.exitCode = 1;
}

const tree = css.parse(text, {
  positions: true,
  onParseError: error => complain(error.line, error.message),
});
const declarations = css.findAll(tree, node => node.type === 'Declaration');
const variables = new Map(declarations.filter(node => node.property.startsWith('--'))
  .map(node => [node.property, css.generate(node.value)]));

for (const {property, value, loc} of declarations.filter(node => !variables.has(node.property))) {
  const filled = css.generate(value).replace(/var\((--[\w-]+)\)/g, (use, name) => {
    if (!variables.has(name)) complain(loc.start.line, `${name} is not defined`);
    return ` ${variables.get(name)} `;
  });
  const {error} = css.lexer.matchProperty(property, filled);
  if (error) complain(loc.start.line, `${property}: ${error.message}`);
}
