import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { Listing } from '../../features/search/files/listing';

const root = process.env.TENUTO_TEST_ROOT!;
const variables = { PATH: join(root, 'bin'), HOME: fs.mkdtempSync(join(root, 'home-')) };

const folder = fc.constantFrom('', 'src', 'src/deep', 'empty', 'build');
const file = fc.tuple(folder, fc.constantFrom('a.ts', 'b.ts', 'c.log')).map((parts) => join(...parts));
const rules = fc.constantFrom('.gitignore', 'src/.gitignore', '.git/info/exclude', 'src/.ignore');

const change = fc.oneof(
  { weight: 4, arbitrary: fc.tuple(fc.constantFrom('append', 'save', 'remove', 'link'), file) },
  { weight: 1, arbitrary: fc.tuple(fc.constant('move'), fc.oneof(file, folder), fc.oneof(file, folder)) },
  {
    weight: 1,
    arbitrary: fc.tuple(fc.constant('ignore'), rules, fc.constantFrom('', '*.log', 'build', 'a.ts')),
  },
);

function apply(project: string, [kind, name, other]: string[]) {
  const path = join(project, name);
  try {
    if (kind === 'remove' || kind === 'link') fs.rmSync(path, { force: true });
    if (kind === 'link') fs.symlinkSync('elsewhere', path);
    if (kind === 'append' || kind === 'ignore') fs.mkdirSync(dirname(path), { recursive: true });
    if (kind === 'append') fs.appendFileSync(path, 'more\n');
    if (kind === 'ignore') fs.writeFileSync(path, other);
    if (kind === 'save') fs.writeFileSync(`${path}.tmp`, 'saved\n');
    if (kind === 'save') fs.renameSync(`${path}.tmp`, path);
    if (kind === 'move' && name && other) fs.renameSync(path, join(project, other));
  } catch {
    // Not every change fits every tree.
  }
}

afterEach(() => jest.restoreAllMocks());

test('a listing that is asked again and again says what a new one would', async () => {
  // Or else each file would be too new to have a stamp, and so be looked at in any case.
  const { now } = Date;
  jest.spyOn(Date, 'now').mockImplementation(() => now() + 10_000);
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 12, maxLength: 12 }), async (changes) => {
      const project = fs.mkdtempSync(join(root, 'project-'));
      execFileSync('git', ['init', '--quiet'], { cwd: project, env: variables });
      fs.mkdirSync(join(project, 'empty'));
      for (const name of ['a.ts', 'src/a.ts', 'src/deep/b.ts', 'build/c.log'])
        apply(project, ['append', name]);
      const site = { root: project, project, homePath: join(variables.HOME, '.tenuto'), variables };
      const kept = new Listing(project);
      try {
        for (const one of changes) {
          await kept.files(site, []);
          apply(project, one);
          expect(await kept.files(site, [])).toEqual(await new Listing(project).files(site, []));
        }
      } finally {
        kept.close();
      }
    }),
    { seed: 1, numRuns: 8 },
  );
});
