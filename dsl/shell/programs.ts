import type { Findings } from './findings';
import { HOLE, valuesOf, type Word } from './word';

const SHELL = /^(?:ba|da|z|k|a|c|tc|fi|mk)?sh$/;
const INTERPRETER = /^(?:python[\d.]*|node|perl|ruby|php|osascript)$/;
/** These join their arguments into a command for a shell. */
const JOINS_ARGUMENTS = /^(?:ssh|watch|parallel)$/;
const TAKES_COMMAND_OPTION = /^(?:su|runuser|flock|script|nix-shell)$/;
/** These start a command somewhere among their arguments. */
const LAUNCHER =
  /^(?:docker|podman|kubectl|find|sshpass|chroot|nsenter|busybox|npx|uv|poetry|bundle|gcloud)$/;
const SSH_OPTION_WITH_VALUE = /^-\w*[BbcDEeFIiJLlmOopQRSWw]$/;

/** Commands that run another: their options that take a value, and how many operands come before it. */
const WRAPPERS = new Map<string, { withValue?: RegExp; operands?: number }>([
  ['builtin', {}],
  ['command', {}],
  ['nohup', {}],
  ['setsid', {}],
  ['time', { withValue: /^-[fo]$/ }],
  ['exec', { withValue: /^-a$/ }],
  ['env', { withValue: /^-[uC]$/ }],
  ['nice', { withValue: /^-n$/ }],
  ['stdbuf', { withValue: /^-[ioe]$/ }],
  ['doas', { withValue: /^-u$/ }],
  ['sudo', { withValue: /^-\w*[CDghpRrTtUu]$/ }],
  ['xargs', { withValue: /^-[adEILnPs]$/ }],
  ['timeout', { withValue: /^-[ks]$/, operands: 1 }],
]);
const MOST_WRAPPERS = 20;

function programOf(word: Word | undefined): string {
  return word?.text.slice(word.text.lastIndexOf('/') + 1) ?? '';
}

/** The command that `sudo`, `env` and their kin end up running. */
export function unwrap(command: Word[], findings: Findings): Word[] {
  let rest = command;
  for (let count = 0; count < MOST_WRAPPERS; count++) {
    const program = programOf(rest[0]);
    const wrapper = rest[0]?.values.length === 0 ? WRAPPERS.get(program) : undefined;
    if (!wrapper) return rest;
    if (program === 'command' && /^-[vV]/.test(rest[1]?.text ?? '')) return [];
    let index = 1;
    for (let word = rest[index]; word && /^(-|\w+=)/.test(word.text); word = rest[index]) {
      const startsShell = program === 'env' ? /^(-\w*S|--split)/ : /^-[a-z]*[is]$/;
      if (/^(env|sudo)$/.test(program) && startsShell.test(word.text)) {
        findings.refuse(
          valuesOf(rest.slice(index)),
          `in the command of \`${program} ${word.text.slice(0, 2)}\``,
        );
      }
      if (!word.text.startsWith('-'))
        findings.assign(word.text.slice(0, word.text.indexOf('=')), word.values);
      index += wrapper.withValue?.test(word.text) ? 2 : 1;
    }
    rest = rest.slice(index + (wrapper.operands ?? 0));
  }
  findings.refuse(valuesOf(rest), 'as the name of a command');
  return [];
}

/** Judges the program that a command names, and any shell that its arguments start. */
export function judgeLaunched(command: Word[], findings: Findings): void {
  const launches = LAUNCHER.test(programOf(command[0]));
  const named = command.flatMap((word, index) => (index === 0 || isNotable(word) ? index : []));
  if (named.length > MOST_WRAPPERS)
    return findings.refuse(valuesOf(command), 'in a command that names so many shells');
  for (const index of named) judgeProgram(command.slice(index), index === 0 || launches, findings);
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
    /^-(exec|execdir|ok)$/.test(word.text) ||
    [SHELL, INTERPRETER, JOINS_ARGUMENTS].some((names) => names.test(program))
  );
}

/** Where a word may only be an argument that happens to read `sh`, just `sh -c` counts. */
function judgeProgram([name, ...args]: Word[], isCommand: boolean, findings: Findings): void {
  const program = programOf(name);
  if (SHELL.test(program) || name?.text === '$SHELL') {
    const { flags, options, script } = shellArguments(args);
    if (flags.includes('c'))
      findings.refuse(valuesOf([...options, script]), `in the script of \`${program} -c\``);
    else if (isCommand && script?.text.startsWith(HOLE))
      findings.refuse(script.values, `as the file that \`${program}\` runs`);
  }
  if (!isCommand) return;
  if (/^-(exec|execdir|ok)$/.test(program)) findings.refuse(valuesOf([args[0]]), 'as the name of a command');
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
