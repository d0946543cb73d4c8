import { writeFileSync } from 'node:fs';
import type { Variables } from '../../project/variables';
import { shellWord } from '../../protocol/shell';
import type { Spool } from '../../storage/spool';
import { bashOf } from './job';

// The script and its values go by file, since an argument is limited to 128 KB. The file of values is
// emptied once read, because it may hold secrets.
const LOADER =
  '. "$1/values"; : > "$1/values"; __tenuto_script=$(< "$1/script"); shift; eval "$__tenuto_script"';

/** The arguments that run `script` with each of `values` in the shell variable `__tenuto_<index>`. */
export function scriptArgv(spool: Spool, env: Variables, script: string, values: string[] = []): string[] {
  const assignments = values.map((value, index) => `__tenuto_${index}=${shellWord(value)}\n`);
  writeFileSync(spool.file('values'), assignments.join(''), { mode: 0o600 });
  writeFileSync(spool.file('script'), script);
  return [bashOf(env), '-c', LOADER, 'bash', spool.path];
}
