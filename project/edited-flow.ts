import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { CompiledFlow } from '../dsl';
import { UsageError } from './errors';
import { compileSource } from './flows';
import type { Workspace } from './workspace';

/** A run's flow as its file has it now, or why that cannot run. */
export type EditedFlow = { file: string } & ({ flow: CompiledFlow } | { problem: string });

/**
 * Absent if the file is gone, or still means the same. An edit to a flow that it calls, or to an agent's file, counts.
 * `cwd` is where the run works.
 */
export function editedFlow(pinned: CompiledFlow, cwd: string, workspace: Workspace): EditedFlow | undefined {
  const { file } = pinned;
  const path = resolve(cwd, file);
  if (!existsSync(cwd) || !existsSync(path)) return undefined;
  try {
    const flow = compileSource(path, workspace.at(cwd));
    return isDeepStrictEqual(meaningOf(flow), meaningOf(pinned)) ? undefined : { file, flow };
  } catch (error) {
    if (error instanceof UsageError) return { file, problem: error.message };
    throw error;
  }
}

/** A new comment moves every step, and changes none. */
function meaningOf({ body, params, agents, budgetUsd }: CompiledFlow): unknown {
  const isPosition = (key: string, value: unknown): boolean =>
    key === 'at' && typeof value === 'object' && value !== null && 'column' in value;
  return JSON.parse(
    JSON.stringify({ body, params, agents, budgetUsd }, (key, value: unknown) =>
      isPosition(key, value) ? undefined : value,
    ),
  );
}
