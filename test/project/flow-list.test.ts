import { join } from 'node:path';
import { openWorkspace } from '../../features';
import { listFlows } from '../../index';
import { readFlow } from '../../project/flow-files';
import { sandbox } from './sandbox';

const own = (cwd: string) => listFlows(cwd).filter(({ origin }) => origin !== 'bundled');

test('a flow is listed with what its front matter says, and no secret', () => {
  const text = `---
description: Greets
weight: light
params:
  WHO: Whom to greet
  TOKEN: {default: hunter2, secret: true}
---
Bash:"echo {{WHO}} {{TOKEN}}"`;
  const { cwd } = sandbox({ 'workflows/greet.flow': text });
  expect(own(cwd)).toEqual([
    {
      name: 'greet',
      description: 'Greets',
      weight: 'light',
      origin: 'project',
      path: join(cwd, 'workflows/greet.flow'),
      text,
      params: [
        { name: 'WHO', description: 'Whom to greet' },
        { name: 'TOKEN', default: '[secret]', secret: true },
      ],
    },
  ]);
});

test('each listed name runs the listed file, and hidden flows are left out', () => {
  const { cwd } = sandbox({
    'workflows/a.flow': '---\nname: b\n---\nBash:"echo a"',
    'workflows/b.flow': 'Bash:"echo b"',
    'workflows/c.flow': '---\nname: other\n---\nBash:"echo c"',
    '.tenuto/flows/b.flow': 'Bash:"echo hidden"',
    '~/.claude/workflows/other.flow': 'Bash:"echo hidden too"',
    '~/.claude/workflows/mine.flow': 'Bash:"echo mine"',
  });
  const flows = own(cwd);
  expect(flows.map(({ name, origin }) => `${name} ${origin}`)).toEqual([
    'a project',
    'b project',
    'other project',
    'mine user',
  ]);
  for (const { name, text } of flows) expect(readFlow(name, openWorkspace({ cwd })).text).toBe(text);
});

test('a flow that cannot run is listed with its problem', () => {
  const { cwd } = sandbox({
    'workflows/binary.flow': Buffer.from([0xff, 0xfe, 0xff]),
    'workflows/broken.flow': 'Explor:"x"',
  });
  expect(own(cwd).map(({ problem }) => problem)).toEqual([
    expect.stringContaining('binary.flow'),
    expect.stringMatching(/broken.flow:1:1: .*Explore/),
  ]);
});
