import { test as base, expect, type Page } from '@playwright/test';
import { type Folder, World } from '../support/world';

export { expect };

/** Each test has an engine of its own, since every run shows on the page. It fails if the page throws, or asks another host. */
export const test = base.extend<{ world: World; visit: (folder: Folder, route?: string) => Promise<void> }>({
  // eslint-disable-next-line no-empty-pattern
  async world({}, use) {
    const world = new World();
    await world.open();
    await use(world);
    await world.cleanUp();
    await world.close();
  },
  async visit({ page }, use) {
    const faults: string[] = [];
    page.on('pageerror', ({ message }) => faults.push(message));
    page.on(
      'request',
      (request) => request.url().startsWith('http://127.0.0.1:') || faults.push(request.url()),
    );
    await use(async (folder, route = '') => void (await page.goto(`${await folder.dashboard()}#/${route}`)));
    expect(faults).toEqual([]);
  },
});

export const box = (page: Page, text: string) => page.locator('.box').filter({ hasText: text });

export const go = (page: Page, place: string) =>
  page.getByRole('navigation').getByRole('link', { name: place }).click();

/** With `SCREENSHOTS=<folder>`, keeps pictures to look at. */
export async function shoot(page: Page, name: string) {
  for (const colorScheme of process.env.SCREENSHOTS ? (['dark', 'light'] as const) : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
  }
}
