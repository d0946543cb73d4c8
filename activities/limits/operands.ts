/** Programs that show the files which they are given, and those that change them. */
const READERS =
  /^(cat|head|tail|less|more|nl|od|xxd|strings|base64|cut|sort|uniq|wc|diff|jq|awk|sed|[ef]?grep|rg|cp|mv)$/;
const WRITERS = /^(rm|rmdir|mv|tee|touch|truncate|mkdir|chmod)$/;

/** Which of a program's options take a value. Each is a list of letters and long names. */
interface Options {
  /** The value is no file that it reads. */
  texts?: string;
  files?: string;
  /** Its first operand is a pattern or a script, unless one of these is given. */
  inPlaceOfScript?: string;
}

const SEARCH = 'e regexp m max-count A B C after-context before-context context';
const GREP: Options = {
  texts: `${SEARCH} include exclude exclude-dir`,
  files: 'f file',
  inPlaceOfScript: 'e regexp f file',
};
const OPTIONS: Record<string, Options> = {
  grep: GREP,
  egrep: GREP,
  fgrep: GREP,
  rg: {
    texts: `${SEARCH} g glob iglob t type T type-not r replace M max-columns d max-depth`,
    files: 'f file',
    inPlaceOfScript: 'e regexp f file files',
  },
  sed: { texts: 'e expression', files: 'f file', inPlaceOfScript: 'e expression f file' },
  awk: { texts: 'F v', files: 'f', inPlaceOfScript: 'f' },
  jq: { inPlaceOfScript: 'f from-file' },
  diff: { texts: 'x exclude I' },
  cut: { texts: 'd delimiter' },
  sort: { texts: 't field-separator o output' },
};

/** The words of a command that name files which it shows or copies. */
export function readBy([program = '', ...args]: string[]): string[] {
  if (!READERS.test(program)) return [];
  const { operands, files, given } = split(args, OPTIONS[program]);
  const endsInTarget =
    /^(cp|mv)$/.test(program) && !given.some((name) => /^(t|target-directory)$/.test(name));
  return [...files, ...(endsInTarget ? operands.slice(0, -1) : operands)];
}

export function writtenBy([program = '', ...args]: string[]): string[] {
  if (program === 'cp' || program === 'ln') return args.slice(-1);
  const { operands, given } = split(args, OPTIONS[program]);
  const isInPlace = program === 'sed' && given.some((name) => /^(i|in-place)$/.test(name));
  return WRITERS.test(program) || isInPlace ? operands : [];
}

export function sourcedBy([program, file]: string[]): string[] {
  return (program === 'source' || program === '.') && file ? [file] : [];
}

function split(
  args: string[],
  { texts, files: fileOptions, inPlaceOfScript }: Options = {},
): Record<'operands' | 'files' | 'given', string[]> {
  const isAmong = (list: string | undefined, name: string): boolean =>
    list?.split(' ').includes(name) ?? false;
  const takesValue = (name: string): boolean => isAmong(texts, name) || isAmong(fileOptions, name);
  const [operands, files, given]: [string[], string[], string[]] = [[], [], []];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === '--') operands.push(...rest.splice(0));
    else if (!/^-./.test(word)) operands.push(word);
    else {
      const [names, attached] = optionsIn(word, takesValue);
      given.push(...names);
      const last = names.at(-1) ?? '';
      const value = takesValue(last) ? (attached ?? rest.shift()) : undefined;
      if (value && isAmong(fileOptions, last)) files.push(value);
    }
  }
  const hasScript = inPlaceOfScript !== undefined && !given.some((name) => isAmong(inPlaceOfScript, name));
  return { operands: operands.slice(hasScript ? 1 : 0), files, given };
}

/** The names in a word such as `-rn`, `-A3` or `--file=a`, and the value that it gives the last. */
function optionsIn(word: string, takesValue: (name: string) => boolean): [string[], string | undefined] {
  const [, long, value] = /^--([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (long !== undefined) return [[long], value];
  const letters = word.slice(1).split('');
  const end = letters.findIndex(takesValue) + 1 || letters.length;
  return [letters.slice(0, end), word.slice(1 + end) || undefined];
}
