import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ScheduleDescription } from '@temporalio/client';
import type { CompiledFlow } from '../../dsl/compiled-flow';
import { UsageError } from '../../project/errors';
import { type FlowLookup, readFlow } from '../../project/flow-files';
import { loadFlow } from '../../project/flows';
import { type Choices, CHOICES_KEY } from '../../project/schedules/renew';
import { digest } from '../../storage/digest';
import type { FullInput } from '../start';

/** The memo of a schedule's runs has a `Source` under this key. */
export const SOURCE_KEY = 'tenuto:source';

/** The file that a schedule was made from. */
export interface Source {
  path: string;
  fingerprint: string;
}

/** A schedule or a trigger, as it was last added. */
export interface Added {
  input: FullInput;
  /** The parameters that were chosen. Tenuto 0.1 did not note them. */
  params?: string[];
  file?: Source;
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

export function addedAs({ action: { args, memo } }: ScheduleDescription): Added {
  const choices = memo?.[CHOICES_KEY] as Choices | undefined;
  return {
    input: args?.[0] as FullInput,
    params: choices?.params,
    file: memo?.[SOURCE_KEY] as Source | undefined,
  };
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
