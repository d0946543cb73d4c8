export type { Diagnostic } from '../dsl';
export type { Fallback, Plan, Shape, Value } from '../dsl/plan';
export type { Receipt } from '../protocol/names';
export type { Mode, WorkPlan } from '../protocol/plans/definition';
export type { Item } from '../protocol/plans/record';
export { findQuestion } from '../protocol/questions';
export {
  type DecisionRecord,
  isActive,
  isOpen,
  type Question,
  type Run,
  type RunStatus,
  type RunSummary,
  type StepRecord,
} from '../protocol/run';
export { dollars, type Usage } from '../protocol/usage';
export { CompileError, StoppedError, TenutoError, UsageError } from './errors';
export { type FlowInfo, listFlows } from './flows';
export type { Finding } from './local/doctor';
export type { DownResult, Services, UpResult } from './local/services';
export type { LogEntry } from './logs';
export type { Cleaning, CleanOptions } from './plans/clean';
export type { PlanRun, PlanRunOptions, Plans } from './plans/plans';
export type { Readiness } from './plans/readiness';
export type { PlanStatus, TaskStatus } from './plans/status';
export type { PlanProblem } from './plans/structure';
export type { Place } from './queues';
export type { ResumeOptions } from './resume';
export type { AddedSchedule, ScheduleOptions, Schedules } from './schedules/schedules';
export type { ScheduleSummary } from './schedules/summary';
export type { Reply, RunHandle, WatchOptions } from './run-handle';
export type { StartOptions } from './start';
export { type FlowSource, type InboxItem, type ListOptions, Tenuto, type TenutoOptions } from './tenuto';
export { testFlow, type TestResult } from './testing';
export type { Passage, Transcript } from './transcript';
