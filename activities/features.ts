import type { z } from 'zod';
import type { OperationCall } from '../interpreter/steps/operation';
import type { Features } from '../project/features';
import type { ActivityContext, WorkerContext } from './context';
import type { FileWatcher } from './file-work';
import type { Resident } from './resident';
import type { Service } from './notify/service';
import type { ToolHook } from './tools/tool';

export interface Operation {
  arguments: z.ZodObject;
  /** For one that waits long. What a person edits meanwhile is then not taken for its work. */
  changesNoFiles?: boolean;
  /** Returns the step's output, as JSON data. What it throws fails the step. It may be cut short and called again. */
  run(activity: ActivityContext, call: OperationCall): Promise<unknown>;
}

/** What the features add to a worker. Its entry hands them over. */
export interface WorkerFeatures extends Features {
  operations(): Record<string, Operation>;
  toolHooks: ToolHook[];
  files: FileWatcher;
  residents: Record<string, Resident>;
  /** One that is set up takes the place of the engine's service of the same name. */
  notifyServices: Record<string, Service>;
}

export interface WorkerWithFeatures extends WorkerContext {
  features: WorkerFeatures;
}
