import { mkdirSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { digest } from '../../../storage/digest';
import { commitOf, type Module } from '../../../storage/git/modules';
import { protectionOf } from '../protection';
import { addItem } from '../record';
import type { TaskContext } from './context';

/** Commits the worktree. A change to a file that agents may not touch is left out, and becomes a review. */
export function commitPermitted(context: TaskContext, message: string): Promise<string> {
  return context.worktree.commit(message, { inspect: (module) => withhold(context, module) });
}

async function withhold(context: TaskContext, module: Module): Promise<void> {
  const { worktree, folder, task } = context;
  const { git, prefix } = module;
  const isProtected = protectionOf(context.plan);
  const start = (await commitOf(module, await context.start())) ?? 'HEAD';
  const diff = ['diff-index', '--cached', '--ignore-submodules=dirty'];
  const changed = await git.list(...diff, '--name-only', '-z', start, '--');
  const paths = changed.filter(
    (path) => isProtected(prefix + path) || isProtected(relative(context.repository.prefix, prefix + path)),
  );
  for (const path of paths) {
    const file = prefix + path;
    const patch = folder.file(
      `withheld/${task.id}-${basename(context.activity.context.spool)}-${digest(file, 6)}.patch`,
    );
    mkdirSync(dirname(patch), { recursive: true });
    const fromRoot = [`--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`];
    await git.run([...diff, '--binary', ...fromRoot, `--output=${patch}`, start, '--', `:(literal)${path}`]);
    const text = `The agent changed ${file}, which agents may not touch. The change was left out.`;
    await folder.update((record) => {
      addItem(record, { kind: 'review', task: task.id, text, file });
      Object.assign(record.items.find((item) => item.task === task.id && item.text === text) ?? {}, {
        patch,
      });
    });
  }
  await worktree.restore(module, paths, start);
}
