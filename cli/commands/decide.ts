import type { Command } from 'commander';
import type { Reply } from '../../index';
import type { ExitCode } from '../exit';
import { reply } from '../reply';
import type { JsonOption } from '../terminal/output';

/** `approve`, `reject` and `retry`. */
export default function decide(
  run: string,
  question: string | undefined,
  options: JsonOption & { message?: string },
  command: Command,
): Promise<ExitCode> {
  return reply(
    run,
    { question, decision: command.name() as Reply['decision'], note: options.message },
    options,
  );
}
