import { type ShellReader, Unreadable } from './reader';
import { emptyWord, HOLE, type Word } from './word';

/** How a value is written in each kind of quoting, so that it is literal text and part of one word. */
const QUOTINGS = {
  bare: (expansion: string) => `"${expansion}"`,
  double: (expansion: string) => expansion,
  single: (expansion: string) => `'"${expansion}"'`,
  ansi: (expansion: string) => `'"${expansion}"$'`,
};

type Expanding = 'bare' | 'double';

const ENDS_WORD = /[ \t\n;&|<>()]|$/y;
const GROUP_IN_WORD = /[<>]\(/y;
const VARIABLE = /\$(?:[A-Za-z_]\w*|[\d@*#?$!-])/y;
const PLAIN_EXPANSION = /^([A-Za-z_]\w*|\d+|[@*])(?:\[[@*]\])?(?:$|:?[-+=?]|[#%/^,])/;

export function readWord(reader: ShellReader): Word {
  const word = emptyWord();
  for (;;) {
    if (reader.take(GROUP_IN_WORD)) {
      append(word, reader.readSubstitution());
      word.isProcess = true;
    } else if (reader.next === '(' && /[?*+@!]/.test(reader.text.charAt(reader.offset - 1)) && word.text) {
      reader.offset++;
      append(word, readUntil(reader, ')', 'bare').values);
    } else if (reader.sees(ENDS_WORD)) return word;
    else readPart(reader, word, 'bare');
  }
}

/** Reads up to a closer and past it, minding quotes, expansions and nested pairs. */
export function readUntil(reader: ShellReader, closer: ')' | ']' | '}', quoting: Expanding): Word {
  // Bash does not count the braces inside `${…}`.
  const opener = { ')': '(', ']': '[', '}': undefined }[closer];
  const word = emptyWord();
  return reader.nested(() => {
    for (let depth = 1; ; readPart(reader, word, quoting)) {
      if (reader.next === opener) depth++;
      if (reader.next === closer && --depth === 0) break;
      // Inside "${…}", whether a single quote is one depends on the operator and on the mode of bash.
      if (quoting === 'double' && reader.peek(/'[^']*["}\0][^']*'/y)) throw new Unreadable();
      while (quoting === 'double' && reader.take('"')) readDoubleQuoted(reader, word);
      if (quoting === 'double' && reader.next === closer) break;
    }
    reader.offset++;
    return word;
  });
}

/** The body of a heredoc, where expansions work but quotes are ordinary characters. */
export function readExpandingText(reader: ShellReader): Word {
  const word = emptyWord();
  while (reader.next) readPart(reader, word, 'double');
  return word;
}

/** After `((`. */
export function readArithmetic(reader: ShellReader): void {
  const { text, values } = readUntil(reader, ')', 'bare');
  // Otherwise it is a subshell in a subshell, which bash finds out only by trying.
  if (!reader.take(')')) throw new Unreadable();
  reader.findings.refuseInArithmetic(text, values);
}

function readPart(reader: ShellReader, word: Word, quoting: Expanding): void {
  const { next } = reader;
  if (next === '') throw new Unreadable();
  if (next === HOLE) append(word, [reader.takeValue(QUOTINGS[quoting])]);
  else if (next === '\\') readEscape(reader, word, quoting);
  else if (next === '`') readBackticks(reader);
  else if (next === '$') readDollar(reader, word, quoting);
  else if (quoting === 'bare' && reader.take("'")) readSingleQuoted(reader, word, 'single');
  else if (quoting === 'bare' && reader.take('"')) readDoubleQuoted(reader, word);
  else word.text += reader.take(next);
}

/** A backslash before a value does what it would before a letter: bare it goes, and in quotes it stays. */
function readEscape(reader: ShellReader, word: Word, quoting: Expanding | 'ansi'): void {
  word.isQuoted ||= !reader.peek('\\\n');
  if (reader.peek(`\\${HOLE}`)) {
    const kept = quoting === 'bare' ? '' : '\\\\';
    append(word, [reader.takeValue((expansion) => kept + QUOTINGS[quoting](expansion), 1)]);
  } else if (!reader.take('\\\n')) word.text += reader.take(/\\[^]?/y)?.slice(-1);
}

function readSingleQuoted(reader: ShellReader, word: Word, quoting: 'single' | 'ansi'): void {
  word.isQuoted = true;
  while (!reader.take("'")) {
    if (reader.next === '') throw new Unreadable();
    if (reader.next === HOLE) append(word, [reader.takeValue(QUOTINGS[quoting])]);
    else if (quoting === 'ansi' && reader.next === '\\') readEscape(reader, word, quoting);
    else word.text += reader.take(reader.next);
  }
}

function readDoubleQuoted(reader: ShellReader, word: Word): void {
  word.isQuoted = true;
  while (!reader.take('"')) readPart(reader, word, 'double');
}

function readDollar(reader: ShellReader, word: Word, quoting: Expanding): void {
  const { findings } = reader;
  // Bash joins continued lines before it looks at what follows the dollar.
  if (reader.peek('$\\\n')) throw new Unreadable();
  if (reader.peek(/\$\\?\0/y)) {
    const lead = reader.peek('$\\') ? 2 : 1;
    const kept = lead === 2 && quoting === 'double' ? '\\$\\\\' : '\\$';
    append(word, [reader.takeValue((expansion) => kept + QUOTINGS[quoting](expansion), lead)]);
  } else if (reader.take('$((')) readArithmetic(reader);
  else if (reader.take('$(')) append(word, reader.readSubstitution());
  else if (reader.take('${')) readBraces(reader, word, quoting);
  else if (reader.take('$[')) {
    const { text, values } = readUntil(reader, ']', 'bare');
    findings.refuseInArithmetic(text, values);
  } else if (quoting === 'bare' && reader.take("$'")) readSingleQuoted(reader, word, 'ansi');
  else {
    const variable = reader.take(VARIABLE);
    const carried = variable ? findings.carriedBy(variable.slice(1)) : [];
    if (carried.length > 0) append(word, carried);
    else word.text += variable ?? reader.take('$');
  }
}

function readBraces(reader: ShellReader, word: Word, quoting: Expanding): void {
  const { findings } = reader;
  const start = reader.offset;
  const { text, values } = readUntil(reader, '}', quoting);
  if (reader.text.slice(start, reader.offset).includes(HOLE)) findings.refuse(values, 'inside `${…}`');
  const plain = PLAIN_EXPANSION.exec(text)?.[1];
  if (plain) return append(word, [...findings.carriedBy(plain), ...values]);

  // A subscript or an offset is arithmetic, `!` takes the value as a name, and `@P` expands it.
  const [, sign, name = '', rest = ''] = /^([#!]?)(\w*|[@*])(.*)$/s.exec(text) ?? [];
  const isRun = (sign === '!' && !/^\[[@*]\]/.test(rest)) || rest.endsWith('@P');
  findings.refuseInArithmetic(
    rest,
    isRun ? [...values, ...findings.carriedBy(name)] : values,
    'inside `${…}`',
  );
  if (sign !== '#') append(word, findings.carriedBy(name));
}

function readBackticks(reader: ShellReader): void {
  let end = reader.offset + 1;
  for (; reader.text[end] !== '`'; end += reader.text[end] === '\\' ? 2 : 1) {
    if (end >= reader.text.length) throw new Unreadable();
  }
  reader.findings.refuse(reader.skipTo(end + 1), 'inside backticks (`$(…)` is safe)');
}

function append(word: Word, values: number[]): void {
  word.text += values.length > 0 ? HOLE : '$';
  for (const value of values) word.values.push(value);
}
