import { isCode, syntaxOf } from '../syntax/languages';
import type { Query } from './query';

/** Files that are seldom what is looked for, unless the query asks for their kind. */
const SIDE_FILES = [
  {
    path: /(^|[/._-])(tests?|specs?|__tests__|testdata|test_?suite|e2e|fixtures?|__mocks__|__snapshots__|conftest)[/._-]|[a-z](Tests?|Spec)[/.]/,
    alsoPath: /(^|[/.])(Unit)?Tests?\//,
    asked: /\b(tests|specs|fixtures?|mocks?|(test|spec)( for| of| that|$))\b/i,
    worth: 0.45,
  },
  {
    path: /(^|\/)_?(examples?|samples?|demos?|bench(es|marks?)?|docs?_src|playground)\//i,
    asked: /\b(examples?|samples?|demos?|benchmarks?)\b/i,
    worth: 0.55,
  },
  {
    path: /(^|\/)(vendor|third[_-]?party|dist|generated|_?compat|legacy|deprecated)\/|\.(pb|generated|g)\.\w+$|_pb2\.py$/i,
    asked: /\b(vendor|generated|compat|legacy|deprecated)/i,
    worth: 0.7,
  },
  { path: /\.d\.[cm]?ts$|\.pyi$|(^|\/)package-info\.java$/, asked: /\btyp(es?|ings?)\b/i, worth: 0.8 },
  {
    path: /(^|\/)(change(log|s)|history|news|releases?|licen[sc]e|authors)(\.(md|rst|txt))?$/i,
    asked: /\b(change(log|s)|history|releases?|licen[sc]e|authors)\b/i,
    worth: 0.7,
  },
  { path: /(^|\/)docs?\//i, asked: /\b(docs?|documentation|guide|manual|tutorial)\b/i, worth: 0.8 },
];
const NOT_CODE = {
  asked: /\b(docs?|readme|guide|manual|tutorial|markdown|yaml|yml|toml|dockerfile|makefile)\b/i,
  worth: 0.65,
};

/** A factor of at most 1, which puts sources above tests, examples and prose. */
export function worthOf(path: string, { text }: Query): number {
  let worth = isCode(syntaxOf(path)) || NOT_CODE.asked.test(text) ? 1 : NOT_CODE.worth;
  for (const kind of SIDE_FILES)
    if ((kind.path.test(path) || kind.alsoPath?.test(path)) && !kind.asked.test(text)) worth *= kind.worth;
  return worth;
}

/** A file called `index.ts` or `mod.rs` goes by its folder's name. */
export function namesIn(path: string): { file: string; folders: string[] } {
  const folders = path.split('/');
  const name = (folders.pop() ?? '').replace(/(?<=.)\.\w+$/, '');
  const isIndex = /^(index|mod|__init__|init|lib|main)$/.test(name) && folders.length > 0;
  return { file: isIndex ? (folders.at(-1) ?? '') : name, folders };
}
