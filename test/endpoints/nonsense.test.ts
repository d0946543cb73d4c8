import { randomUUID } from 'node:crypto';
import { Context } from '@temporalio/activity';
import { callTool } from '../../activities/tools/call-tool';
import { takeTurn } from '../../activities/turn';
import type { AgentSpec, ToolResult } from '../../protocol/step';
import type { AgentInput, AgentState } from '../../record/agent';
import { actOn, firstState } from '../../record/agent-state';
import { Home } from '../../storage/home';
import { useWorld } from '../support/world';
import { type ChatReply, type ChatRequest, type ChatService, startChatService } from './chat-service';

const world = useWorld();

let chat: ChatService;

const call = (name: string, input: object | string): ChatReply => ({ tools: [{ name, input }] });
const READ = call('read', { file_path: 'a.txt' });
const FULL = { error: { status: 400, message: 'The request exceeds the available context size' } };
const isCompaction = ({ body }: ChatRequest) => !body.tools;

/** Runs an agent's activities as its workflow does, with no server, on a free model and with default settings. */
async function endingOf(script: ChatService['script']) {
  chat.requests.length = 0;
  chat.script = script;
  const { path: project, env } = world.project({
    '.tenuto/config.yaml': `endpoints: {local: {url: "${chat.url}/open", model: gpt-small}}`,
    'a.txt': 'A',
    'b.txt': 'B',
  });
  const home = new Home(world.tenutoHome);
  await home.environments.save('run', { shell: env as Record<string, string>, dotenv: {} });
  const worker = { home, project, name: 'worker', features: { toolHooks: [] } } as never;
  const step = {
    run: 'run',
    project,
    cwd: project,
    environment: 'run',
    secrets: [],
    spool: `run/${randomUUID()}`,
  };
  const info = { attempt: 1, activityId: step.spool };
  jest
    .spyOn(Context, 'current')
    .mockImplementation(() => ({ info, cancellationSignal: new AbortController().signal }) as Context);
  // On a busy machine, a round could take long enough to pass for a wait.
  jest.spyOn(Date, 'now').mockReturnValue(Date.now());

  const persona: AgentSpec = { runner: 'local', base: 'Explore', instructions: '', readOnly: true, env: [] };
  const state = firstState({ name: 'local', prompt: 'Look.', expectation: {} }) as AgentState;
  while (chat.requests.length < 300) {
    const request = { ...state, persona, spent: state.usage, remainingUsd: 20 };
    const turn = await takeTurn(worker, { ...request, context: { ...step, part: state.parts } });
    const ending = actOn(turn, { state, persona, expectation: {} } as AgentInput);
    if (ending) return ending;
    if (turn.next !== 'tools') continue;
    const results: ToolResult[] = [];
    for (const [index, { summary }] of turn.calls.entries()) {
      const toolRequest = { persona, conversation: turn.conversation, index, summary };
      results.push({
        blob: await callTool(worker, { ...toolRequest, context: { ...step, part: state.parts++ } }),
      });
    }
    state.message = { results };
  }
  throw new Error('The agent was not stopped.');
}

beforeAll(async () => void (chat = await startChatService()));
afterEach(() => jest.restoreAllMocks());
afterAll(() => chat.close());

test.each<[string, ChatService['script'], RegExp, number]>([
  [
    'a cycle of calls',
    ({ turn }) => (turn % 2 ? READ : call('read', { file_path: 'b.txt' })),
    /stuck: 50 turns/,
    52,
  ],
  ['calls of tools that do not exist', ({ turn }) => call(`tool${turn}`, {}), /stuck: 50 turns/, 50],
  ['calls with no name', () => call('', {}), /11 turns.*named no tool/, 11],
  ['malformed arguments', () => call('read', '{file_path'), /11 turns.*not a JSON object/, 11],
  ['empty replies', () => '', /11 turns.*it was empty/, 11],
  [
    'a reply that repeats',
    () => ({ endless: () => ({ content: 'la '.repeat(500) }) }),
    /repeated itself/,
    11,
  ],
  ['a reply that is always cut off', () => ({ text: 'and', finish: 'length' }), /11 turns.*cut off/, 11],
  [
    'a compaction that never makes room',
    (request) => (isCompaction(request) ? 'Read a.txt.' : request.turn === 1 ? READ : FULL),
    /stuck: the same calls have filled the model's context 5 times/,
    15,
  ],
])('%s fails the step', async (_, script, error, requests) => {
  expect(await endingOf(script)).toMatchObject({ passed: false, error: expect.stringMatching(error) });
  expect(chat.requests).toHaveLength(requests);
});

test('a model that heeds the warning goes on', async () => {
  const isWarned = ({ body }: ChatRequest) =>
    /A\s+\[Tenuto: 10 turns/.test(`${body.messages.at(-1)?.content}`);
  expect((await endingOf((request) => (isWarned(request) ? 'It says A.' : READ))).output).toBe('It says A.');
  expect(chat.requests).toHaveLength(12);
});

test('an agent that fills its context again and again with new work goes on, unwarned', async () => {
  let lines = 0;
  const ending = await endingOf((request) => {
    if (isCompaction(request)) return 'Notes.';
    if (request.turn > 1) return FULL;
    return lines < 8 ? call('read', { file_path: 'a.txt', limit: ++lines }) : 'Done.';
  });
  expect(ending.output).toBe('Done.');
  expect(JSON.stringify(chat.requests)).not.toContain('[Tenuto:');
});

test('a model that means its reply to be empty can say so', async () => {
  const wordIn = ({ body }: ChatRequest) =>
    /reply with (\S+) alone/.exec(`${body.messages.at(-1)?.content}`)?.[1];
  expect(await endingOf((request) => wordIn(request) ?? '')).toMatchObject({ passed: true, output: '' });
  expect(chat.requests).toHaveLength(2);
  expect((await endingOf(() => '(empty)')).output).toBe('(empty)');
});

test('a model that thinks up to the length limit is told that', async () => {
  const replies = [{ text: '<think>Hm, and', finish: 'length' }, 'Done.'];
  expect((await endingOf(() => replies.shift()!)).output).toBe('Done.');
  expect(chat.requests[1].body.messages.at(-1)?.content).toContain('before it said anything');
});

test('empty notes do not replace a conversation', async () => {
  const replies = [READ, FULL, '', FULL, 'It says A.', 'Done.'];
  expect((await endingOf(() => replies.shift()!)).output).toBe('Done.');
  expect(chat.requests.at(-1)?.body.messages[1].content).toContain('It says A.');
});

test.each([[''], [call('', {}), ' two']])('a reply that was cut off keeps its start: %j', async (...rest) => {
  const replies = [{ text: 'One', finish: 'length' }, ...rest];
  expect((await endingOf(() => replies.shift()!)).output).toBe(`One${rest.at(-1)}`);
});
