import type { Box, Chart, Edge } from './chart';
import { printableLine } from './printable';
import { fit } from './terminal';

const WIDTH = 40;

type Outline = [open: string, close: string];

const ROUNDED: Outline = ['([', '])'];
const DIAMOND: Outline = ['{', '}'];
const HEXAGON: Outline = ['{{', '}}'];
const FRAMED: Outline = ['[[', ']]'];

const OUTLINES: Partial<Record<Box['kind'], Outline>> = {
  start: ROUNDED,
  end: ROUNDED,
  stop: ROUNDED,
  fail: ROUNDED,
  label: ROUNDED,
  join: ROUNDED,
  choice: DIAMOND,
  route: DIAMOND,
  checkpoint: HEXAGON,
  ask: HEXAGON,
  parallel: FRAMED,
  race: FRAMED,
  best: FRAMED,
  each: FRAMED,
  worktree: FRAMED,
  defer: FRAMED,
  call: FRAMED,
};

export function mermaidOf({ nodes, edges }: Chart): string {
  return ['flowchart TD', ...nodes.map(boxLine), ...edges.map(edgeLine)].join('\n');
}

function boxLine({ id, kind, name, detail, capture }: Box): string {
  const [open, close] = OUTLINES[kind] ?? ['[', ']'];
  const lines = [name, detail, capture && `→ ${capture}`].flatMap((line) => (line ? escaped(line) : []));
  return `  n${id}${open}"${lines.join('<br>')}"${close}`;
}

function edgeLine({ from, to, label, loop }: Edge): string {
  return `  n${from} ${loop ? '-.->' : '-->'}${label ? `|"${escaped(label)}"|` : ''} n${to}`;
}

/** Mermaid reads HTML, Markdown and its own directives even between quotes. */
function escaped(text: string): string {
  return fit(printableLine(text), WIDTH).replace(
    /["#%&<>`|\\*]/g,
    (character) => `#${character.charCodeAt(0)};`,
  );
}
