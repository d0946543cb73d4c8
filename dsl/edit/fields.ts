import { textOf } from '../source/source';
import type { Text } from '../syntax/text';
import type { StepToken } from '../syntax/tokens';
import type { TestItem } from '../syntax/tree';
import type { Site } from './sites';
import { leadOf, type Splice } from './splices';

/** What a form can change about a node. It has only those that apply to it, and an empty one is not written. */
export interface Fields {
  name?: string;
  /** As they stand between the parentheses. */
  options?: string;
  prompt?: string;
  capture?: string;
  conditions?: string[];
}

export function fieldsOf({ item }: Site): Fields {
  if (!('kind' in item) || item.kind === 'parallel' || item.kind === 'broken') return {};
  const conditions = testsOf(item).map(({ token }) => textOf(token.inside));
  if (item.kind === 'choice') return { conditions };
  const capture = item.capture?.text ?? '';
  if (item.kind === 'group') return { options: item.header && optionsOf(item.header), capture, conditions };
  const { name, token } = item;
  return { name, options: optionsOf(token), prompt: token.prompt ? unquoted(token.prompt) : '', capture };
}

/** What is not changed stays exactly as it was typed. */
export function change(site: Site, wanted: Fields): Splice[] {
  const { item, source } = site;
  if (!('kind' in item)) return [];
  const old = fieldsOf(site);
  const { name = '', options, prompt, capture, conditions = [] } = { ...old, ...wanted };
  const splices = testsOf(item).map(({ token: { inside } }, index) => ({
    ...inside,
    text: conditions[index] ?? textOf(inside),
  }));
  const captured = capture ? `:${capture}` : '';
  if (item.kind === 'group') {
    const { header, close } = item;
    if (header && options !== old.options)
      splices.push({ ...header.span, text: `${header.segments[0].text}(${options})` });
    if (close && capture !== old.capture) splices.push({ ...close.span, text: `]${captured}` });
  } else if ('token' in item) {
    const { token } = item;
    const optionsEnd = token.options?.span.end ?? item.span.end;
    const typedOptions = source.text.slice(item.span.end, optionsEnd);
    const typedPrompt = source.text.slice(optionsEnd, token.prompt?.span.end ?? optionsEnd);
    const parts = [
      name,
      options === old.options ? typedOptions : options && `(${options})`,
      prompt === old.prompt ? typedPrompt : prompt && `:${quoted(prompt, site, token.prompt)}`,
      captured,
    ];
    splices.push({ ...token.span, text: parts.join('') });
  }
  return splices;
}

/** Those of a choice, or of a `route`. */
function testsOf(item: Site['item']): TestItem[] {
  if (!('kind' in item)) return item.tests;
  if (item.kind === 'choice') return item.arms.flatMap(testsOf);
  const [only] = item.kind === 'group' && item.header && item.items.length === 1 ? item.items : [];
  return only?.kind === 'choice' ? testsOf(only) : [];
}

function optionsOf({ options }: StepToken): string {
  return options ? textOf(options.span).slice(1, -1) : '';
}

/** Backslashes before a brace stay as they are, because they decide whether it starts a placeholder. */
function unquoted({ span }: Text): string {
  const typed = textOf(span);
  const text = typed.startsWith('"""')
    ? typed.slice(3, -3)
    : typed.slice(1, -1).replace(/(?<!\\)(\\+\{)|\\(["\\])/g, '$1$2');
  const margins = [...text.matchAll(/\n([ \t]*)(?=\S)/g)].map(([, margin = '']) => margin.length);
  const margin = margins.reduce((least, width) => Math.min(least, width), margins[0] ?? 0);
  return text.replace(/\n[ \t]*/g, (lead) => `\n${lead.slice(1 + margin)}`);
}

function quoted(prompt: string, site: Site, old: Text | undefined): string {
  const typed = old ? textOf(old.span) : '';
  const margins = [...typed.matchAll(/\n([ \t]*)(?=\S)/g)].map(([, margin = '']) => margin).sort();
  const margin = margins[0] ?? `${/^\s*/.exec(leadOf(site))?.[0]}  `;
  const text = prompt.replace(/\r\n?/g, '\n').replace(/\n(?!\n)/g, `\n${margin}`);
  if (typed.startsWith('"""') && !text.includes('"""')) return `"""${text}"""`;
  const escape = (found: string): string => (found.endsWith('{') ? found : `\\${found}`);
  return `"${text.replace(/(?<!\\)\\+\{|\\(?=["\\]|$)|"/g, escape)}"`;
}
