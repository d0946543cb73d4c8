import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPOSITORY } from '../support/world';
import { expect, test } from '../ui/support';
import { projectWith } from './support';

const SET_UP = join(REPOSITORY, 'integrations/neovim/tenuto.lua');

test('Neovim fixes, completes, renames and formats a file with a BOM, CRLF and emoji', async ({ world }) => {
  const project = projectWith(world, {
    'main.flow': '\ufeffPlan:"😀" -> Explor:"é 😀":found ->\r\nPlan:"😀😀 {found}" -> @call:part\r\n',
    'part.flow': '@value:"done"\n',
    'main.flow.test':
      '\ufeff---\r\nflow: ./main.flow\r\nexpect: {vars: {found: 😀}}\r\nmocks: {Plan: 😀, found: 😀}\r\n---\r\n',
  });
  const args = ['--headless', '-u', SET_UP, '-l', join(__dirname, 'neovim.lua')];
  const { code, stdout, stderr } = await project.spawn(process.env.NVIM_PROGRAM!, args).ended;
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    problems: ['Explor'],
    completions: ['found'],
    filetypes: ['tenuto', 'javascript'],
  });
  expect(project.read('main.flow')).toBe(
    '\ufeffPlan:"😀" ->\r\nExplore:"é 😀":where ->\r\nPlan:"😀😀 {where}" ->\r\n@call:piece\r\n',
  );
  expect(project.read('main.flow.test')).toContain('{Plan: 😀, where: 😀}');
  expect((await project.tenuto('test')).code).toBe(0);
});

test('the manual shows that set-up', () => {
  expect(readFileSync(join(REPOSITORY, 'docs/editors.md'), 'utf8')).toContain(readFileSync(SET_UP, 'utf8'));
});
