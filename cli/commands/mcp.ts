import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { Workspace } from '../../client/workspace';
import { EXIT, type ExitCode } from '../exit';
import { createServer } from '../mcp/server';
import { report } from '../terminal/output';
import { printableLine } from '../terminal/printable';

export default function mcp(folder: string | undefined): ExitCode {
  // Read once: a model that edits the settings must not give itself the right to approve.
  const { cwd, settings } = new Workspace({ cwd: folder });
  if (process.stdin.isTTY) report('This is for an MCP client to start: claude mcp add tenuto -- tenuto mcp');
  serveStdio(() => createServer(cwd, settings.mcpAnswers), {
    onerror: ({ message }) => report(printableLine(message)),
  });
  return EXIT.ok;
}
