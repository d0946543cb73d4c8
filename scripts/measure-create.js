// Measures `tenuto create` with your own key, on the requests in create-requests.json. It spends real money: up to $1 each.
// A flow counts as fitting if it has the constructs that its request calls for. Read the flows to judge the rest.
// With a number as its argument, it takes only that many requests.
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { Tenuto } = require('../dist');
const { walk } = require('../dist/dsl');
const { openWorkspace } = require('../dist/features');
const { CREATE_FLOW } = require('../dist/features/sentences');
const { compileSource } = require('../dist/project/flows');

const PROJECT = {
  'package.json': JSON.stringify({
    name: 'shop',
    scripts: {
      test: 'node --test',
      lint: 'eslint .',
      deploy: './deploy',
      smoke: './smoke',
      rollback: './rollback',
    },
  }),
  'README.md': '# Shop\n\nA small web shop.\n',
  'src/cart.js':
    '// TODO: discounts\nexports.total = (items) => items.reduce((sum, { price }) => sum + price, 0);\n',
};

function constructsIn(folder) {
  const file = fs.readdirSync(join(folder, 'workflows')).find((name) => name.endsWith('.flow'));
  const flow = compileSource(join('workflows', file), openWorkspace({ cwd: folder }));
  return [
    ...[...walk(flow.body)].map(({ kind }) => kind),
    flow.schedule && 'schedule',
    flow.params.length > 0 && 'param',
  ];
}

async function measure({ request, needs }, folder, env) {
  fs.mkdirSync(join(folder, 'src'), { recursive: true });
  for (const [name, text] of Object.entries(PROJECT)) fs.writeFileSync(join(folder, name), text);
  const tenuto = new Tenuto({ cwd: folder, env });
  try {
    const handle = await tenuto.start(CREATE_FLOW.path, {
      params: { WISH: request, THEN: 'Save' },
      unattended: true,
      budgetUsd: 1,
    });
    // Only the budget can still ask.
    const { status, steps, usage } = await ((await handle.nextQuestion())
      ? handle.cancel()
      : handle.result());
    const saved = status === 'completed';
    const found = saved ? constructsIn(folder) : [];
    const drafts = steps.filter(({ capture }) => capture === 'draft').length;
    return {
      saved,
      drafts,
      fits: needs.every((kind) => found.includes(kind)),
      usd: Number(usage.costUsd.toFixed(3)),
      request: request.slice(0, 50),
    };
  } finally {
    await tenuto.close();
  }
}

async function main() {
  const root = fs.mkdtempSync(join(tmpdir(), 'tenuto-create-'));
  fs.mkdirSync(join(root, '.tenuto'));
  const env = { ...process.env, TENUTO_HOME: join(root, 'home'), TENUTO_NOTIFY_DESKTOP: 'off' };
  const results = [];
  try {
    for (const [index, one] of require('./create-requests.json').slice(0, process.argv[2]).entries())
      results.push(await measure(one, join(root, String(index)), env));
  } finally {
    await new Tenuto({ cwd: root, env }).services.down();
  }
  const count = (test) => `${results.filter(test).length} of ${results.length}`;
  console.table(results);
  console.log(
    `Saved: ${count(({ saved }) => saved)}. At the first draft: ${count(({ saved, drafts }) => saved && drafts === 1)}. Fitting: ${count(({ fits }) => fits)}.`,
  );
  console.log(`The flows are in ${root}`);
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
