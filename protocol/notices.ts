import type { Question } from './run';

export const NOTIFY_WORKFLOW = 'tenuto:notify';
export const SKIPS_WORKFLOW = 'tenuto:skips';

/** Something that a person should hear of. It holds no secret. */
export interface Notice {
  /** The same in every attempt to deliver it. */
  id: string;
  /** `message` is from `@notify` or `fallback=notify`. `skipped` is a schedule that a question holds up. */
  event: 'question' | 'message' | 'skipped' | 'completed' | 'failed' | 'rejected' | 'cancelled';
  time: string;
  run: string;
  project: string;
  title: string;
  message: string;
  /** What to type next. */
  command?: string;
}

/** What a notice is about, for a service that takes answers. It holds no secret. */
export interface Subject {
  /** The id of the run's first Temporal run. A later run with the same id has another. */
  spool: string;
  cwd: string;
  question?: Pick<Question, 'id' | 'askedAt' | 'kind' | 'canRetry' | 'choices' | 'default' | 'secret'>;
}

/** One notice on its way to one service. */
export interface Delivery {
  notice: Notice;
  service: string;
  /** The name of the file that holds the variables, and so the service's address. */
  environment: string;
  /** Absent from what an earlier Tenuto began to deliver. */
  subject?: Subject;
}
