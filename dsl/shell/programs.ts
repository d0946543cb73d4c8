import { codeSources } from './code-sources';
import { AS_COMMAND, type Findings } from './findings';
import { type Interpreter, interpreterOf } from './interpreters';
import { HOLE, programOf, valuesOf, type Word } from './word';
import { unwrap } from './wrappers';

const SHELL = /^(?:ba|da|z|k|a|c|tc|fi|mk)?sh$/;
/** These join their arguments into a command for a shell. */
const JOINS_ARGUMENTS = /^(?:ssh|watch|parallel)$/;
const TAKES_COMMAND_OPTION = /^(?:su|runuser|flock|script|nix-shell)$/;
/** These start a command somewhere among their arguments. */
const LAUNCHER =
  /^(?:docker|podman|kubectl|find|sshpass|chroot|nsenter|busybox|npx|uv|poetry|bundle|gcloud)$/;
/** As in `pnpm exec`, `conda run` and `docker-compose exec`. */
const LAUNCHING_SUBCOMMAND = /^(?:run|exec|dlx|x)$/;
/** An interpreter's name is only a word in their arguments, or after these options. */
const TAKES_TEXT = /^(?:echo|printf|[ef]?grep|rg|ag|pgrep|pkill|git)$/;
const TAKES_NAME =
  /^(?:-[uc]|--(?:user|name|container|with|package|target|platform|runtime|lang|language|type|bin))$/;
const FIND_ACTION = /^-(?:exec|execdir|ok)$/;
const SSH_OPTION_WITH_VALUE = /^-\w*[BbcDEeFIiJLlmOopQRSWw]$/;

const MOST_NAMED = 20;

/** Checks the program that a command names, and any shell that its arguments start. */
export function checkLaunched(command: Word[], findings: Findings): void {
  const launchesFrom = startOfLaunched(command);
  for (const { name, interpreter, args, isCommand } of interpretersIn(command)) {
    const { inOptions, inOperands } = codeSources(interpreter, args);
    refuseInProgram(
      valuesOf(isCommand ? [...inOptions, ...inOperands] : inOptions),
      name,
      interpreter,
      findings,
    );
  }
  const named = command.flatMap((word, index) => (index === 0 || isNotable(word) ? index : []));
  if (named.length > MOST_NAMED)
    return findings.refuse(valuesOf(command), 'in a command that names so many shells');
  for (const index of named)
    checkProgram(command.slice(index), index === 0 || index >= launchesFrom, findings);
}

function startOfLaunched(command: Word[]): number {
  const program = programOf(command[0]);
  if (!LAUNCHER.test(program)) return Infinity;
  const start = program === 'find' ? command.findIndex(({ text }) => FIND_ACTION.test(text)) : 1;
  return start < 0 ? Infinity : start;
}

/** Refuses the values in a command's input, if an interpreter runs that or `xargs` puts it into its code. */
export function checkProgramInput(words: Word[], values: number[], findings: Findings): void {
  const command = unwrap(words, findings);
  const wrappers = words.slice(0, words.length - command.length);
  const isXargs = wrappers.some((word) => programOf(word) === 'xargs');
  const mark = / -I ?(\S+)/.exec(wrappers.map(({ text }) => text).join(' '))?.[1] ?? '{}';
  const launched =
    programOf(command[0]) === 'ssh' ? unwrap(remoteCommand(command.slice(1)), findings) : command;
  for (const { name, interpreter, args, isCommand } of interpretersIn(launched)) {
    const { inOptions, inOperands, isInput } = codeSources(interpreter, args);
    const runsIt = isXargs ? [...inOptions, ...inOperands].some(({ text }) => text.includes(mark)) : isInput;
    if (isCommand && runsIt) refuseInProgram(values, name, interpreter, findings);
  }
}

interface Invocation {
  name: Word;
  interpreter: Interpreter;
  args: Word[];
  /** Otherwise it follows a program that may or may not start it, and only an option such as `-c` counts. */
  isCommand: boolean;
}

function interpretersIn(command: Word[]): Invocation[] {
  if (TAKES_TEXT.test(programOf(command[0]))) return [];
  const subcommand = command.slice(0, 4).findIndex(({ text }) => LAUNCHING_SUBCOMMAND.test(text));
  const launchesFrom = subcommand > 0 ? subcommand : startOfLaunched(command);
  const found: Invocation[] = [];
  for (const [index, name] of command.entries()) {
    const interpreter = TAKES_NAME.test(command[index - 1]?.text ?? '') ? undefined : interpreterOf(name);
    if (!interpreter) continue;
    found.push({
      name,
      interpreter,
      args: command.slice(index + 1),
      isCommand: index === 0 || index >= launchesFrom,
    });
    // The arguments of an interpreter start no other.
    if (index === 0 || found.length === MOST_NAMED) break;
  }
  // In `docker run node:22 node`, the earlier name is an image's.
  return found.filter(({ args }) => !interpreterOf(args[0]) || args[0] === command[1]);
}

function refuseInProgram(values: number[], name: Word, { example }: Interpreter, findings: Findings): void {
  const program = programOf(name).replaceAll(HOLE, '…');
  for (const value of values) findings.inPrograms.set(value, { program, example: example?.(program) });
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
  return FIND_ACTION.test(word.text) || [SHELL, JOINS_ARGUMENTS].some((names) => names.test(program));
}

/** Where a word may only be an argument that happens to read `sh`, just `sh -c` counts. */
function checkProgram([name, ...args]: Word[], isCommand: boolean, findings: Findings): void {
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
  const remote = remoteCommand(args);
  return remote.length === 0 || remote.some((word) => SHELL.test(programOf(word)));
}

function remoteCommand(args: Word[]): Word[] {
  const [, first] = args.filter(
    ({ text }, index) => !text.startsWith('-') && !SSH_OPTION_WITH_VALUE.test(args[index - 1]?.text ?? ''),
  );
  return (first ? args.slice(args.indexOf(first)) : []).flatMap((word) =>
    word.text.split(/[\s|;&]+/).map((text) => ({ ...word, text })),
  );
}
