import { networkInterfaces } from 'node:os';
import { delimiter } from 'node:path';
import { Folder, useWorld } from '../../support/world';
import { Services } from '../services';
import type { Answer } from '../services/wire';
import { VENDORS } from './vendors';

export const BIN = process.env.TENUTO_TEST_PROGRAMS!;

/** A world in which every real program is set up to use a stand-in. */
export function useRig() {
  const world = useWorld();
  const services = new Services();

  beforeAll(async () => {
    if (!BIN || Object.keys(networkInterfaces()).join() !== 'lo')
      throw new Error('use `npm run test:programs`');
    await services.start();
    for (const { home } of Object.values(VENDORS))
      new Folder(world, world.home, {}).write(home(services.url));
  });
  beforeEach(() => {
    services.asks = [];
    world.model.script = services.messages;
  });
  afterAll(() => services.close());

  /** Each request gets the next answer, and the last one repeats. */
  function answers(...list: Answer[]) {
    services.script = () => list[Math.min(services.asks.length, list.length) - 1];
  }

  function using(program: string, folder = world.folder()): Folder {
    const { key } = world.model;
    return folder.withEnv({
      PATH: `${BIN}${delimiter}${folder.env.PATH}`,
      ANTHROPIC_API_KEY: undefined,
      ANTHROPIC_BASE_URL: undefined,
      TENUTO_RUNNER: program,
      ...VENDORS[program].env({ key, url: program === 'claude' ? world.model.url : services.url }),
    });
  }

  return { world, services, answers, using };
}
