import { clearLine, createInterface, cursorTo } from 'node:readline';
import { printable, printableLine } from '../../display/printable';
import { type RunHandle, type StepRecord, UsageError } from '../../index';
import { whoAmI } from '../follow/interview';
import { colorsFor, print, report } from '../terminal/output';
import { howToAnswer } from '../terminal/words';

const HAND_BACK = '/done';

/** A conversation with Tenuto's own agent, until the person leaves. It shows the step's log, and tells it each line. */
export async function chat(handle: RunHandle, step: StepRecord, signal: AbortSignal): Promise<void> {
  const { stdin: input, stdout: output } = process;
  const colors = colorsFor(output);
  report(
    `You are talking to ${printableLine(step.name)}. Ctrl-D or ${HAND_BACK} hands the conversation back.`,
  );
  const editor = createInterface({ input, output, prompt: output.isTTY ? '❯ ' : '', signal });
  let isOpen = true;
  editor.on('SIGINT', () => editor.close()).on('close', () => (isOpen = false));

  function show(text: string): void {
    if (output.isTTY) cursorTo(output, 0);
    if (output.isTTY) clearLine(output, 0);
    print(text);
    if (isOpen) editor.prompt(true);
  }

  async function showLog(): Promise<void> {
    for await (const { step: from, stream, text } of handle.logs({ step: step.id, follow: true, signal })) {
      const shown = printable(text).replace(/\n$/, '');
      if (from.id === step.id) show(stream === 'tool' ? colors.cyan(`▸ ${shown}`) : shown);
    }
  }

  /** The agent may be waiting for one of them. */
  async function showQuestions(): Promise<void> {
    const shown = new Set<string>();
    for await (const { questions } of handle.watch({ signal, unattended: true })) {
      for (const question of questions.filter(({ id }) => !shown.has(id))) {
        shown.add(question.id);
        const how = `In another terminal: ${howToAnswer(handle.id, question)}`;
        show(colors.yellow(`? ${printableLine(question.prompt)}\n  ${how}`));
      }
    }
  }

  async function readLines(): Promise<void> {
    editor.prompt();
    for await (const line of editor) {
      if (line.trim() === HAND_BACK) return;
      if (line.trim() !== '') await say(line);
      if (isOpen) editor.prompt(true);
    }
  }

  async function say(line: string): Promise<void> {
    const receipt = await handle.tell(line, { step: step.id, by: whoAmI() }).catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      return { taken: false, reason: error.message } as const;
    });
    if (!receipt.taken) show(printableLine(`Not taken: ${receipt.reason}`));
  }

  const lines = readLines();
  await Promise.race([lines, Promise.all([showLog(), showQuestions(), lines])]).finally(() => editor.close());
}
