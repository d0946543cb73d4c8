import fc from 'fast-check';
import { walk } from '../../dsl';
import { edit, survey } from '../../dsl/edit';
import { run } from '../interpreter/run';

// The judge here is the interpreter: a flow is run before and after a gesture, and each step says what it was given.

/** Each `%` becomes a number of its own. A command outputs its name, and one that starts with `red` fails once. */
const passing = fc.constantFrom('Bash:"s%"', 'Bash:"s%":x', 'Bash:"s%":y', 'Bash:"s% {x} {y}"');

function sequence(depth: number): fc.Arbitrary<string> {
  const inner = depth > 0 ? sequence(depth - 1) : passing;
  const around = (write: (first: string, second: string) => string) =>
    fc.tuple(inner, inner).map(([first, second]) => write(first, second));
  const item = fc.oneof(
    { arbitrary: passing, weight: 8 },
    fc.constantFrom('@review:"c%"', '@notify:"n"'),
    around((body) => `[${body}]:x`),
    around((first, second) => `[[${first}] || [${second}]]`),
    around((body) => `each(["i"]) => [${body}]:y`),
    around((body) => `[(if "q%")~> ${body}]`),
    around((first, second) => `[(if "q%")~> [${first}] -> (else)~> [${second}]]`),
    around((body) => `Bash:"red%" -> [(if failed)~> ${body}]`),
    around((body) => `@l -> ${body} -> Bash:"red%" (if failed)~> @l -> Bash:"s%"`),
  );
  const line = fc.tuple(fc.constantFrom('', '', '\n', '\n# note%\n'), item).map((parts) => parts.join(''));
  return fc.array(line, { minLength: 1, maxLength: 3 }).map((items) => items.join(' -> '));
}

const flows = sequence(2).map((text) => {
  let count = 0;
  return `Bash:"s%":x -> Bash:"s%":y -> ${text}`.replaceAll('%', () => String(count++));
});

/** For each command, condition and checkpoint: what it saw, each time that it ran. */
async function sights(text: string) {
  const seen = new Map<string, string[]>();
  const note = (name: string, sight: string) => seen.set(name, [...(seen.get(name) ?? []), sight]).get(name)!;
  await run(text, {
    effects: {
      async command({ command }) {
        const [name] = command.split(' ');
        return { passed: note(name, command).length > 1 || !name.startsWith('red'), output: name };
      },
      async decide({ questions, evidence }) {
        for (const { key } of questions) note(key, evidence);
        return { holds: questions.map(({ key }) => /[02468]\D*$/.test(key)), reason: '' };
      },
      async ask({ prompt, context }) {
        note(prompt, context);
        return { decision: 'approve', value: '' };
      },
    },
  });
  return seen;
}

const gestures = fc.record({
  kind: fc.constantFrom('insert', 'move', 'remove'),
  side: fc.constantFrom('before', 'after', 'beside'),
  text: fc.constantFrom('Bash:"new"', 'Bash:"new":x', '@notify:"n"'),
  picks: fc.tuple(fc.nat(), fc.nat()),
});

test('a gesture that is accepted leaves what every condition, checkpoint and variable sees', async () => {
  const counts = { accepted: 0, heldBack: 0 };
  await fc.assert(
    fc.asyncProperty(flows, gestures, async (text, { picks, ...gesture }) => {
      const file = { file: 'test.flow', text };
      const { compiled, written } = survey(file);
      if (!compiled) return;
      const nodes = [...walk(compiled.body)].filter(({ id, kind }) => written[id] && kind !== 'jump');
      const steps = nodes.filter(({ id }) => written[id].fields.prompt?.startsWith('s'));
      const [node, of] = [steps[picks[0] % steps.length].id, nodes[picks[1] % nodes.length].id];
      const result = edit(file, { ...gesture, node, of });
      if (!('text' in result)) return void (result.anyway && counts.heldBack++);
      counts.accepted++;

      const [before, after] = [await sights(text), await sights(result.text)];
      after.delete('new');
      if (gesture.kind === 'insert') expect(after).toEqual(before);
      for (const [name, [first]] of after) expect(first).toBe(before.get(name)?.[0] ?? first);
      if (gesture.kind !== 'remove')
        expect(result.text.match(/# note\d+/g)?.sort()).toEqual(text.match(/# note\d+/g)?.sort());
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(counts.accepted).toBeGreaterThan(80);
  expect(counts.heldBack).toBeGreaterThan(30);
});
