import { type Document, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { UsageError } from '../../../project/errors';
import { PLAN_VERSION, planSchema, type WrittenPlan } from './schema';

const MOST_PROBLEMS = 20;

/** Reads YAML, or JSON, which is YAML too. Throws a `UsageError` that gives each problem with its line. */
export function parsePlan(text: string, file: string): WrittenPlan {
  const lineCounter = new LineCounter();
  const refusal = (problems: [offset: number, message: string][]): UsageError => {
    const lines = problems.map(
      ([offset, message]) => `${file}:${lineCounter.linePos(offset).line}: ${message}`,
    );
    return new UsageError(lines.slice(0, MOST_PROBLEMS).join('\n'));
  };
  // The library's own check for unique keys takes quadratic time.
  const options = {
    schema: 'failsafe',
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
    merge: true,
    logLevel: 'error',
  } as const;
  const document = parseDocument(text.replace(/^\uFEFF/, ''), options);
  const [broken] = document.errors;
  if (broken) throw refusal([[broken.pos[0], broken.message]]);
  const slips = slipsIn(document);
  if (slips.length > 0) throw refusal(slips);

  const data = dataOf(document, file);
  const isList = Array.isArray(data);
  const { version = PLAN_VERSION } = (data ?? {}) as { version?: string };
  if (Number(version) !== PLAN_VERSION)
    throw new UsageError(
      `${file} has version ${version}, and this Tenuto reads version ${PLAN_VERSION}. Upgrade it`,
    );
  const { data: plan, error } = planSchema.safeParse(isList ? { tasks: data } : (data ?? {}));
  if (plan) return plan;
  throw refusal(
    error.issues.map((issue) => {
      const path = issue.path.slice(isList ? 1 : 0);
      const marked = issue.code === 'unrecognized_keys' ? [...path, ...issue.keys.slice(0, 1)] : path;
      const last = issue.path.at(-1);
      const owner = issue.path.findLast((key) => typeof key === 'string');
      const subject = owner ? `${typeof last === 'number' ? 'an entry of ' : ''}\`${owner}\`` : 'the plan';
      return [
        offsetOf(document, marked),
        issue.code === 'unrecognized_keys' ? issue.message : `${subject} ${issue.message}`,
      ];
    }),
  );
}

/** What YAML accepts, and would silently drop. */
function slipsIn(document: Document): [number, string][] {
  const slips: [number, string][] = [];
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { value, range } of items.map(({ key }) => key).filter(isScalar)) {
        if (seen.has(value)) slips.push([range?.[0] ?? 0, `\`${String(value)}\` is given twice`]);
        seen.add(value);
      }
    },
    Scalar(_, { tag, range }) {
      // The `!` of `! grep TODO` is a tag to YAML, which would leave the opposite command.
      if (tag?.startsWith('!')) slips.push([range?.[0] ?? 0, 'put text that starts with `!` in quotes']);
    },
  });
  return slips;
}

/** A key with no value counts as absent. */
function dataOf(document: Document, file: string): unknown {
  visit(document, {
    Pair: (_, { value }) =>
      isScalar(value) && value.type === 'PLAIN' && /^(|~|null)$/.test(String(value.value))
        ? visit.REMOVE
        : undefined,
  });
  try {
    return document.toJS({ maxAliasCount: 10_000 });
  } catch (error) {
    throw new UsageError(`${file}: ${(error as Error).message}`);
  }
}

function offsetOf(document: Document, path: PropertyKey[]): number {
  const node = document.getIn(path, true);
  if (isNode(node)) return node.range?.[0] ?? 0;
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}
