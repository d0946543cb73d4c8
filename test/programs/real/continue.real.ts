import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { TOKENS } from '../services/wire';
import { useRig } from './rig';
import { VENDORS } from './vendors';

const { world, services, using } = useRig();
const WORDS = /Paint the zebra|Feed the lion|Wash the hippo|Walk the goat/g;

/** The tasks that a request holds, in order. */
const tasksIn = (text: string) => [...new Set(text.match(WORDS))];
const askFor = (task: string) => services.asks.findLast(({ text }) => tasksIn(text).at(-1) === task)!.text;

describe.each(Object.entries(VENDORS))('%s', (program, vendor) => {
  test('continues a conversation in two branches, and counts each request once', async () => {
    const folder = using(program).write({ 'stripes.txt': 'forty-two stripes\n' });
    const counted =
      program === 'claude'
        ? { call: { name: 'StructuredOutput', input: { count: 3 } } }
        : { text: '{"count": 3}' };
    services.script = ({ text, results }) => {
      if (text.includes('Walk the goat')) return counted;
      // A fork that outgrows its origin shows whether the program's totals include that.
      return results.length >= (text.includes('Feed the lion') ? 3 : 1)
        ? { text: 'Done.' }
        : { call: vendor.read(join(folder.path, 'stripes.txt')) };
    };
    const run = await folder.run(`
      general-purpose:"Paint the zebra":impl ->
      [ general-purpose(continue=impl):"Feed the lion":lion || general-purpose(continue=impl):"Wash the hippo" ] ->
      general-purpose(continue=lion, output={count: number}):"Walk the goat"
    `);

    expect(run).toMatchObject({ error: null, output: { count: 3 } });
    expect(tasksIn(askFor('Wash the hippo'))).toEqual(['Paint the zebra', 'Wash the hippo']);
    expect(tasksIn(askFor('Walk the goat'))).toEqual(['Paint the zebra', 'Feed the lion', 'Walk the goat']);
    expect(askFor('Walk the goat')).toContain('forty-two stripes');
    expect(run.steps.map(({ usage }) => usage!.inputTokens / TOKENS.input)).toEqual([2, 3, 1, 1]);
  });

  test('keeps a continued agent read-only, and recaps a conversation that is gone', async () => {
    const folder = using(program);
    services.script = ({ text, results }) =>
      tasksIn(text).at(-1) === 'Feed the lion' && results.length === 0
        ? { call: vendor.write(join(folder.path, 'new.txt'), 'new\n') }
        : { text: 'It has stripes.' };
    const handle = await folder.start(`
      Explore:"Paint the zebra":seen -> Explore(continue=seen):"Feed the lion" ->
      @review:"Go on?" -> Explore(continue=seen):"Wash the hippo"
    `);
    await handle.nextQuestion();
    const scratch = join(world.tenutoHome, 'scratch');
    for (const name of readdirSync(scratch).filter((one) => one.endsWith('.programs')))
      rmSync(join(scratch, name), { recursive: true });
    await handle.answer({ decision: 'approve' });

    expect((await handle.result()).error).toBeNull();
    expect(folder.has('new.txt')).toBe(false);
    expect(askFor('Wash the hippo')).toMatch(/was lost.*Paint the zebra.*It has stripes.*Feed the lion/s);
  });
});
