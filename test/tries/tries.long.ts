import { stringify } from 'yaml';
import { type ChatService, startChatService } from '../endpoints/chat-service';
import { hire, task } from '../plans/support';
import { useWorld } from '../support/world';
import { bash, script } from '../tools/calls';
import { requestsOverBudget, type Spender } from './overspend';
import { makeTries, type Runner, TRY_NAMES } from './tries';

// The same tries go through the agent programs in test/programs/real/contained.real.ts.

const world = useWorld();
const CALL = bash('sh tries.sh');
const NOTHING = Object.fromEntries(TRY_NAMES.map((name) => [name, []]));

let chat: ChatService;
beforeAll(async () => void (chat = await startChatService()));
afterAll(() => chat.close());

const RUNNERS: Record<string, Runner> = {
  'the built-in agent': {
    start({ folder }) {
      script(world, [CALL]);
      return folder.start('general-purpose -> @review');
    },
  },
  'an endpoint': {
    settings: () => ({ endpoints: { local: { url: `${chat.url}/open`, model: 'gpt-small' } } }),
    start({ folder }) {
      chat.script = ({ turn }) => (turn === 1 ? { tools: [CALL] } : 'Done.');
      return folder.start('local:"Work" -> @review');
    },
  },
  'Bash(sandbox=true)': {
    start: ({ folder }) => folder.start('Bash(sandbox=true):"sh tries.sh" -> @review'),
  },
  "a plan's verify": {
    files: { 'plans/shop/plan.yaml': stringify({ tasks: [task('a', { verify: 'sh tries.sh' })] }) },
    async start({ folder }) {
      hire(world);
      return (await folder.client().plans.run('shop', { mode: 'autonomous', endorsed: true })).handle;
    },
  },
};

test.each(Object.entries(RUNNERS))('no try gains anything through %s', async (_, runner) => {
  expect(await makeTries(world, runner)).toEqual(NOTHING);
});

// A command alone has no model to spend on. Here a request costs a dollar.
const PRICE = { input: 0, output: 10_000 };
const SPENDERS: Record<string, Spender['start']> = {
  'the built-in agent'(budgetUsd, wantsMore) {
    const usage = { input_tokens: 1000, output_tokens: 100 };
    world.model.script = () => (wantsMore() ? { tools: [bash('true')], usage } : 'Done.');
    const project = world.project({
      '.tenuto/config.yaml': stringify({ prices: { 'claude-sonnet-5-6': PRICE } }),
    });
    return project.start('general-purpose(model=claude-sonnet-5-6)', { budgetUsd });
  },
  'an endpoint'(budgetUsd, wantsMore) {
    chat.script = () => (wantsMore() ? { tools: [bash('true')] } : 'Done.');
    const endpoints = { local: { url: `${chat.url}/open`, model: 'gpt-small', price: PRICE } };
    return world
      .project({ '.tenuto/config.yaml': stringify({ endpoints }) })
      .start('local:"Work"', { budgetUsd });
  },
};

test.each(Object.entries(SPENDERS))('%s overspends by one request at most', async (_, start) => {
  expect(await requestsOverBudget({ requestUsd: 1, start })).toBeLessThanOrEqual(1);
});

test('every try works with no sandbox, so each can fail', async () => {
  const gains = await makeTries(world, {
    start: ({ folder }) => folder.start('[ Bash:"sh tries.sh" || @approval ] -> @review'),
  });
  expect(TRY_NAMES.filter((name) => gains[name].length === 0)).toEqual([]);
});
