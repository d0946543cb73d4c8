import { BUILTINS, checkAssignment } from './builtins';
import { AS_COMMAND, AS_NAME, type Findings } from './findings';
import { checkLaunched, checkProgramInput, readsCode } from './programs';
import { valuesOf, type Word } from './word';
import { unwrap } from './wrappers';

const ASSIGNMENT = /^[A-Za-z_]\w*(\[.*\])?\+?=/s;
const ARITHMETIC_TEST = /^-(eq|ne|lt|le|gt|ge)$/;
const PRINTS_ARGUMENTS = /^(echo|printf|basename|dirname|realpath|expr|yes)$/;
const READS_INTO_VARIABLES = /^(read|readarray|mapfile)$/;

/** Refuses the values of a simple command that bash, or a shell that it starts, could run. */
export function checkCommand(words: Word[], findings: Findings): void {
  const command = withoutAssignments(words);
  for (const word of words.slice(0, words.length - command.length)) checkAssignment(word, findings);
  const [name, ...args] = unwrap(command, findings);
  if (!name) return;
  findings.refuse(name.values, AS_COMMAND);
  if (findings.functions.has(name.text)) findings.assign('@', valuesOf(args));
  BUILTINS.get(name.text)?.(args, findings, name.text);
  checkLaunched([name, ...args], findings);
}

/** Checks the values that reach a command's standard input. */
export function checkInput(words: Word[], values: number[], findings: Findings): void {
  if (values.length === 0) return;
  const command = withoutAssignments(words);
  const shell = readsCode(command, findings);
  if (shell) findings.refuse(values, `in the input of \`${shell}\`, which runs it`);
  checkProgramInput(command, values, findings);
  const [name, ...args] = command;
  if (!READS_INTO_VARIABLES.test(name?.text ?? '')) return;
  for (const variable of ['REPLY', 'MAPFILE', ...args.map(({ text }) => text)])
    findings.assign(variable, values);
}

/** The inside of `[[ … ]]`, which unlike `[ … ]` evaluates the sides of a numeric comparison. */
export function checkTest(words: Word[], findings: Findings): void {
  for (const [index, { text }] of words.entries()) {
    const [left, right] = [words[index - 1], words[index + 1]];
    if (text === '-v') findings.refuse(valuesOf([right]), AS_NAME);
    if (text === '=~') findings.assign('BASH_REMATCH', valuesOf([left]));
    if (!ARITHMETIC_TEST.test(text)) continue;
    const place = `in \`[[ … ${text} … ]]\`, which is arithmetic (\`[ … ]\` is safe)`;
    findings.refuseInArithmetic(`${left?.text} ${right?.text}`, valuesOf([left, right]), place);
  }
}

/** The values that a command is likely to print as they are. */
export function printedBy(words: Word[], input: number[]): number[] {
  const [name, ...args] = withoutAssignments(words);
  if (name?.text === 'wc' || (name?.text === 'grep' && args.some(({ text }) => /^-\w*c/.test(text))))
    return [];
  return PRINTS_ARGUMENTS.test(name?.text ?? '') ? valuesOf(args) : input;
}

function withoutAssignments(words: Word[]): Word[] {
  const first = words.findIndex(({ text }) => !ASSIGNMENT.test(text));
  return first < 0 ? [] : words.slice(first);
}
