import { type CostRow, type Dimension, groupBy } from '../../../features/cost/rows';
import { folderName } from '../data/browser';

/** More colours than this cannot be told apart, so the rest share one. */
const COLOURS = 6;

export type Split = Exclude<Dimension, 'day'>;

export interface Series extends CostRow {
  name: string;
  label: string;
  /** The class that gives it its colour. */
  colour: string;
}

/** The dearest first. */
export function seriesOf(rows: CostRow[], split: Split): Series[] {
  const groups = groupBy(rows, [split]);
  const shortNames = groups.map((row) => folderName(row[split] ?? ''));
  const isUnique = (short: string): boolean => shortNames.indexOf(short) === shortNames.lastIndexOf(short);
  return groups.map((row, index) => {
    const name = row[split] ?? '';
    const short = folderName(name);
    const label = split === 'project' && isUnique(short) ? short : name;
    return { ...row, name, label, colour: index < COLOURS ? `series-${index}` : 'series-rest' };
  });
}
