import type { Analysis } from '../compile';
import type { Arm, Node } from '../compiled-flow';
import { code } from '../diagnostics/wording';
import { childrenOf } from '../walk';
import { type Part, type Reference, referencesOf } from './references';
import { NEW, type Range } from './splices';

/** A part of a flow, in terms of the text before the edit. */
interface Place {
  /** The same for a part before and after the edit. */
  key: string;
  offset: number;
  /** The arms that it stands in. */
  guards: Arm[];
}

const VERBS = {
  subject: ['is about', 'be about'],
  retry: ['shows and retries', 'show and retry'],
  variable: ['comes from', 'come from'],
  label: ['goes back to', 'go back to'],
  rivals: ['gives way to', 'give way to'],
} satisfies Record<Reference['kind'], [now: string, then: string]>;

const START: Place = { key: 'start', offset: 0, guards: [] };
const MOST_NAMED = 3;

/** What an edit does to the parts of a flow that it was not aimed at. */
export class Comparison {
  private readonly places = new Map<Part, Place>();
  private readonly olds = new Map<string, Part>();
  private readonly news = new Map<string, Part>();

  /** `origins` has the old offset of each character of the new text. */
  constructor(
    private readonly before: Analysis,
    private readonly after: Analysis,
    origins: number[],
  ) {
    this.locate(before, (offset) => offset, this.olds);
    this.locate(after, (offset) => origins[offset] ?? NEW, this.news);
  }

  /**
   * Where an arm ends depends on layout, so a small edit could put steps under other conditions. What the edit adds,
   * or has `moved`, belongs under those of the step at `anchor`.
   */
  keepsConditions(anchor?: number, moved?: Range): boolean {
    const isIncoming = (part: Part): boolean => {
      const { offset } = this.placeOf(part);
      return offset === NEW || (moved !== undefined && moved.start <= offset && offset < moved.end);
    };
    const guardsOf = (part?: Part): Arm[] => (part ? this.placeOf(part).guards : []);
    const target = [...this.olds.values()].find((part) => this.placeOf(part).offset === anchor);
    return [...this.news].every(([key, part]) => {
      if (!('name' in part)) return true;
      const old = this.olds.get(key);
      if (!isIncoming(part)) return this.isSame(guardsOf(old), guardsOf(part));
      if (!target) return true;
      const own = guardsOf(old ?? part).filter(isIncoming);
      return this.isSame([...guardsOf(target), ...own], guardsOf(part));
    });
  }

  /** One sentence for each reference that would lead elsewhere. What is `rewritten` by hand may refer to anything. */
  changedReferences(rewritten?: Range[]): string[] {
    const byKey = ({ compiled }: Analysis): Map<string, Reference> =>
      new Map(
        referencesOf(compiled.body).map((one) => [
          `${this.placeOf(one.of).key} ${one.kind} ${one.variable}`,
          one,
        ]),
      );
    const [olds, news] = [byKey(this.before), byKey(this.after)];
    return [...new Map([...news, ...olds])].flatMap(([key, { kind, of, variable }]) => {
      const [old, next] = [olds.get(key)?.to, news.get(key)?.to];
      const place = this.placeOf(of);
      const stays = this.olds.has(place.key) && this.news.has(place.key);
      const isMeant =
        rewritten &&
        (!old || rewritten.some(({ start, end }) => start <= place.offset && place.offset < end));
      if (!stays || isMeant || this.isSame(old ?? [], next ?? [])) return [];
      const what = `${variable ? `${code(variable)} in ` : ''}${this.nameOf(of)}`;
      const [now, then] = VERBS[kind];
      return `${what} ${now} ${this.namesOf(old)}, and would ${then} ${this.namesOf(next)}`;
    });
  }

  private locate(
    { compiled, document: { source } }: Analysis,
    originOf: (offset: number) => number,
    byKey: Map<string, Part>,
  ): void {
    const counts = new Map<string, number>();
    const add = (part: Part, type: string, guards: Arm[], use?: number): void => {
      const own = originOf(source.offsetOf(part.at));
      const name = `${type} ${use} ${own}`;
      counts.set(name, (counts.get(name) ?? 0) + 1);
      const key = `${name} ${counts.get(name)}`;
      this.places.set(part, { key, offset: use ?? own, guards });
      byKey.set(key, part);
    };
    // An action's steps are written once, so each copy is known by the `use` of the action.
    const visit = (node: Node, guards: Arm[], use?: number): void => {
      add(node, 'name' in node && node.kind !== 'label' ? 'step' : node.kind, guards, use);
      const arms = 'arms' in node ? (node.arms ?? []) : [];
      for (const arm of arms) add(arm, 'arm', guards, use);
      for (const [index, child] of node.kind === 'call' ? [] : childrenOf(node).entries()) {
        const arm = node.kind === 'best' ? arms[index] : arms.find(({ body }) => body === child);
        const offset = source.offsetOf(child.at);
        const isBody = node.kind === 'best' || arm !== undefined || 'body' in node;
        const isAction = child.kind === 'sequence' && !isBody && source.text[offset] === '@';
        visit(child, arm ? [...guards, arm] : guards, use ?? (isAction ? originOf(offset) : undefined));
      }
    };
    visit(compiled.body, []);
    this.places.set(compiled.body, START);
  }

  private placeOf(part: Part): Place {
    return this.places.get(part) ?? START;
  }

  private isSame(left: Part[], right: Part[]): boolean {
    const keysOf = (parts: Part[]): string => parts.map((part) => this.placeOf(part).key).join();
    return keysOf(left) === keysOf(right);
  }

  private nameOf(part: Part): string {
    if (this.placeOf(part) === START) return 'nowhere';
    const name = code(
      'tests' in part
        ? part.tests.map(({ text }) => `(${text})`).join(' ')
        : 'name' in part
          ? part.name
          : part.kind,
    );
    const { offset } = this.placeOf(part);
    return offset === NEW
      ? `the new ${name}`
      : `${name} on line ${this.before.document.source.positionOf(offset).line}`;
  }

  private namesOf(parts: Part[] = []): string {
    const names = parts.slice(0, MOST_NAMED).map((part) => this.nameOf(part));
    if (parts.length > MOST_NAMED) names.push(`${parts.length - MOST_NAMED} more`);
    return new Intl.ListFormat('en').format(names) || 'nothing';
  }
}
