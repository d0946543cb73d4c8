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

/** One notice on its way to one service. */
export interface Delivery {
  notice: Notice;
  service: string;
  /** The name of the file that holds the variables, and so the service's address. */
  environment: string;
}
