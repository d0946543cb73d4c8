import { join } from 'node:path';
import { until, useWorld } from '../support/world';

// This downloads the default embedding model, and has npm install its runtime.

const world = useWorld();

const FILES = {
  'a.py': 'def check_password(user, password):\n    return hash(password) == user.password_hash\n',
  'b.py': 'def shrink_picture(picture, width, height):\n    return picture.scaled(width, height)\n',
  'c.py': 'def charge_card(card, amount):\n    return bank.withdraw(card, amount)\n',
};

test('the model arrives by itself, finds code by its meaning, and can come from a folder', async () => {
  const network = Object.entries(process.env).filter(([name]) =>
    /proxy|^npm_config_registry|^HF_|_CERT/i.test(name),
  );
  const project = world
    .project(FILES)
    .withEnv({ ...Object.fromEntries(network), TENUTO_SEARCH_MODEL: undefined });
  expect((await project.tenuto('search', 'login')).stderr).toContain('being downloaded');
  await until(async () => !(await project.json('index', 'status')).isWorking, 500_000);
  expect(await project.json('index', 'status')).toMatchObject({ embedded: 3, model: { state: 'ready' } });
  expect((await project.json('search', 'login authentication'))[0].path).toBe('a.py');

  const TENUTO_SEARCH_MODEL = join(world.tenutoHome, 'search/models/Xenova/all-MiniLM-L6-v2');
  const other = world.project(FILES).withEnv({ TENUTO_SEARCH_MODEL });
  expect((await other.json('search', 'resize an image', '--mode', 'semantic'))[0].path).toBe('b.py');
  expect((await other.json('search', 'take a payment'))[0].path).toBe('c.py');
});
