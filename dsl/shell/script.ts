import { readList } from './commands';
import { Findings } from './findings';
import { ShellReader, Unreadable } from './reader';
import { HOLE } from './word';

export interface Script extends Pick<Findings, 'refusals' | 'inPrograms'> {
  script: string;
}

const UNREADABLE = 'in a command whose quotes or brackets cannot be followed';

/**
 * Joins the parts of a command into a script, where the nth `null` becomes an expansion of the shell
 * variable `__tenuto_n`. Bash never parses the result of an expansion, so a value stays text unless the
 * command itself hands it to something that does. Those values are refused.
 */
export function toScript(parts: (string | null)[]): Script {
  const text = parts.map((part) => part ?? HOLE).join('');
  const findings = new Findings();
  const { refusals, inPrograms } = findings;
  if (!parts.includes(null)) return { script: text, refusals, inPrograms };
  try {
    // In a loop or a function, a shell variable can be used above the place where it gets a value.
    readList(new ShellReader(text, findings), 'end');
    const reader = new ShellReader(text, findings);
    readList(reader, 'end');
    return { script: reader.script(), refusals, inPrograms };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (refusals.size === 0) findings.refuse([0], UNREADABLE);
    return { script: '', refusals, inPrograms };
  }
}
