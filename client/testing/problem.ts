import { nearest } from '../../dsl';
import { TenutoError } from '../../project/errors';

/** The test itself is wrong or incomplete, whatever the flow does. */
export class TestProblem extends TenutoError {
  override name = 'TestProblem';
}

const MOST_LISTED = 12;

/** Ends a sentence about an unknown name with the nearest known one, or else with all of them. */
export function suggest(typed: string, candidates: Iterable<string>): string {
  const known = [...new Set(candidates)];
  const meant = nearest(typed, known);
  if (meant !== undefined) return `; did you mean \`${meant}\`?`;
  const listed = known.slice(0, MOST_LISTED).map((name) => `\`${name}\``);
  if (known.length > MOST_LISTED) listed.push('…');
  return known.length > 0 ? `; choose from ${listed.join(', ')}` : '';
}
