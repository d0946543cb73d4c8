import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ScheduleDescription } from '@temporalio/client';
import type { CompiledFlow } from '../../dsl/compiled-flow';
import { UsageError } from '../../project/errors';
import { type FlowLookup, readFlow } from '../../project/flow-files';
import { loadFlow } from '../../project/flows';
import { digest } from '../../storage/digest';

/** The memo of a schedule's runs has a `Source` under this key. */
export const SOURCE_KEY = 'tenuto:source';

/** The file that a schedule was made from. */
export interface Source {
  path: string;
  fingerprint: string;
}

export type FileState = 'same' | 'changed' | 'missing';

/** Absent for a flow that was given as text. */
export function fileOf(flow: CompiledFlow, cwd: string): string | undefined {
  const path = resolve(cwd, flow.file);
  return flow.file !== '-' && existsSync(path) ? path : undefined;
}

export function sourceOf(path: string, lookup: FlowLookup): Source {
  return { path, fingerprint: fingerprintOf(path, lookup) };
}

export function sourceIn({ action }: ScheduleDescription): Source | undefined {
  return action.memo?.[SOURCE_KEY] as Source | undefined;
}

export function stateOf({ path, fingerprint }: Source, lookup: FlowLookup): FileState {
  if (!existsSync(path) || !existsSync(lookup.cwd)) return 'missing';
  try {
    return fingerprintOf(path, lookup) === fingerprint ? 'same' : 'changed';
  } catch (error) {
    if (error instanceof UsageError) return 'changed';
    throw error;
  }
}

/** The compiled flow is part of it, because it holds the flows that this one calls and the agents that it uses. */
function fingerprintOf(path: string, lookup: FlowLookup): string {
  const content = [readFlow(path, lookup).text, loadFlow(path, lookup).compiled];
  // Stored fingerprints are from before a command listed its variables, which follow from the text anyway.
  const json = JSON.stringify(content, function (this: { kind?: string }, key, value: unknown) {
    return key === 'env' && this.kind === 'command' ? undefined : value;
  });
  return digest(json);
}
