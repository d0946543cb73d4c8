import { printable, printableLine } from '../../display/printable';
import { valueText } from '../../display/words';
import { type CompiledFlow, dollars, type Run } from '../../index';
import { EXIT, type ExitCode } from '../exit';
import { outline } from '../follow/outline';
import { statusLine, treeLines } from '../follow/tree';
import { withTenuto } from '../session';
import { paragraphs, widthOf } from '../terminal/layout';
import { colorsFor, type JsonOption, print, printJson } from '../terminal/output';
import { questionLines } from '../terminal/question';
import { howToAnswer } from '../terminal/words';

export default function status(name: string, { json }: JsonOption): Promise<ExitCode> {
  return withTenuto(async (tenuto) => {
    const handle = await tenuto.find(name);
    const run = await handle.status();
    if (json) printJson(run);
    else print(describe(run, await handle.plan(), tenuto.services.uiUrl(run.id)));
    return EXIT.ok;
  });
}

function describe(run: Run, flow: CompiledFlow | undefined, url: string | null): string {
  const colors = colorsFor(process.stdout);
  const width = widthOf(process.stdout);
  const { id, error, output, usage } = run;
  const tokens = `${usage.inputTokens} tokens in, ${usage.outputTokens} out, of a ${dollars(run.budgetUsd)} budget`;
  const sections = [
    [
      colors.bold(printableLine(id)),
      ...treeLines(flow ? outline(flow) : [], run, { colors, width, height: 200 }),
      statusLine(run, colors) + (usage.inputTokens > 0 ? colors.dim(` · ${tokens}`) : ''),
    ],
    run.decisions
      .slice(-10)
      .map(({ answers, reason }) => `◆ ${printableLine(`${JSON.stringify(answers)} ${reason}`)}`),
    ...run.questions.map((question) => [
      ...questionLines(question, { colors, width, contextLines: Infinity }),
      `  ${howToAnswer(id, question)}`,
    ]),
    error ? [`${colors.red(`${printableLine(error.step)}:`)} ${printable(error.message)}`] : [],
    output ? [printable(valueText(output))] : [],
    url ? [colors.dim(url)] : [],
  ];
  return paragraphs(sections);
}
