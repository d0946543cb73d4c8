import { indentAt, type Range, type Splice } from './splices';
import type { Fields, Written } from './written';

// This needs no compiler, so the page can put each keystroke of a form into the text.

/** Gives a node other fields. What is not changed stays exactly as it was typed. */
export function rewrite(text: string, { start, fields: old, places }: Written, wanted: Fields): Splice[] {
  const { name = '', model, options, prompt, capture, conditions = [] } = { ...old, ...wanted };
  const splices: Splice[] = [];
  const put = (place: Range | undefined, typed: string): void =>
    void (place && splices.push({ ...place, text: typed }));
  if (name !== old.name) put(places.name, name);
  if (model !== old.model || options !== old.options) {
    const list = [model?.trim() && `model=${asValue(model.trim())}`, options].filter(Boolean).join(', ');
    // A block has parentheses even with no options.
    put(places.options, list || !places.name ? `(${list})` : '');
  }
  if (prompt !== old.prompt && places.prompt) {
    const typed = text.slice(places.prompt.start, places.prompt.end).replace(/^\s*:\s*/, '');
    put(places.prompt, prompt ? `:${quoted(prompt, typed, indentAt(text, start))}` : '');
  }
  if (capture !== old.capture) put(places.capture, capture ? `:${capture}` : '');
  for (const [index, condition] of conditions.entries()) put(places.conditions?.[index], condition);
  return splices;
}

function asValue(text: string): string {
  return /^[\w.:/@$-]+$/.test(text) ? text : quoted(text, '', '');
}

/** In the quotes and with the margin that the prompt was `typed` with. */
function quoted(prompt: string, typed: string, indent: string): string {
  const margins = [...typed.matchAll(/\n([ \t]*)(?=\S)/g)].map(([, margin = '']) => margin).sort();
  const margin = margins[0] ?? `${indent}  `;
  const text = prompt.replace(/\r\n?/g, '\n').replace(/\n(?!\n)/g, `\n${margin}`);
  if (typed.startsWith('"""') && !/"""|"$/.test(text)) return `"""${text}"""`;
  const escape = (found: string): string => (found.endsWith('{') ? found : `\\${found}`);
  return `"${text.replace(/(?<!\\)\\+\{|\\(?=["\\]|$)|"/g, escape)}"`;
}
