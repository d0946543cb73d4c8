import { type Document, Lexer, LineCounter, parseDocument } from 'yaml';
import { MAX_YAML_TOKENS } from '../limits';
import { indentOf } from './source';

export interface Yaml {
  document: Document;
  /** The line, counted from 1, of an offset that the document gives. */
  lineAt: (offset: number) => number;
  /** Counted from 1, with two columns for each tab that indents the line. */
  columnAt: (offset: number) => number;
}

const KEY = /^\s*(?:- +)?[\p{L}\p{N}_-]+: +/u;
const STARTS_BLOCK = /^[|>][-+\d]{0,2}\s*(#.*)?$/;
const STARTS_YAML = /^["'[{&#]/;
const BREAKS_YAML = /: |:$|^[@`%*]/;

/** YAML as people write it in front matter: indented with tabs, and with colons in unquoted sentences. */
export function readYaml(text: string): Yaml {
  const spaced = text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  const strict = parse(spaced);
  return strict.document.errors.length === 0 ? strict : parse(quoteSentences(spaced));
}

function parse(text: string): Yaml {
  const tokens = new Lexer().lex(text);
  for (let count = 0; !tokens.next().done; count++) {
    if (count > MAX_YAML_TOKENS) throw new RangeError('it has too many parts');
  }
  const lineCounter = new LineCounter();
  // The check for unique keys takes quadratic time.
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: 'error',
  });
  return {
    document,
    lineAt: (offset) => lineCounter.linePos(offset).line,
    columnAt: (offset) => lineCounter.linePos(offset).col,
  };
}

function quoteSentences(text: string): string {
  let blockIndent = Infinity;
  const quote = (line: string): string => {
    if (line.trim() === '' || indentOf(line) > blockIndent) return line;
    const key = KEY.exec(line)?.[0] ?? line;
    const value = line.slice(key.length).trimEnd();
    blockIndent = STARTS_BLOCK.test(value) ? indentOf(line) : Infinity;
    return BREAKS_YAML.test(value) && !STARTS_YAML.test(value) ? key + JSON.stringify(value) : line;
  };
  return text.split('\n').map(quote).join('\n');
}
