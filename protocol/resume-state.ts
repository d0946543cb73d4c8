import type { CompiledFlow } from '../dsl/compiled-flow';
import type { CarriedEvents } from './events';
import type { RunInput, RunSetting } from './schemas';
import type { Usage } from './usage';

/** A run's input, once it has been compiled and placed. */
export type ReadyInput = RunInput & { plan: CompiledFlow; setting: RunSetting };

/** What a run has used up and must not use again, also when it is resumed. */
export interface Ledger {
  usage: Usage;
  budgetUsd: number;
  secrets: string[];
  /** How many questions it has asked, which numbers the next. */
  asked: number;
  /** How each of those ended. */
  closed: [id: string, ending: string][];
  /** Those that it was sent and has not taken. */
  events?: CarriedEvents;
}

/** What `resume` needs of a run that has ended. */
export interface ResumeState<Journal> {
  input: ReadyInput;
  ledger: Ledger;
  journal: Journal;
}
