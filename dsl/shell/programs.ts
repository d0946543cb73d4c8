import { AS_COMMAND, type Findings } from './findings';
import { HOLE, programOf, valuesOf, type Word } from './word';
import { unwrap } from './wrappers';

const SHELL = /^(?:ba|da|z|k|a|c|tc|fi|mk)?sh$/;
const INTERPRETER = /^(?:python[\d.]*|node|perl|ruby|php|osascript)$/;
/** These join their arguments into a command for a shell. */
const JOINS_ARGUMENTS = /^(?:ssh|watch|parallel)$/;
const TAKES_COMMAND_OPTION = /^(?:su|runuser|flock|script|nix-shell)$/;
/** These start a command somewhere among their arguments. */
const LAUNCHER =
  /^(?:docker|podman|kubectl|find|sshpass|chroot|nsenter|busybox|npx|uv|poetry|bundle|gcloud)$/;
const FIND_ACTION = /^-(?:exec|execdir|ok)$/;
const SSH_OPTION_WITH_VALUE = /^-\w*[BbcDEeFIiJLlmOopQRSWw]$/;

const MOST_NAMED = 20;

/** Judges the program that a command names, and any shell that its arguments start. */
export function judgeLaunched(command: Word[], findings: Findings): void {
  const launchesFrom = startOfLaunched(command);
  const named = command.flatMap((word, index) => (index === 0 || isNotable(word) ? index : []));
  if (named.length > MOST_NAMED)
    return findings.refuse(valuesOf(command), 'in a command that names so many shells');
  for (const index of named)
    judgeProgram(command.slice(index), index === 0 || index >= launchesFrom, findings);
}

function startOfLaunched(command: Word[]): number {
  const program = programOf(command[0]);
  if (!LAUNCHER.test(program)) return Infinity;
  const start = program === 'find' ? command.findIndex(({ text }) => FIND_ACTION.test(text)) : 1;
  return start < 0 ? Infinity : start;
}

/** The name of the interpreter, if this command runs its input as a program in another language. */
export function readsProgram([name, first]: Word[]): string | undefined {
  return INTERPRETER.test(programOf(name)) && (!first || first.text === '-') ? programOf(name) : undefined;
}

/** The name of the shell, if this command runs its input as shell code. */
export function readsCode(words: Word[], findings: Findings): string | undefined {
  const command = unwrap(words, findings);
  const program = programOf(command[0]);
  const args = command.slice(1);
  if (program === 'ssh') return sshReadsCode(args) ? program : undefined;
  if (/^(su|at|batch)$/.test(program) || (programOf(words[0]) === 'sudo' && command.length === 0))
    return program || 'sudo';
  if (/^(source|\.)$/.test(program)) return args[0]?.text.startsWith('/dev/') ? program : undefined;

  const at = LAUNCHER.test(program) ? command.findLastIndex((word) => SHELL.test(programOf(word))) : 0;
  if (!SHELL.test(programOf(command[at]))) return undefined;
  const { flags, script } = shellArguments(command.slice(at + 1));
  const isFilledIn =
    words.some((word) => programOf(word) === 'xargs') && words.some(({ text }) => /^-[Ii]/.test(text));
  const readsInput =
    !script || (!flags.includes('c') && (flags.includes('s') || script.text.startsWith('/dev/')));
  return readsInput || isFilledIn ? programOf(command[at]) : undefined;
}

function isNotable(word: Word): boolean {
  const program = programOf(word);
  return (
    FIND_ACTION.test(word.text) || [SHELL, INTERPRETER, JOINS_ARGUMENTS].some((names) => names.test(program))
  );
}

/** Where a word may only be an argument that happens to read `sh`, just `sh -c` counts. */
function judgeProgram([name, ...args]: Word[], isCommand: boolean, findings: Findings): void {
  const program = programOf(name);
  if (SHELL.test(program) || name?.text === '$SHELL') {
    const { flags, options, script } = shellArguments(args);
    // An unquoted variable may expand to nothing, which would make the next word the script.
    const mayVanish = script?.text.startsWith('$') && !script.isQuoted;
    if (flags.includes('c'))
      findings.refuse(
        valuesOf(mayVanish ? args : [...options, script]),
        `in the script of \`${program} -c\``,
      );
    else if (isCommand && script?.text.startsWith(HOLE))
      findings.refuse(script.values, `as the file that \`${program}\` runs`);
  }
  if (!isCommand) return;
  if (FIND_ACTION.test(program)) findings.refuse(valuesOf([args[0]]), AS_COMMAND);
  if (JOINS_ARGUMENTS.test(program))
    findings.refuse(valuesOf(args), `in an argument of \`${program}\`, which gives it to a shell`);
  if (TAKES_COMMAND_OPTION.test(program)) {
    const from = args.findIndex(({ text }) => /^(-\w*c|--command|--run)/.test(text));
    if (from >= 0)
      findings.refuse(valuesOf(args.slice(from, from + 2)), `in the script of \`${program} -c\``);
  }
  if (INTERPRETER.test(program)) {
    const flag = args.findIndex(({ text }) => /^(-\w*[cepEr]|--eval)$/.test(text));
    const isOwnFlag = flag >= 0 && args.slice(0, flag).every(({ text }) => text.startsWith('-'));
    for (const value of isOwnFlag ? valuesOf([args[flag + 1]]) : []) findings.inPrograms.set(value, program);
  }
}

/** The first operand of a shell is its script with `-c`, and otherwise the file that it runs. */
function shellArguments(args: Word[]): { flags: string; options: Word[]; script?: Word } {
  const takesValue = (word: Word | undefined): boolean =>
    /^([-+]\w*[oO]|--rcfile|--init-file)$/.test(word?.text ?? '');
  const at = args.findIndex(({ text }, index) => !/^[-+]/.test(text) && !takesValue(args[index - 1]));
  const options = at < 0 ? args : args.slice(0, at);
  const flags = options.map(({ text }) => (/^-[^-]/.test(text) ? text : '')).join('');
  return { flags, options, script: args[at] };
}

/** With no command after the host, or with a shell as that command, the input is a script. */
function sshReadsCode(args: Word[]): boolean {
  const operands = args.filter(
    ({ text }, index) => !text.startsWith('-') && !SSH_OPTION_WITH_VALUE.test(args[index - 1]?.text ?? ''),
  );
  const remote = operands.slice(1).flatMap(({ text }) => text.split(/[\s|;&]+/));
  return remote.length === 0 || remote.some((word) => SHELL.test(word.slice(word.lastIndexOf('/') + 1)));
}
