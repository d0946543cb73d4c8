import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CodeIndex } from '../../features/search';
import { GraphSource, type Question, type QuestionOptions } from '../../features/search/graph';

const opened: CodeIndex[] = [];
afterEach(() => Promise.all(opened.splice(0).map((index) => index.close())));

/** A project with these files, and its graph. */
export function projectOf(files: Record<string, string>) {
  const top = mkdtempSync(join(process.env.TENUTO_TEST_ROOT!, 'graph-'));
  const [root, home] = [join(top, 'project'), join(top, 'home')];
  const write = (more: Record<string, string>) => {
    for (const [name, text] of Object.entries(more)) {
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(join(root, name), text);
    }
  };
  mkdirSync(home);
  write(files);
  const index = new CodeIndex({
    project: root,
    homePath: join(home, '.tenuto'),
    variables: { HOME: home },
    settings: { searchModel: 'off' },
  });
  opened.push(index);
  const source = new GraphSource(index);
  /** Each finding as `path:symbol`, with `?` after a guess. */
  const asking = (question: Question) => async (name: string, options?: QuestionOptions) =>
    (await source.ask(question, name, options))
      .flatMap(({ findings }) => findings)
      .filter(({ path }) => path !== null)
      .map(({ path, symbol, guess }) => `${path}${symbol ? `:${symbol}` : ''}${guess ? '?' : ''}`);
  return {
    root,
    source,
    write,
    callers: asking('callers'),
    callees: asking('callees'),
    imports: asking('imports'),
    impact: asking('impact'),
  };
}
