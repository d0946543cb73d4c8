import type { Chart } from '../display/chart';
import type { Written } from '../dsl/edit';
import type {
  CompiledFlow,
  Diagnostic,
  FlowInfo,
  PlanStatus,
  QueuePosition,
  Run,
  RunSummary,
  StepRecord,
  TranscriptPart,
} from '../index';

// What the server sends and the page reads.

/** A message on a live feed: an update, or the reason that there is none. */
export interface FeedMessage<T> {
  news?: T;
  trouble?: FeedError;
}

export interface FeedError {
  message: string;
  /** Someone ran `tenuto down`. */
  stopped?: boolean;
}

export interface Overview {
  project: string;
  /** Every open run and the latest that ended, newest first. */
  runs: (RunSummary & { queue?: QueuePosition })[];
}

export interface Drawing {
  body: CompiledFlow['body'];
  chart: Chart;
}

export interface RunUpdate {
  /** Sent first, and again when the run is resumed. `steps` then has all of them. */
  opening?: { drawing?: Drawing; temporalUrl: string | null };
  run: Omit<Run, 'steps' | 'vars'>;
  /** Those that changed. */
  steps: StepRecord[];
}

/** The file of a run's flow has changed. With a `problem`, it cannot run as it is. */
export interface FlowEdit {
  file: string;
  problem?: string;
}

export type StepUpdate = TranscriptPart[];

export interface PlanView {
  name: string;
  /** Absent if it has a `problem`. */
  status?: PlanStatus;
  problem?: string;
  /** The text of its pull request. */
  draft?: string;
}

export interface FlowList {
  project: string;
  /** The project's `.flow` files, from its root. */
  files: string[];
  /** The bundled flows and the user's, to start from. */
  library: Pick<FlowInfo, 'name' | 'description' | 'weight'>[];
}

export interface FlowFile {
  /** With LF and no BOM. */
  text: string;
  /** Null if there is no such file. */
  version: string | null;
}

export interface OpenedFlow extends FlowFile {
  project: string;
}

export interface Analysis {
  diagnostics: Diagnostic[];
  /** Absent when there is an error. */
  drawing?: Drawing;
  params: CompiledFlow['params'];
  written: Record<string, Written>;
}

export interface TestPath {
  file: string;
  passed: boolean;
  message: string | null;
  steps: { node: string; status: StepRecord['status'] }[];
}
