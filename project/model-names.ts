import type { Argument, Call, CompiledFlow, Condition, Flow, Node, Position } from '../dsl/compiled-flow';
import { isSlip } from '../dsl/spelling';
import { childrenOf } from '../dsl/walk';
import { ALIASES, ANTHROPIC, withoutContextMark } from './models';
import type { Settings } from './settings/schema';

/** The runners whose models Tenuto knows. To any other, a name means what its service says. */
const CLAUDE_RUNNERS = [ANTHROPIC, 'claude'];
const NOT_YET_KNOWN = '?';
const FAMILIES = [...ALIASES.keys(), 'mythos'];

export interface ModelSlip {
  file: string;
  at: Position;
  message: string;
}

type ModelSettings = Partial<Pick<Settings, 'runner' | 'model' | 'fastModel' | 'fallbackModels' | 'prices'>>;

/** A flow, with the parameters that it is given. One whose value is known only during the run is `undefined`. */
interface Site {
  flow: Flow;
  given: Record<string, string | undefined>;
}

/** The name that this one is a slip of. A number is never taken for a slip, since it may be a newer version. */
export function modelMeantBy(written: string): string | undefined {
  const typed = withoutContextMark(written);
  const name = typed.toLowerCase();
  if (ALIASES.has(name)) return undefined;
  const alias = [...ALIASES.keys()].find((one) => isSlip(name, one));
  if (alias) return alias;

  const words = ['claude', ...FAMILIES];
  const mended = name.replace(/[a-z]+/g, (word) => words.find((one) => isSlip(word, one)) ?? word);
  const bare = (id: string): string => id.replace(/^claude|[-_. ]/g, '');
  const known = [...ALIASES.values()].find((id) => bare(id) === bare(mended));
  if (known) return known === typed ? undefined : known;
  const isClaude = new RegExp(`\\bclaude-([\\d.]+-)*(${FAMILIES.join('|')})\\b`).test(mended);
  return isClaude && mended !== name ? mended : undefined;
}

/** The misspelt models that a flow's steps would ask for, and those of the settings if any step would use them. */
export function modelSlips(
  compiled: CompiledFlow,
  given: Site['given'],
  settings: ModelSettings,
): ModelSlip[] {
  const slips = new Map<string, ModelSlip>();
  for (const [node, site] of modelSteps(compiled.body, { flow: compiled, given })) {
    const { runner = settings.runner ?? ANTHROPIC, model } = choiceOf(node, compiled, site);
    if (!CLAUDE_RUNNERS.includes(runner)) continue;
    const [{ file }, { at }] = [site.flow, node];
    for (const [source, name] of namesFor(model, settings)) {
      const meant = !Object.hasOwn(settings.prices ?? {}, name) && modelMeantBy(name);
      const message = `unknown model \`${name}\`${source}; did you mean \`${meant}\`? If it is right, add it to the setting \`prices\``;
      if (meant && !slips.has(message))
        slips.set(message, { file, at, message: `${file}:${at.line}: ${message}` });
    }
  }
  return [...slips.values()];
}

function* modelSteps(node: Node, site: Site): Iterable<[Node, Site]> {
  if ('agent' in node || asksModel(node)) yield [node, site];
  const inner = node.kind === 'call' ? siteOf(node, site) : site;
  for (const child of childrenOf(node)) yield* modelSteps(child, inner);
}

function siteOf(call: Call, caller: Site): Site {
  const given = Object.entries(call.arguments).map(([name, value]) => [name, textOf(value, caller)] as const);
  return { flow: call.flow, given: Object.fromEntries(given) };
}

/** Each name, after the words that say where it stands. */
function namesFor(own: string | undefined, settings: ModelSettings): (readonly [string, string])[] {
  const isForClaude = CLAUDE_RUNNERS.includes(settings.runner ?? ANTHROPIC);
  const keys = isForClaude
    ? (['model', 'fastModel', 'fallbackModels'] as const)
    : (['fallbackModels'] as const);
  return [
    ...(own ? [['', own] as const] : []),
    ...keys.flatMap((key) =>
      [settings[key] ?? []].flat().map((name) => [` in the setting \`${key}\``, name] as const),
    ),
  ];
}

function asksModel(node: Node): boolean {
  const tests = 'arms' in node ? (node.arms ?? []).flatMap((arm) => arm.tests) : [];
  return tests.some(({ condition }) => needsModel(condition));
}

function needsModel(condition: Condition): boolean {
  if (condition.kind === 'not') return needsModel(condition.condition);
  return 'conditions' in condition ? condition.conditions.some(needsModel) : condition.kind === 'model';
}

/** What a step asks for, as far as that is known before the run. */
function choiceOf(node: Node, { agents }: CompiledFlow, site: Site): { runner?: string; model?: string } {
  if (!('agent' in node)) return {};
  const own = { runner: agents[node.agent]?.runner, model: node.model };
  if (!('using' in node) || !node.using) return own;
  const using = 'fields' in node.using ? node.using.fields : { agent: node.using };
  const text = using.agent && textOf(using.agent, site)?.trim();
  if (using.agent && text === undefined) return { runner: NOT_YET_KNOWN };
  const given = text?.startsWith('{') ? fieldsIn(text) : { agent: text };
  const field = (name: string): string | undefined => {
    const value = given[name];
    return (typeof value === 'string' && value.trim()) || undefined;
  };
  const model = using.model ? textOf(using.model, site)?.trim() : field('model');
  return { runner: field('agent') ?? own.runner, model: model || own.model };
}

function fieldsIn(json: string): Record<string, unknown> {
  try {
    return JSON.parse(json) as Record<string, unknown>;
  } catch {
    return { agent: NOT_YET_KNOWN };
  }
}

/** Absent if it is no text, or needs a variable. */
function textOf(argument: Argument, { flow, given }: Site): string | undefined {
  if (!('text' in argument)) return undefined;
  const parts = argument.text.map((part) => {
    if (typeof part === 'string') return part;
    if (!('param' in part)) return undefined;
    if (Object.hasOwn(given, part.param)) return given[part.param];
    return part.default ?? flow.params.find(({ name }) => name === part.param)?.default;
  });
  return parts.includes(undefined) ? undefined : parts.join('');
}
