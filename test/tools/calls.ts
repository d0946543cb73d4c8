import type { Folder, World } from '../support/world';

export interface Call {
  name: string;
  input: object;
}

export const bash = (command: string, more = {}) => ({ name: 'bash', input: { command, ...more } });
export const read = (file_path: string, more = {}) => ({ name: 'read', input: { file_path, ...more } });
export const glob = (pattern: string, more = {}) => ({ name: 'glob', input: { pattern, ...more } });
export const grep = (pattern: string, more = {}) => ({ name: 'grep', input: { pattern, ...more } });
export const write = (file_path: string, content = 'changed') => ({
  name: 'write',
  input: { file_path, content },
});
export const edit = (file_path: string, old_string: string, new_string: string, more = {}) => ({
  name: 'edit',
  input: { file_path, old_string, new_string, ...more },
});

/** The model makes these calls in its first turn, and then it is done. */
export function script(world: World, tools: Call[]) {
  world.model.script = ({ turn }) => (turn === 1 ? { tools } : 'Done.');
}

export function lastResults(world: World) {
  return world.model.requests.at(-1)!.toolResults;
}

/** Runs a flow whose agent makes these calls, and returns what it was told. */
export async function resultsOf(world: World, folder: Folder, tools: Call[], flow = 'general-purpose') {
  script(world, tools);
  expect(await folder.run(flow)).toMatchObject({ status: 'completed', error: null });
  return lastResults(world);
}

export function offeredTools(world: World) {
  return (world.model.requests.at(-1)!.body.tools ?? []).map((tool) => (tool as { name: string }).name);
}

export function scratchIn(system: string) {
  return /The scratch folder is (\S+)/.exec(system)![1];
}

export const ok = (content: unknown) => ({ isError: false, content });
export const failed = (part: string) => ({ isError: true, content: expect.stringContaining(part) });
