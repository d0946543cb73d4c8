import type { Inspection } from '../inspection';
import { holds } from '../syntax';
import { FlowNames } from './in-flow';
import { mentionsInTest } from './in-test';
import type { Mention } from './mention';

interface Names {
  /** One for each of the inspection's records. */
  flows: FlowNames[];
  /** In the file, and in those that it uses. Their order does not depend on how anything is named. */
  mentions: Mention[];
}

const known = new WeakMap<Inspection, Names>();

export function namesOf(inspection: Inspection): Names {
  const names = known.get(inspection) ?? findNames(inspection);
  known.set(inspection, names);
  return names;
}

function findNames(inspection: Inspection): Names {
  const { records, surroundings, isTest } = inspection.tested;
  const flows = records.map((record) => new FlowNames(record, surroundings));
  const inFlows = flows.flatMap(({ mentions }) => mentions);
  if (!inspection.isTest) return { flows, mentions: inFlows };
  // Nothing can call the flow text of a test.
  const mentions = inFlows.filter(
    ({ named }) => !(isTest && named.kind === 'flow' && named.path === inspection.path),
  );
  return { flows, mentions: [...mentions, ...mentionsInTest(inspection, flows)] };
}

export function mentionAt(inspection: Inspection, offset: number): Mention | undefined {
  const own = namesOf(inspection).mentions.filter(
    ({ path, span }) => path === inspection.path && span.end > span.start,
  );
  // The cursor may also stand on the `$` or `@` before a name.
  const isOnMark = /[$@]/.test(inspection.source.text.charAt(offset));
  return own.find(({ span }) => holds(span, isOnMark ? offset + 1 : offset));
}

/** Each place once, though several flows may have led to it. */
export function distinct(mentions: Mention[]): Mention[] {
  return [...new Map(mentions.map((one) => [`${one.span.start} ${one.span.end} ${one.path}`, one])).values()];
}

export function definitionsOf({ named }: Mention, inspection: Inspection): Mention[] {
  const all = distinct(namesOf(inspection).mentions.filter((one) => one.named.id === named.id));
  const definitions = all.filter(({ defines }) => defines);
  // A parameter in capitals is brought in by its first use.
  if (named.kind === 'param' && definitions.length === 0)
    return all.filter(({ path }) => named.id.startsWith(`${path} `)).slice(0, 1);
  return named.kind === 'flow' ? definitions.slice(-1) : definitions;
}
