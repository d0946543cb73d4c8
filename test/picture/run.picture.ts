// `npm run picture` draws docs/run.svg from a real run on a real terminal. Only the model is a stand-in.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { IBufferCell, IBufferLine, Terminal } from '@xterm/headless';
import { onTerminal } from '../support/terminal';
import { REPOSITORY, useWorld } from '../support/world';

const FILES = {
  'fix.flow': `Explore:"Find why the login test fails":cause ->
general-purpose:"Fix this: {cause}" ->
[ code-reviewer:"Review the change" || Bash:"node login.test.js" ] ->
@review:"Commit it?" ->
Bash:"git commit -am 'Fix the login test'"`,
  'session.js': 'exports.expiry = (now, seconds) => now + seconds;',
  'login.test.js': "require('assert').equal(require('./session').expiry(0, 60), 60_000);",
};

const FIX = [
  { name: 'read', input: { file_path: 'session.js' } },
  {
    name: 'write',
    input: { file_path: 'session.js', content: 'exports.expiry = (now, seconds) => now + seconds * 1000;' },
  },
];

const CELL = { width: 8.4, height: 20 };
const MARGIN = 18;
/** The first eight terminal colours. The picture has its own background, so it suits light and dark pages. */
const PALETTE = ['#6e7681', '#ff7b72', '#56d364', '#e3b341', '#79c0ff', '#d2a8ff', '#56d4dd', '#e6edf3'];

const world = useWorld();

test('docs/run.svg', async () => {
  world.model.script = async ({ prompt, turn }) => {
    await sleep(2000);
    const usage = { input_tokens: 6000 + prompt.length * 90, output_tokens: 900 };
    if (prompt.includes('Find why')) return { usage, text: 'The expiry adds seconds to milliseconds.' };
    if (!prompt.includes('Fix this')) return { usage, text: 'The change is small and correct.' };
    return turn <= FIX.length ? { usage, tools: [FIX[turn - 1]!] } : { usage, text: 'Fixed.' };
  };
  const folder = world.folder(FILES);
  await folder.tenuto('up');
  const terminal = onTerminal(folder, 'run', 'fix.flow');
  await terminal.when('Approve');
  await sleep(500);
  writeFileSync(join(REPOSITORY, 'docs', 'run.svg'), svgOf('$ tenuto run fix.flow', terminal.emulator));
  terminal.close();
  await terminal.exited;
});

function svgOf(prompt: string, { buffer, cols }: Terminal): string {
  const lines = Array.from({ length: buffer.active.length }, (_, row) => buffer.active.getLine(row)!);
  const used = lines.slice(0, lines.findLastIndex((line) => line.translateToString(true) !== '') + 1);
  const rows = [`<tspan x="${MARGIN}">${prompt}</tspan>`, ...used.map(spansOf)];
  const size = `width="${cols * CELL.width + 2 * MARGIN}" height="${rows.length * CELL.height + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace" font-size="14" fill="${PALETTE[7]}">`,
    `<rect ${size} rx="8" fill="#161b22" stroke="#30363d"/>`,
    ...rows.map((spans, row) => `<text y="${MARGIN + 14 + row * CELL.height}">${spans}</text>`),
    '</svg>\n',
  ].join('\n');
}

/** Each stretch of text is put at its column, so that the layout holds in any font. */
function spansOf(line: IBufferLine): string {
  const words = line.translateToString(true).matchAll(/[!-~]+( [!-~]+)*|\S/g);
  const spans = [...words].map(({ 0: text, index }) => {
    const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return `<tspan x="${(MARGIN + index * CELL.width).toFixed(1)}"${styleOf(line.getCell(index)!)}>${escaped}</tspan>`;
  });
  return spans.join('');
}

function styleOf(cell: IBufferCell): string {
  const fill = cell.isFgPalette() ? PALETTE[cell.getFgColor() % 8] : cell.isDim() && '#9198a1';
  return (fill ? ` fill="${fill}"` : '') + (cell.isBold() ? ' font-weight="bold"' : '');
}
