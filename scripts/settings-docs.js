// Writes the tables of docs/settings.md from the schema. With --check, it only says whether they are up to date.
const { readFileSync, writeFileSync } = require('node:fs');
const { join } = require('node:path');
const prettier = require('prettier');
const tables = require('../dist/project/settings/schema');

const PAGE = join(__dirname, '../docs/settings.md');
const GENERATED = /(<!-- generated from (\w+) -->)[^]*?(<!-- end -->)/g;

const code = (text) => (text === undefined ? '' : `\`${text}\``);

/** An empty list or map is not worth showing, and a URL would make the column too wide. */
function defaultCell(value) {
  if (typeof value === 'object') return '';
  return /^https?:/.test(value) ? `[This URL](${value})` : code(value);
}

function markdownOf(table) {
  const columns = [
    ['Key', (key, { inFile }) => (inFile ? code(key) : '')],
    ['Variable', (_, { variable }) => code(variable)],
    ['Default', (_, setting) => defaultCell(setting.default)],
    ['What it sets', (_, { description }) => description],
  ]
    .map(([title, cell]) => [title, '-', ...Object.entries(table).map((entry) => cell(...entry))])
    .filter((column) => column.slice(2).some(Boolean));
  return columns[0].map((_, row) => `| ${columns.map((column) => column[row]).join(' | ')} |`).join('\n');
}

async function main() {
  const page = readFileSync(PAGE, 'utf8');
  const filled = page.replace(
    GENERATED,
    (_, start, name, end) => `${start}\n\n${markdownOf(tables[name])}\n\n${end}`,
  );
  const renewed = await prettier.format(filled, { ...(await prettier.resolveConfig(PAGE)), filepath: PAGE });
  if (!process.argv.includes('--check')) writeFileSync(PAGE, renewed);
  else if (renewed !== page) {
    console.error('docs/settings.md is out of date. Renew it with: npm run docs:settings');
    process.exitCode = 1;
  }
}

void main();
