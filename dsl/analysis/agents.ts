import type { Agent, BuiltInAgent } from '../compiled-flow';
import { PROGRAM_NAMES } from '../programs';
import { type Span, textOf } from '../source/source';
import { keyMeantBy } from '../spelling';
import type { Data, Field } from '../syntax/data';
import type { Piece } from '../syntax/text';
import { BUILT_IN_AGENTS, builtInAgent } from './built-in-agents';
import { piecesOfData } from './constants';
import type { FlowContext } from './context';
import { type Reader, readValue } from './options';
import { fixed, model, toolNames } from './readers';
import { isVariable, type Site, templateOf } from './templates';

const GENERAL = { base: 'general-purpose', instructions: [], readOnly: false } satisfies Partial<Agent>;
export const AGENT_SETTINGS = ['base', 'model', 'tools'];
const baseName = fixed('the name of an agent, such as "Explore"', (text) => text.trim() || undefined);

/** The agent that a step names. A name that nobody defined is a role, unless it is a slip. */
export function agentNamed(name: string, span: Span, site: Site): Agent {
  const agent = usable(findAgent(name, site), span, site.flow) ?? role(name, span, site.flow);
  site.flow.observer?.agent(site.flow, agent, span);
  return agent;
}

function usable(agent: Agent | undefined, span: Span, { host, reporter }: FlowContext): Agent | undefined {
  const reason = agent?.origin === 'file' && host.agentFiles.get(agent.name)?.problem;
  if (reason) reporter.report(span, 'unreadable-agent', { name: agent.name, reason });
  return agent;
}

export function findAgent(name: string, site: Site): Agent | undefined {
  const { symbols } = site.flow;
  const plain = name.replace(/^\$/, '');
  const temporary = symbols.temporaryAgents.get(plain);
  const lasting = name.startsWith('$') && temporary ? undefined : lastingAgent(plain, site.flow);
  if (lasting || temporary) return lasting ?? (temporary && temporaryAgent(temporary, site));
  return name.includes(':') ? findAgent(withoutPlugin(name), site) : undefined;
}

export function builtIn(name: BuiltInAgent, { agents }: FlowContext): Agent {
  const { readOnly } = BUILT_IN_AGENTS[name];
  return agents.share(`built-in ${name}`, () => ({
    ...GENERAL,
    name,
    origin: 'built-in',
    base: name,
    readOnly,
  }));
}

/** An agent that exists outside the flow. As in Claude Code, an agent file wins over a built-in agent. */
function lastingAgent(name: string, flow: FlowContext): Agent | undefined {
  const { host, agents } = flow;
  const file = host.agentFiles.get(name);
  if (file) {
    const { model, tools, disallowedTools, readOnly = false, limits, skills, instructions } = file;
    const create = (): Agent => ({
      ...GENERAL,
      name,
      origin: 'file',
      instructions: instructions ? [instructions] : [],
      model,
      tools,
      disallowedTools,
      skills,
      readOnly,
      limits,
    });
    return agents.share(`file ${name}`, create);
  }
  const base = builtInAgent(name);
  if (base) return builtIn(base, flow);
  const program = PROGRAM_NAMES.find((program) => program === name.toLowerCase());
  const runner = program ?? (host.endpoints.has(name) ? name : undefined);
  if (runner === undefined) return undefined;
  return agents.share(`runner ${runner}`, () => ({
    ...GENERAL,
    name: runner,
    origin: program ? 'program' : 'endpoint',
    runner,
  }));
}

function role(written: string, span: Span, { symbols, reporter, agents }: FlowContext): Agent {
  const name = withoutPlugin(written);
  const meant = symbols.meantBy(name) ?? (name === written ? undefined : symbols.meantBy(written));
  if (name.startsWith('$') && symbols.constants.has(name.slice(1)))
    reporter.report(span, 'constant-as-step', { name });
  else if (meant) reporter.report(span, 'name-slip', { name: written, meant });
  else reporter.report(span, 'role', { name: written });
  const instructions = [`Your role in this workflow: ${name.replace(/^\$/, '')}.`];
  return agents.share(`role ${name}`, () => ({ ...GENERAL, name, origin: 'role', instructions }));
}

