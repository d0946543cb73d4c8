import { compile, renderDiagnostic } from '../../dsl';
import { MockEffects } from '../../features/flow-tests/mock-effects';
import { parseSpec } from '../../features/flow-tests/spec';
import { type Effects, interpret } from '../../interpreter';

interface Setup {
  /** The flows that `@call` can find. */
  flows?: Record<string, string>;
  /** In place of the mocks' own. */
  effects?: Partial<Effects>;
  params?: Record<string, string>;
  /** The rest is a flow test's front matter. */
  [key: string]: unknown;
}

export const fails = (error = 'red') => ({ $fail: error });
export const calls = (...each: unknown[]) => ({ $calls: each });

/** Compiles a flow and interprets it against mocks. */
export async function run(
  text: string,
  { flows = {}, effects: own, params = {}, ...frontMatter }: Setup = {},
) {
  const { compiled, diagnostics } = compile(
    { file: 'test.flow', text },
    { flow: (name) => ({ file: `${name}.flow`, text: flows[name] }) },
  );
  if (!compiled) throw new Error(diagnostics.map((one) => renderDiagnostic(one)).join('\n'));

  const spec = parseSpec(frontMatter);
  const effects = Object.assign(new MockEffects(compiled, spec), own);
  const spies = {
    agent: jest.spyOn(effects, 'agent'),
    command: jest.spyOn(effects, 'command'),
    activity: jest.spyOn(effects, 'activity'),
    ask: jest.spyOn(effects, 'ask'),
    decide: jest.spyOn(effects, 'decide'),
    notify: jest.spyOn(effects, 'notify'),
    observe: jest.spyOn(effects, 'observe'),
  };
  const { event, unattended, fallback } = spec;
  const flow = interpret(compiled, effects, { params, event, unattended, fallback });
  const ending = await flow.ending;
  const steps = effects.trace.steps();

  return {
    ...ending,
    vars: flow.variables(),
    steps,
    /** Step names between spaces, with the status of those that did not pass: `fix test:failed`. */
    path: steps
      .map(({ node, status }) => (status === 'passed' ? node.name : `${node.name}:${status}`))
      .join(' '),
    prompts: (name: string) => steps.filter(({ node }) => node.name === name).map(({ prompt }) => prompt),
    agents: spies.agent.mock.calls.map(([request]) => request),
    commands: spies.command.mock.calls.map(([request]) => request),
    activities: spies.activity.mock.calls.map(([request]) => request),
    questions: spies.ask.mock.calls.map(([request]) => request),
    decisions: spies.decide.mock.calls.map(([request]) => request),
    notifications: spies.notify.mock.calls.map(([, message]) => message),
    /** In the order of time: `+a` when a step starts, `-a` when it ends. */
    timeline: spies.observe.mock.calls
      .flatMap(([event]) =>
        !event.type.startsWith('step-')
          ? []
          : `${event.type === 'step-started' ? '+' : '-'}${event.execution.node.name}`,
      )
      .join(' '),
  };
}
