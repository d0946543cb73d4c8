import { Editor } from '../../test/lsp/editor';
import { type Figures, seconds, type Workload } from './workload';

const STEPS = 1000;
const AGENT_FILES = 20;
const WARM_UP = 5;
const KEYSTROKES = 21;

export const editor: Workload = {
  name: 'editor',
  rounds: 1,
  measure: ({ name }) => (name === 'Tenuto' ? timeEditor() : Promise.resolve({})),
};

/** Half are agents and half are commands. `typed` is the step in the middle. */
function flowWith(typed: string): string {
  const steps = Array.from({ length: STEPS - 1 }, (_, step) =>
    step % 2 === 0
      ? `agent-${step % AGENT_FILES}(timeout=5m):"Look at part ${step} of the code, and say what to test":part${step}`
      : `Bash(sandbox=true):"npm test -- {part${step - 1}.file} | tail -n ${step}":result${step}`,
  );
  return `${steps.toSpliced(STEPS / 2, 0, typed).join(' ->\n')}\n`;
}

/** Each figure runs from an edit to its answer, so none comes from a flow that was compiled before. */
export async function timeEditor(): Promise<Figures> {
  const editor = await new Editor().start();
  const agentFile = (name: string): [string, string] => [
    `.claude/agents/${name}.md`,
    `---\nname: ${name}\ndescription: Reviews code\ntools: Read, Grep\n---\n${'Be thorough.\n'.repeat(100)}`,
  ];
  editor.project(
    Object.fromEntries(Array.from({ length: AGENT_FILES }, (_, index) => agentFile(`agent-${index}`))),
  );
  const use = 'Plan:"{par‸t2}"';
  const everywhere = {
    range: { start: { line: 0, character: 0 }, end: { line: STEPS, character: 0 } },
    context: { diagnostics: [] },
  };
  const cases: Record<string, [typed: string, ask: () => Promise<unknown>]> = {
    Diagnostics: ['Explor‸', () => editor.diagnostics()],
    'Quick fixes': ['Explor‸', () => editor.ask('codeAction', everywhere)],
    'Completion of a step': ['Ex‸', () => editor.ask('completion')],
    'Completion of a variable': ['Plan:"{‸', () => editor.ask('completion')],
    'Completion of a field': ['Plan:"{part2.‸', () => editor.ask('completion')],
    Hover: [use, () => editor.ask('hover')],
    Definition: [use, () => editor.ask('definition')],
    References: [use, () => editor.ask('references', { context: { includeDeclaration: true } })],
    Rename: [use, () => editor.ask('rename', { newName: 'second' })],
    Outline: [use, () => editor.ask('documentSymbol')],
    Formatting: [`  ${use}`, () => editor.ask('formatting')],
    'Semantic tokens': [use, () => editor.ask('semanticTokens/full')],
  };

  const figures: Figures = {};
  try {
    const first = await seconds(() => editor.open(flowWith(use)).diagnostics());
    figures['The first diagnostics after the server starts, ms'] = first * 1000;
    for (const [label, [typed, ask]] of Object.entries(cases)) {
      const times: number[] = [];
      for (let keystroke = -WARM_UP; keystroke < KEYSTROKES; keystroke++) {
        const text = `# ${keystroke}\n${flowWith(typed)}`;
        const time = await seconds(async () => {
          editor.open(text);
          if (Object.keys((await ask()) ?? {}).length === 0) throw new Error(`${label}: the answer is empty`);
        });
        if (keystroke >= 0) times.push(time * 1000);
        await editor.diagnostics();
      }
      figures[`${label}, ms`] = times.sort((left, right) => left - right)[Math.floor(KEYSTROKES / 2)] ?? NaN;
    }
  } finally {
    await editor.stop();
  }
  return figures;
}
