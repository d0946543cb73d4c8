import { checkCommand, checkInput, checkTest, printedBy } from './checks';
import { AS_NAME, IN_SUBSCRIPT, traced } from './findings';
import { readHeredocs } from './heredocs';
import { type ShellReader, Unreadable } from './reader';
import { valuesOf, type Word } from './word';
import { readArithmetic, readUntil, readWord } from './words';

const BLANKS = /(?:[ \t]+|\\\n){0,1000}/y;
const REDIRECTION = /(?:\d+|\{\w+\})?(?:<<<|<<-?|&>>?|[<>]&|>[>|]|<>|[<>](?!\())/y;
const SEPARATOR = /&&|\|\||[;&\n]/y;
const PIPE = /\|&?(?!\|)/y;
const END_OF_CASE_ITEM = /;;&?|;&/y;
const KEYWORD = /(?:if|then|elif|else|fi|while|until|do|done|time(?: -p)?|coproc|[!{}])(?=[ \t\n;&|<>()]|$)/y;
const SUBSCRIPT = /[A-Za-z_]\w*\[/y;

const keyword = (word: string): RegExp => new RegExp(String.raw`${word}(?=[ \t\n;&|<>()]|$)`, 'y');
const [CASE, IN, ESAC, FOR, FUNCTION] = [
  keyword('case'),
  keyword('in'),
  keyword('esac'),
  keyword('(?:for|select)'),
  keyword('function'),
];
const [OPEN_TEST, CLOSE_TEST] = [keyword(String.raw`\[\[`), keyword(String.raw`\]\]`)];

/** The simple commands of one pipeline. A heredoc's values are known only after all of them have been read. */
interface Pipeline {
  commands: Word[][];
  /** What the last of them may print of their heredocs. */
  printed: number[];
}

/** Reads commands up to a closer, and gives the values that they may print. Each pipeline may read `input`. */
export function readList(
  reader: ShellReader,
  closer: ')' | 'case item' | 'end',
  input: number[] = [],
): number[] {
  return reader.nested(() => {
    let printed: number[] = [];
    let piped = input;
    let latest: number[] = [];
    let pipeline: Pipeline = { commands: [], printed: [] };
    for (skipBlanks(reader); !takeCloser(reader, closer); skipBlanks(reader)) {
      if (reader.take(PIPE)) {
        piped = latest;
        latest = [];
        skipLines(reader);
      } else if (!reader.peek('&>') && takeSeparator(reader)) {
        printed = traced([...printed, ...latest, ...pipeline.printed]);
        [piped, latest, pipeline] = [input, [], { commands: [], printed: [] }];
      } else {
        // What a group has printed so far is what a pipe after it carries.
        const endsGroup = reader.sees(/\}|done|fi/y);
        if (reader.take(KEYWORD)) latest = endsGroup ? printed : latest;
        else latest = traced([...latest, ...readCommand(reader, piped, pipeline)]);
      }
    }
    return traced([...printed, ...latest]);
  });
}

function takeCloser(reader: ShellReader, closer: ')' | 'case item' | 'end'): boolean {
  if (closer === 'end') return reader.next === '';
  if (closer === ')') return reader.take(')') !== undefined;
  return (reader.take(END_OF_CASE_ITEM) ?? reader.peek(ESAC)) !== undefined;
}

function takeSeparator(reader: ShellReader): boolean {
  const separator = reader.take(SEPARATOR);
  if (separator === '\n') readHeredocs(reader);
  return separator !== undefined;
}

function readCommand(reader: ShellReader, piped: number[], pipeline: Pipeline): number[] {
  if (reader.take('((')) readArithmetic(reader);
  else if (reader.take('(')) return readList(reader, ')', piped);
  else if (reader.take(OPEN_TEST)) readTest(reader);
  else if (reader.take(CASE)) return readCase(reader);
  else if (reader.take(FOR)) readLoopHead(reader);
  else if (reader.take(FUNCTION)) readFunctionName(reader);
  else return readSimpleCommand(reader, piped, pipeline);
  return [];
}

function readSimpleCommand(reader: ShellReader, piped: number[], pipeline: Pipeline): number[] {
  const words: Word[] = [];
  let input = [...piped];
  const position = pipeline.commands.push(words) - 1;
  const feed = (values: number[]): void => {
    if (values.length === 0) return;
    const later = pipeline.commands.slice(position, position + 10);
    for (const command of later) checkInput(command, values, reader.findings);
    pipeline.printed = traced([...pipeline.printed, ...printedBy(later.at(-1) ?? [], values)]);
  };
  const start = reader.offset;
  for (; !reader.peek(/[;|)\n]|&(?!>)/y) && reader.next; skipBlanks(reader)) {
    const redirection = reader.take(REDIRECTION);
    // A file or a heredoc takes the place of the pipe.
    if (redirection && /^0?<(?![&>])/.test(redirection)) input = [];
    if (redirection) for (const value of readRedirection(reader, redirection, feed)) input.push(value);
    else if (words.length === 1 && reader.take(/\([ \t]*\)/y)) {
      reader.findings.functions.add(words[0]?.text ?? '');
      return [];
    } else words.push(readArgument(reader, words));
  }
  if (reader.offset === start) throw new Unreadable();
  checkCommand(words, reader.findings);
  checkInput(words, input, reader.findings);
  return printedBy(words, input);
}

