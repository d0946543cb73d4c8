import { execFileSync } from 'node:child_process';
import type { Folder } from '../support/world';

export const hook = (matcher: string, command: string, more = {}) => ({
  matcher,
  hooks: [{ type: 'command', command, ...more }],
});

export function commitAll({ path, env }: Folder) {
  const commands =
    'git init -q -b main && git config user.name A && git config user.email a@example.com && git add -A && git commit -qm Start';
  execFileSync('bash', ['-c', commands], { cwd: path, env });
}
