import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { printableLine } from '../../display/printable';
import { openWorkspace } from '../../features';
import { EXIT, type ExitCode } from '../exit';
import { createServer } from '../mcp/server';
import { report } from '../terminal/output';

export default function mcp(folder: string | undefined): ExitCode {
  // Read once: a model that edits the settings must not give itself the right to approve.
  const { cwd, settings } = openWorkspace({ cwd: folder });
  if (process.stdin.isTTY) report('This is for an MCP client to start: claude mcp add tenuto -- tenuto mcp');
  serveStdio(() => createServer(cwd, settings.mcpAnswers), {
    onerror: ({ message }) => report(printableLine(message)),
  });
  return EXIT.ok;
}
