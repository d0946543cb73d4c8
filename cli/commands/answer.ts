import { text as readAll } from 'node:stream/consumers';
import type { ExitCode } from '../exit';
import { reply } from '../reply';
import type { JsonOption } from '../terminal/output';

export default async function answer(
  run: string,
  first: string,
  second: string | undefined,
  options: JsonOption,
): Promise<ExitCode> {
  const [question, given] = second === undefined ? [undefined, first] : [first, second];
  // From stdin, a secret stays out of the shell's history.
  const text = given === '-' ? (await readAll(process.stdin)).replace(/\r?\n$/, '') : given;
  return reply(run, { question, text }, options);
}
