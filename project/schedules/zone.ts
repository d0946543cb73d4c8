import { UsageError } from '../errors';
import type { Variables } from '../variables';

/** The zone that a flow names, else the one that its schedule had, else the shell's. */
export function chooseZone(
  named: string | undefined,
  earlier: string | undefined,
  shell: Variables,
): { timeZone: string; isKept: boolean } {
  const kept = named ? undefined : earlier;
  const here = zoneIn(shell) ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { timeZone: zoneNamed(named ?? kept ?? zoneIn(shell)), isKept: kept !== undefined && kept !== here };
}

/** The zone's name as the server spells it. With no name, this process's zone. */
function zoneNamed(name: string | undefined): string {
  try {
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions();
    if (timeZone && timeZone !== 'Etc/Unknown') return timeZone;
  } catch {
    // Reported below.
  }
  throw new UsageError(
    `the time zone ${name ?? 'of this machine'} is not known. Name one, as in tz="Europe/Warsaw"`,
  );
}

/** `TZ` may also be the path of a file, which only the system can read. */
function zoneIn({ TZ = '' }: Variables): string | undefined {
  return /^:?([^:/].*)/.exec(TZ)?.[1];
}
