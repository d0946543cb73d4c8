import { z } from 'zod';
import { nearest } from '../dsl';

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

/** A map in a file that people write. */
export function strictMap<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const unknown = (key: string): string => `unknown key \`${key}\`${suggest(key, Object.keys(shape))}`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? issue.keys.map(unknown).join('\n') : 'must be a map',
  });
}
