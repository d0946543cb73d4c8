import { AS_NAME, type Findings, IN_SUBSCRIPT } from './findings';
import { HOLE, valuesOf, type Word } from './word';

type Rule = (args: Word[], findings: Findings, name: string) => void;

const runsArguments: Rule = (args, findings, name) =>
  findings.refuse(valuesOf(args), `in an argument of \`${name}\`, which runs it`);

const runsFile: Rule = ([file], findings, name) =>
  findings.refuse(valuesOf([file]), `as the file that \`${name}\` runs`);

const takesNames: Rule = (args, findings) => {
  const names = args.filter((_, index) => !/^-\w*[pdnNtu]$/.test(args[index - 1]?.text ?? ''));
  findings.refuse(valuesOf(names), AS_NAME);
};

const declares: Rule = (args, findings, name) => {
  const flags = args.map(({ text }) => (text.startsWith('-') ? text : '')).join('');
  const isEvaluated = name !== 'export' && /[in]/.test(flags);
  for (const word of args) {
    if (isEvaluated) findings.evaluated.add(/^\w*/.exec(word.text)?.[0] ?? '');
    // With `-a`, a text that looks like `( … )` is expanded again.
    if (/[aA]/.test(flags) && !word.text.endsWith('=()')) findings.refuse(word.values, `in \`${name} -a\``);
    checkAssignment(word, findings);
  }
};

const printf: Rule = ([first, second, ...rest], findings) => {
  if (first?.text === '-v') {
    findings.refuse(valuesOf([second]), AS_NAME);
    findings.assign(second?.text ?? '', valuesOf(rest));
  } else if (first?.text.startsWith(HOLE) || first?.text.startsWith('-')) {
    findings.refuse(first.values, "as the format of `printf` (`printf '%s' …` is safe)");
  }
};

/** One value could be `-v`, and the next a name. */
const test: Rule = (args, findings) => {
  for (const [index, { values }] of args.entries()) {
    const before = args[index - 1]?.text;
    if (before === '-v' || before === HOLE) findings.refuse(values, AS_NAME);
  }
};

const table = (rule: Rule, ...names: string[]): [string, Rule][] => names.map((name) => [name, rule]);

/** The builtins that do more with an argument than take it as text. */
export const BUILTINS = new Map<string, Rule>([
  ...table(
    runsArguments,
    'eval',
    'trap',
    'alias',
    'bind',
    'compgen',
    'complete',
    'enable',
    'fc',
    'mapfile',
    'readarray',
  ),
  ...table(runsFile, 'source', '.'),
  ...table(takesNames, 'read'),
  ...table((args, findings) => findings.refuse(valuesOf(args), AS_NAME), 'unset', 'getopts', 'wait'),
  ...table(declares, 'declare', 'typeset', 'local', 'export', 'readonly'),
  ...table(test, 'test', '['),
  ['printf', printf],
  ['set', (args, findings) => findings.assign('@', valuesOf(args))],
  ['let', (args, findings) => args.forEach(({ text, values }) => findings.refuseInArithmetic(text, values))],
]);

/** `name=value`, or a bare name after `declare`. */
export function checkAssignment({ text, values }: Word, findings: Findings): void {
  const [, name = '', subscript] = /^([^=[]*)(\[.*?(?:\](?=\+?=)|$))?/s.exec(text) ?? [];
  if (name.includes(HOLE)) findings.refuse(values, AS_NAME);
  if (subscript) findings.refuseInArithmetic(subscript, subscript.includes(HOLE) ? values : [], IN_SUBSCRIPT);
  findings.assign(name.replace(/\+$/, ''), values);
}
