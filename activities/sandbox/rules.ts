import { resolve } from 'node:path';
import { ancestorsOf, folded } from './paths';

export type Access = 'write' | 'read' | 'none';

/** Holds for a real path and all below it, unless a deeper rule says otherwise. */
export interface Rule {
  path: string;
  access: Access;
}

const STRICTNESS: Access[] = ['write', 'read', 'none'];

/** A command's sandbox asks its rules hundreds of times. */
const placesByRules = new WeakMap<readonly Rule[], Map<string, number>>();

export function rulesFor(access: Access, paths: string[]): Rule[] {
  return paths.map((path) => ({ path: resolve(path), access }));
}

/** One rule for each path, the strictest, in the order that lets each override those before it. */
export function inOrder(rules: Rule[]): Rule[] {
  const sorted = rules.toSorted(
    (left, right) =>
      left.path.length - right.path.length ||
      STRICTNESS.indexOf(left.access) - STRICTNESS.indexOf(right.access),
  );
  return [...new Map(sorted.map((rule) => [rule.path, rule])).values()];
}

/** Where both have a rule for one path, that of `overrides` counts. */
export function withRules(rules: Rule[], overrides: Rule[]): Rule[] {
  const kept = rules.filter(({ path }) => !overrides.some((one) => one.path === path));
  return inOrder([...kept, ...overrides]);
}

/** `rules` are in order. What none of them covers can be read. */
export function accessTo(path: string, rules: readonly Rule[]): Access {
  const places = placesByRules.get(rules) ?? new Map(rules.map((rule, place) => [folded(rule.path), place]));
  placesByRules.set(rules, places);
  const name = folded(resolve(path));
  const last = Math.max(...[name, ...ancestorsOf(name)].map((one) => places.get(one) ?? -1));
  return rules[last]?.access ?? 'read';
}

/** The writable folders above guarded paths. Renaming one would move what it holds out from under its rule. */
export function foldersToPin(guarded: string[], rules: Rule[]): string[] {
  return [...new Set(guarded.flatMap(ancestorsOf))].filter((folder) => accessTo(folder, rules) === 'write');
}
