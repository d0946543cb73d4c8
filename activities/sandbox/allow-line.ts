import type { Settings } from '../../project/settings/schema';

/** How a person opens what the sandbox closed. */
export function allowLine(key: keyof Settings['allow'], value: string | number): string {
  const shown = /^[\w~./-]+$/.test(String(value)) ? value : JSON.stringify(value);
  return `To allow it, add this to .tenuto/config.yaml: allow: { ${key}: [${shown}] }`;
}