/** A word, with the forms that only assignments have: `list[ i ]=…` and `list=( … )`. */
function readArgument(reader: ShellReader, before: Word[]): Word {
  const mayAssign = before.length === 0 || /^\w+(\[.*\])?\+?=/s.test(before.at(-1)?.text ?? '');
  const name = mayAssign ? reader.take(SUBSCRIPT) : undefined;
  const subscript = name === undefined ? undefined : readUntil(reader, ']', 'bare');
  const word = subscript ? readWord(reader) : readSomeWord(reader);
  if (subscript)
    Object.assign(word, {
      text: `${name}${subscript.text}]${word.text}`,
      values: valuesOf([subscript, word]),
    });
  if (!word.text.endsWith('=') || !reader.take('(')) return word;

  const items: Word[] = [];
  for (skipLines(reader); !reader.take(')'); skipLines(reader)) {
    const key = reader.take('[') && readUntil(reader, ']', 'bare');
    if (key) reader.findings.refuseInArithmetic(key.text, key.values, IN_SUBSCRIPT);
    else items.push(readSomeWord(reader));
  }
  return { ...word, text: `${word.text}()`, values: valuesOf([word, ...items]) };
}

/** Gives the values that it sends to the command's input. */
function readRedirection(reader: ShellReader, operator: string, feed: (values: number[]) => void): number[] {
  reader.take(BLANKS);
  const isSubstitution = reader.sees('<(');
  const start = reader.offset;
  const { text, values, isQuoted } = readSomeWord(reader);
  if (operator.endsWith('<<<') || isSubstitution) return values;
  if (operator.endsWith('&')) reader.findings.refuse(values, 'after `>&`, where bash expands it twice');
  if (/<<-?$/.test(operator)) {
    if (/[\0$`\\]/.test(reader.text.slice(start, reader.offset).replace(/^\\/, ''))) throw new Unreadable();
    reader.heredocs.push({ delimiter: text, isQuoted, stripsTabs: operator.endsWith('-'), feed });
  }
  return [];
}

function readTest(reader: ShellReader): void {
  const words: Word[] = [];
  for (skipLines(reader); !reader.take(CLOSE_TEST); skipLines(reader)) {
    // In a regular expression, `(#` starts no comment.
    if (reader.peek(/[()|]#/y)) throw new Unreadable();
    if (!reader.take(/&&|[()|]|[<>](?!\()/y)) words.push(readSomeWord(reader));
  }
  checkTest(words, reader.findings);
}

function readCase(reader: ShellReader): number[] {
  skipBlanks(reader);
  readSomeWord(reader);
  skipLines(reader);
  if (!reader.take(IN)) throw new Unreadable();
  let printed: number[] = [];
  for (skipLines(reader); !reader.take(ESAC); skipLines(reader)) {
    reader.take('(');
    for (skipBlanks(reader); !reader.take(')'); skipBlanks(reader))
      if (!reader.take('|')) readSomeWord(reader);
    printed = traced([...printed, ...readList(reader, 'case item')]);
  }
  return printed;
}

function readLoopHead(reader: ShellReader): void {
  skipBlanks(reader);
  if (reader.take('((')) return readArithmetic(reader);
  const variable = readSomeWord(reader);
  reader.findings.refuse(variable.values, AS_NAME);
  skipLines(reader);
  if (!reader.take(IN)) return reader.findings.assign(variable.text, reader.findings.carriedBy('@'));
  for (skipBlanks(reader); !reader.peek(SEPARATOR); skipBlanks(reader)) {
    reader.findings.assign(variable.text, readSomeWord(reader).values);
  }
}

function readFunctionName(reader: ShellReader): void {
  skipBlanks(reader);
  reader.findings.functions.add(readSomeWord(reader).text);
  reader.take(/[ \t]*\([ \t]*\)/y);
}

function readSomeWord(reader: ShellReader): Word {
  const start = reader.offset;
  const word = readWord(reader);
  if (reader.offset === start) throw new Unreadable();
  return word;
}

/** Also skips a comment, but not the newline after it. */
function skipBlanks(reader: ShellReader): void {
  reader.take(BLANKS);
  if (reader.next === '#') reader.skipTo(reader.endOfLine());
}

function skipLines(reader: ShellReader): void {
  for (skipBlanks(reader); reader.take('\n'); skipBlanks(reader)) readHeredocs(reader);
}
