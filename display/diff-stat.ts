import { printableLine } from './printable';
import type { Colors } from './terminal';
import { counted } from './words';

const MOST_COLUMNS = 60;

interface FileCounts {
  path: string;
  status: string;
  additions: number | null;
  deletions: number | null;
}

/** A line for each of the first files, and one that sums them all up. */
export function statLines(
  files: FileCounts[],
  colors: Pick<Colors, 'green' | 'red' | 'dim'>,
  most = Infinity,
): string[] {
  const first = files.slice(0, most).map((file) => ({ ...file, path: printableLine(file.path) }));
  const width = Math.min(
    MOST_COLUMNS,
    first.reduce((widest, { path }) => Math.max(widest, path.length), 0),
  );
  const sum = (key: 'additions' | 'deletions'): number =>
    files.reduce((all, file) => all + (file[key] ?? 0), 0);
  const counts = (additions: number, deletions: number): string =>
    `${colors.green(`+${additions}`)} ${colors.red(`-${deletions}`)}`;
  return [
    ...first.map(({ path, status, additions, deletions }) => {
      const size = additions === null || deletions === null ? 'binary' : counts(additions, deletions);
      return `${path.padEnd(width)}  ${size}${status === 'modified' ? '' : colors.dim(`  ${status}`)}`;
    }),
    ...(files.length > most ? [colors.dim(`… and ${files.length - most} more`)] : []),
    `${counted(files.length, 'file')} changed, ${counts(sum('additions'), sum('deletions'))}`,
  ];
}
