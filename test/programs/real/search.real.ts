import { useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, using } = useRig();

const FILES = {
  'billing.ts': 'export function refundOrder(id: string) {\n  return id;\n}\n',
  '.env': 'REFUND_ORDER_KEY=hidden-value\n',
};

describe.each(Object.keys(VENDORS))('%s', (program) => {
  test.each(['general-purpose', 'Explore'])('searches the code as %s', async (agent) => {
    services.script = ({ tools, results }) => {
      const name = tools.find((tool) => /tenuto.code.*search/.test(tool));
      return results.length > 0 || !name
        ? { text: 'Done.' }
        : { call: { name, input: { query: 'refund order' } } };
    };
    const run = await using(program, world.folder(FILES)).run(`${agent}:"Find refunds"`);

    expect(run.error).toBeNull();
    const { results } = services.asks.at(-1)!;
    expect(results.join()).toMatch(/billing\.ts:1.*refundOrder/);
    expect(results.join()).not.toContain('hidden-value');
  });
});
