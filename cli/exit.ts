export const EXIT = { ok: 0, failed: 1, usage: 2, rejected: 3, waiting: 4, interrupted: 130 } as const;

export type ExitCode = (typeof EXIT)[keyof typeof EXIT];
