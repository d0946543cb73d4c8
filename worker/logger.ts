import type { Logger } from '@temporalio/common';
import pino from 'pino';

export const log = pino(
  { level: process.env.TENUTO_LOG_LEVEL || 'info', base: undefined },
  pino.destination({ fd: 2, sync: true }),
);

type Level = 'trace' | 'debug' | 'info' | 'warn' | 'error';

const at =
  (level: Level) =>
  (message: string, { error, ...fields }: Record<string, unknown> = {}): void =>
    log[level]({ ...fields, err: error }, message);

/** The SDK's messages, and those of workflows and activities, go to pino too. */
export const temporalLogger: Logger = {
  log: (level, message, fields) => at(level.toLowerCase() as Level)(message, fields),
  trace: at('trace'),
  debug: at('debug'),
  info: at('info'),
  warn: at('warn'),
  error: at('error'),
};
