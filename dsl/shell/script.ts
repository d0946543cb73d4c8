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
 * command itself hands it to something that does. Those values are refused, and so are the `input` values, if it
 * runs its standard input.
 */
export function toScript(parts: (string | null)[], input: number[] = []): Script {
  const text = parts.map((part) => part ?? HOLE).join('');
  const findings = new Findings();
  const { refusals, inPrograms } = findings;
  const hasValues = parts.includes(null);
  if (!hasValues && input.length === 0) return { script: text, refusals, inPrograms };
  const newReader = (): ShellReader => new ShellReader(text, findings, (inner) => readList(inner, ')'));
  try {
    // In a loop or a function, a shell variable can be used above the place where it gets a value.
    readList(newReader(), 'end', input);
    const reader = newReader();
    readList(reader, 'end', input);
    return { script: reader.script(), refusals, inPrograms };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    if (!hasValues) return { script: text, refusals, inPrograms };
    if (refusals.size === 0) findings.refuse([0], UNREADABLE);
    return { script: '', refusals, inPrograms };
  }
}
