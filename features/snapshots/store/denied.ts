import { GENERATED } from '../../../activities/limits/guards';
import { PathRules } from '../../../activities/limits/paths';
import { Places } from '../../../project/limits/places';
import type { Site } from './listing';
import { pathOf } from './names';

/**
 * A test for the files that the sandbox hides because of a `Read` rule. Commands can still change those that git
 * tracks or that builds make, so an undo needs them.
 */
export function deniedIn({ root, denied }: Site, tracked: string[]): (name: string) => boolean {
  if (!denied?.rules.length) return () => false;
  const rules = new PathRules(denied.rules, new Places(denied.workplace));
  const isDenied = (name: string): boolean => rules.at(pathOf(root, name).toString(), 'read') !== undefined;
  let inIndex: Set<string> | undefined;
  return (name) => {
    if (!isDenied(name) || (inIndex ??= new Set(tracked)).has(name)) return false;
    const parts = name.split('/');
    const generated = parts.findIndex((part) => GENERATED.test(part));
    return generated < 0 || (generated > 0 && isDenied(parts.slice(0, generated).join('/')));
  };
}
