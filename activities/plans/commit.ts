import { mkdirSync } from 'node:fs';
import { basename, dirname, relative } from 'node:path';
import { protectionOf } from '../../project/plan-protection';
import { addItem } from '../../protocol/plans/record';
import type { TaskSite } from './site';

/** Commits the worktree. A change to a file that agents may not touch is left out, and becomes a review. */
export function commitPermitted(site: TaskSite, message: string): Promise<string> {
  const { worktree, folder, task } = site;
  const isProtected = protectionOf(site.plan);
  return worktree.commit(message, async () => {
    const start = await site.start();
    const changed = await worktree.git.list('diff', '--cached', '--name-only', '-z', '--no-renames', start);
    const files = changed.filter(
      (path) => isProtected(path) || isProtected(relative(site.repository.prefix, path)),
    );
    for (const [index, file] of files.entries()) {
      const patch = folder.file(
        `withheld/${task.id}-${basename(site.place.context.spool)}-${index + 1}.patch`,
      );
      mkdirSync(dirname(patch), { recursive: true });
      await worktree.git.run([
        'diff-index',
        '--cached',
        '--binary',
        `--output=${patch}`,
        start,
        '--',
        `:(literal)${file}`,
      ]);
      const text = `The agent changed ${file}, which agents may not touch. The change was left out.`;
      await folder.update((record) => {
        addItem(record, { kind: 'review', task: task.id, text, file });
        Object.assign(record.items.find((item) => item.task === task.id && item.text === text) ?? {}, {
          patch,
        });
      });
    }
    await worktree.restore(files, start);
  });
}
