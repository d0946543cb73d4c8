import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { Places } from '../../project/limits/places';
import { parseRules } from '../../project/limits/rules';
import { Attempt } from './decide';

// A PreToolUse hook for `claude`, whose `permissions.allow` would otherwise widen a grant such as `Bash(git diff:*)`.
// Its arguments are the agent's `tools`.

const tools = process.argv.slice(2);
const { cwd, tool_name, tool_input } = z
  .object({ cwd: z.string(), tool_name: z.string(), tool_input: z.record(z.string(), z.unknown()) })
  .parse(JSON.parse(readFileSync(0, 'utf8')));
const { CLAUDE_PROJECT_DIR: project = cwd, TENUTO_SCRATCH: scratch = '/dev/null', HOME = '' } = process.env;
const places = new Places({ cwd: project, project, variables: { HOME }, isInWorktree: false });
const attempt = new Attempt({ tool: tool_name, input: tool_input }, places, { cwd, scratch });

if (!attempt.isAllowed(parseRules(tools, { file: '', root: project }))) {
  console.error(`You may use only ${tools.join(', ')}`);
  process.exitCode = 2;
}
