import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { Folder, World } from '../support/world';

/** Runs a script in the folder, with git's author set. */
export function sh({ path, env }: Pick<Folder, 'path' | 'env'>, script: string, input?: Buffer) {
  const who = { GIT_AUTHOR_NAME: 'A', GIT_AUTHOR_EMAIL: 'a@localhost' };
  const all = { ...env, ...who, GIT_COMMITTER_NAME: 'A', GIT_COMMITTER_EMAIL: 'a@localhost' };
  return execFileSync('bash', ['-ec', script], { cwd: path, env: all, input, stdio: 'pipe' }).toString();
}

export function repository(world: World, files: Record<string, string | Buffer>) {
  const folder = world.folder(files);
  sh(folder, 'git init -q -b main; git add -A; git commit -qm first');
  return folder;
}

/** Every file, link and folder with its permissions and bytes, by names of one character a byte. */
export function stateOf(root: string, skip = /(^|\/)\.git$/, prefix = ''): Record<string, string> {
  const at = (name: string) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')]);
  const state: Record<string, string> = {};
  for (const name of readdirSync(at(prefix), 'latin1').map((one) => prefix + one)) {
    if (skip.test(name)) continue;
    const stats = lstatSync(at(name));
    const content = stats.isSymbolicLink()
      ? readlinkSync(at(name), 'latin1')
      : stats.isFile() && readFileSync(at(name), 'latin1');
    state[name] = `${stats.mode.toString(8)} ${content}`;
    if (stats.isDirectory()) Object.assign(state, stateOf(root, skip, `${name}/`));
  }
  return state;
}

/** Each agent runs its prompt's last line as a command, or writes a file if that is `write NAME TEXT`. */
export function obey(world: World, hold: (prompt: string, turn: number) => unknown = () => undefined) {
  world.model.script = async ({ prompt, turn }) => {
    const line = prompt.trim().split('\n').at(-1)!;
    await hold(line, turn);
    if (turn > 1) return 'Done.';
    const [, file_path, text] = /^write (\S+) (.*)/.exec(line) ?? [];
    const write = { name: 'write', input: { file_path, content: `${text}\n` } };
    return { tools: [file_path ? write : { name: 'bash', input: { command: line } }] };
  };
}

export const agent = (order: string, capture: string) => `general-purpose:"${order}":${capture}`;

export const lines = (...changed: [number, string][]) =>
  Array.from({ length: 20 }, (_, index) => `${new Map(changed).get(index + 1) ?? index + 1}\n`).join('');
