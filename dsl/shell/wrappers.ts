import { AS_COMMAND, type Findings } from './findings';
import { programOf, valuesOf, type Word } from './word';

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
  findings.refuse(valuesOf(rest), AS_COMMAND);
  return [];
}
