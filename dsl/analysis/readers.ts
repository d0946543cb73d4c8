import type { Argument, Template } from '../compiled-flow';
import { listOf } from '../diagnostics/wording';
import { parseDollars } from '../dollars';
import { parseDuration } from '../duration';
import { isEnvName } from '../env-names';
import { textOf } from '../source/source';
import { isName } from '../syntax/names';
import { type Reader, readValue, REPORTED } from './options';
import { argumentOf, dataTemplate, fixedText } from './templates';

/** A value that the compiled flow holds as it is, so that it cannot come from a variable or a parameter. */
export function fixed<T>(expected: string, parse: (text: string) => T | undefined): Reader<T> {
  return {
    expected,
    read(data, site, name) {
      if (data.kind !== 'word' && data.kind !== 'text') return undefined;
      const text = fixedText(dataTemplate(data, site));
      if (text !== undefined) return parse(text);
      site.flow.reporter.report(data.span, 'option-not-fixed', { name });
      return REPORTED;
    },
  };
}

export function oneOf<const Word extends string>(...words: Word[]): Reader<Word> {
  return {
    ...fixed(listOf(words, 'or'), (text) => words.find((word) => word === text.toLowerCase())),
    words,
  };
}

export function wholeNumber(least: number): Reader<number> {
  const parse = (text: string): number | undefined =>
    /^\d{1,9}$/.test(text) && Number(text) >= least ? Number(text) : undefined;
  return fixed(`a whole number, ${least} or more`, parse);
}

/** Also takes a variable or a parameter with no quotes around it, which is read when the step runs. */
export function orVariable<T>({ expected, read }: Reader<T>): Reader<T | Argument> {
  return {
    expected,
    read(data, site, name) {
      const isVariable = data.kind === 'text' && data.bare && !textOf(data.span).startsWith('$');
      return isVariable ? argumentOf(data, site) : read(data, site, name);
    },
  };
}

/** One item may stand without brackets. */
export function listOfEach<T>(item: Reader<T>): Reader<T[]> {
  return {
    expected: item.expected,
    read(data, site, name) {
      const items = data.kind === 'list' ? data.items : [data];
      return items.flatMap((each) => {
        const value = readValue(each, site, name, item);
        return value === undefined ? [] : [value];
      });
    },
  };
}

export const duration = fixed(
  'a time such as `30s`, `20m` or `1h30m`',
  (text) => parseDuration(text) || undefined,
);

export const dollars = fixed('an amount of dollars, such as `2.50`', parseDollars);

export const model = fixed('the name of a model, such as `opus`', (text) => text.trim() || undefined);

export const variableName = fixed('a name', (text) => (isName(text) ? text : undefined));

export const yesOrNo: Reader<boolean> = {
  ...fixed('`true` or `false`', (text) => (/^(true|false)$/i.test(text) ? /true/i.test(text) : undefined)),
  words: ['true', 'false'],
};

export const environmentNames = listOfEach(
  fixed('the name of an environment variable', (text) => (isEnvName(text) ? text : undefined)),
);

const toolName = fixed('names of tools, such as `[Read, Grep]`', (text) => text.trim() || undefined);

/** Also as one text with commas, the way agent files write them. */
export const toolNames: Reader<string[]> = {
  expected: toolName.expected,
  read(data, site, name) {
    const names = readValue(data, site, name, listOfEach(toolName)) ?? [];
    return data.kind === 'list' ? names : names.flatMap(splitToolNames);
  },
};

/** At the commas that are not inside the parentheses of a rule such as `Bash(git add, git commit)`. */
function splitToolNames(text: string): string[] {
  return (text.match(/(?:\([^()]*\)|[^,])+/g) ?? []).map((name) => name.trim()).filter(Boolean);
}

export const template: Reader<Template> = {
  expected: 'text',
  read: (data, site) => (data.kind === 'word' || data.kind === 'text' ? dataTemplate(data, site) : undefined),
};

export const anything: Reader<Argument> = { expected: 'a value', read: argumentOf };

/** The value that a block works on. A bare word there would be a variable that has lost its braces. */
export const subject: Reader<Argument> = {
  expected: 'a variable in braces, as in `{files}`, a list or a text',
  read: (data, site) => (data.kind === 'word' ? undefined : argumentOf(data, site)),
};
