import { commitAll } from '../limits/support';
import { useWorld } from '../support/world';
import { failed, offeredTools, ok, resultsOf, write } from '../tools/calls';

const world = useWorld();

const FILES = {
  'src/billing.ts': 'export class Billing {\n  refundOrder(id: string) {\n    return id;\n  }\n}\n',
  'src/shop.ts':
    "import { Billing } from './billing';\n\nexport function cancelOrder() {\n  new Billing().refundOrder('1');\n}\n",
  'private/keys.ts':
    "import { Billing } from '../src/billing';\nexport function refundOrderKey() {\n  return new Billing().refundOrder('closed-value');\n}\n",
  '.env': 'REFUND_ORDER=closed-value\n',
};

const search = (query: string, more = {}) => ({ name: 'search', input: { query, ...more } });
const outline = (file_path: string) => ({ name: 'outline', input: { file_path } });
const code = (question: string, target: string) => ({ name: 'code', input: { question, target } });

test('an agent finds code in its own worktree, and nothing that its own rules or the sandbox close', async () => {
  const folder = world.folder({
    ...FILES,
    '.gitignore': '.env\n',
    '.claude/agents/careful.md': '---\nname: careful\ndisallowedTools: Read(private/**)\n---\nWork.',
  });
  commitAll(folder);
  // Someone who may read it has put it in the index.
  expect((await folder.run('tenuto:search(query="refundOrderKey", limit=1)')).output).toMatchObject([
    { path: 'private/keys.ts', symbol: 'refundOrderKey' },
  ]);

  const results = await resultsOf(
    world,
    folder,
    [
      write('src/gifts.ts', 'export function wrapGift() {}\n'),
      search('wrap gift'),
      search('refund order'),
      outline('src/billing.ts'),
      code('callers', 'refundOrder'),
      outline('private/keys.ts'),
      outline('.env'),
      outline(`${folder.path}/src/billing.ts`),
      search('refund', { path: 'nowhere' }),
    ],
    'worktree(merge=false) => [careful]',
  );

  expect(results.slice(1)).toEqual([
    ok(expect.stringMatching(/^src\/gifts\.ts:1-1 wrapGift\n1\texport function wrapGift/)),
    ok(expect.stringMatching(/^src\/billing\.ts:/)),
    ok('1-5\texport class Billing\n2-4\t  refundOrder(id: string)'),
    ok(expect.stringContaining('src/shop.ts:4 cancelOrder')),
    failed('closed to agents'),
    failed('.env'),
    failed('outside the working folder'),
    failed('nowhere does not exist'),
  ]);
  expect(JSON.stringify(results.slice(1, 5))).not.toMatch(/closed-value|private|refundOrderKey/);
});

test('an agent that may not read gets no way to search', async () => {
  const folder = world.folder({
    '.claude/agents/blind.md': '---\nname: blind\ndisallowedTools: Read\n---\nWork.',
  });
  const toolsOf = async (flow: string) => {
    await folder.run(flow);
    return offeredTools(world).filter((name) => ['search', 'outline', 'code'].includes(name));
  };
  expect(await toolsOf('blind')).toEqual([]);
  expect(await toolsOf('general-purpose(tools=[Read, Search])')).toEqual(['search']);
  expect(await toolsOf('Explore')).toEqual(['search', 'outline', 'code']);
});

test("an agent's search downloads no model", async () => {
  // An empty value is the default, and that address is the test's own.
  const folder = world.project(FILES).withEnv({ TENUTO_SEARCH_MODEL: '', HF_ENDPOINT: world.model.url });
  const [result] = await resultsOf(world, folder, [search('refund order', { mode: 'semantic' })]);
  expect(result).toEqual(ok(expect.stringContaining('src/billing.ts')));
  const status = JSON.parse((await folder.tenuto('index', 'status', '--json')).stdout);
  expect(status).toMatchObject({ model: { state: 'absent' }, isWorking: false });
});

test('a flow searches one folder with no model, and goes through the results', async () => {
  const run = await world
    .folder(FILES)
    .run('tenuto:search(query="cancel order", path="src", limit=1):hits -> Bash:"echo {hits[0].path}"');
  expect(run).toMatchObject({ status: 'completed', output: 'src/shop.ts' });
  expect(world.model.requests).toEqual([]);
});
