import { code, error } from '../wording';
import type { Captured } from './values';

const AFRESH = (name: string): string => `or remove \`continue\` and put ${code(`{${name}}`)} in the prompt`;

/** `continue=`. `line` is that of the step which begins the conversation. */
export const CONVERSATION_PROBLEMS = {
  'continues-nothing': ({ name, meant }: { name: string; meant?: string }) =>
    error(
      `no earlier step captures ${code(name)}, so there is no conversation to continue`,
      meant && meant !== name
        ? `did you mean ${code(meant)}?`
        : `add ${code(`:${name}`)} to the agent step that begins it`,
    ),
  'continues-no-agent': ({ name }: { name: string }) =>
    error(
      `${code(name)} is captured by a command, a group, a call or another step that has no conversation`,
      `put ${code(`:${name}`)} only on agent steps of this flow, ${AFRESH(name)}`,
    ),
  'continues-other-agent': ({ name, line, agent }: Captured & { agent: string }) =>
    error(
      `the conversation ${code(name)} is with ${code(agent)} on line ${line}, and it cannot change its agent`,
      `use ${code(agent)} here too, ${AFRESH(name)}`,
    ),
  'continues-elsewhere': ({ name, line }: Captured) =>
    error(
      `the conversation ${code(name)} begins on line ${line} in another working folder, and it cannot enter or leave a worktree`,
      `put both steps in the same worktree, ${AFRESH(name)}`,
    ),
  'continues-otherwise': ({ name, line, option, value }: Captured & { option: string; value?: string }) =>
    error(
      `the conversation ${code(name)} begins on line ${line} with ${value ? code(`${option}=${value}`) : `no ${code(option)}`}, and that cannot change`,
      `give both steps the same ${code(option)}, ${AFRESH(name)}`,
    ),
};