function withoutPlugin(name: string): string {
  return name.slice(name.lastIndexOf(':') + 1);
}

function temporaryAgent({ name, value }: Field, site: Site): Agent {
  const { settledAgents, expansion } = site.flow;
  const settled = settledAgents.get(name.text);
  if (settled) return settled;

  const fields = value.kind === 'record' ? value.fields : [{ name: { ...name, text: 'prompt' }, value }];
  refuseSlips(fields, site.flow);
  const field = (key: string): Data | undefined =>
    fields.find(({ name }) => name.text.toLowerCase() === key)?.value;
  const setting = <T>(key: string, reader: Reader<T>): T | undefined => {
    const data = field(key);
    return data && readValue(data, site, key, reader);
  };

  const base = baseAgent(setting('base', baseName), field('base')?.span ?? name.span, site);
  const own = setting('model', model);
  const pieces = instructionsOf(base, fields);
  const agent: Agent = {
    ...base,
    name: `$${name.text}`,
    origin: 'temporary',
    instructions: templateOf(pieces, site, 'warn'),
    model: own === 'inherit' ? undefined : (own ?? base.model),
    tools: setting('tools', toolNames) ?? base.tools,
  };
  // Whether a variable is set depends on where the agent is used.
  if (agent.instructions.some(isVariable))
    expansion.count(name.span, { characters: JSON.stringify(agent).length });
  else settledAgents.set(name.text, agent);
  return agent;
}

/** Any other field becomes instructions, so a slip of `base` or `tools` would give the agent every tool. */
function refuseSlips(fields: Field[], { reporter }: FlowContext): void {
  const seen = new Set<string>();
  for (const { name, value } of fields) {
    const key = name.text.toLowerCase();
    const meant = keyMeantBy(key, AGENT_SETTINGS, textOf(value.span));
    if (meant) reporter.report(name.span, 'key-slip', { name: name.text, meant });
    else if (seen.has(key) && AGENT_SETTINGS.includes(key))
      reporter.report(name.span, 'repeated-option', { name: key });
    seen.add(key);
  }
}

function baseAgent(name: string | undefined, span: Span, { flow }: Site): Agent {
  if (name === undefined) return builtIn('general-purpose', flow);
  const lasting = usable(lastingAgent(name, flow) ?? lastingAgent(withoutPlugin(name), flow), span, flow);
  if (lasting) flow.observer?.agent(flow, lasting, span);
  if (lasting || !flow.symbols.temporaryAgents.has(name.replace(/^\$/, '')))
    return lasting ?? role(name, span, flow);
  flow.reporter.report(span, 'temporary-base', { name });
  return builtIn('general-purpose', flow);
}

/** Paragraphs: the base's own instructions, the prompt, then each other field under its name. */
function instructionsOf(base: Agent, fields: Field[]): Piece[] {
  const isPrompt = ({ name }: Field): boolean => name.text.toLowerCase() === 'prompt';
  const others = fields.filter(
    (field) => !isPrompt(field) && !AGENT_SETTINGS.includes(field.name.text.toLowerCase()),
  );
  const paragraphs = [
    base.instructions.filter((part) => typeof part === 'string'),
    ...fields.filter(isPrompt).map(({ value }) => piecesOfData(value)),
    ...others.map(({ name, value }) => [`${name.text}:`, ...describe(value)]),
  ];
  return paragraphs
    .filter(({ length }) => length > 0)
    .flatMap((pieces, index) => (index > 0 ? ['\n\n', ...pieces] : pieces));
}

function describe(value: Data): Piece[] {
  if (value.kind === 'list') return value.items.flatMap((item) => ['\n-', ...describe(item)]);
  return [' ', ...piecesOfData(value)];
}
