import { mkdtempSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

// `run --ephemeral` has a home of its own. It lies within the user's home, which agents cannot read.

const PREFIX = 'ephemeral@';

export function makeEphemeralHome(lasting: string): string {
  return mkdtempSync(join(lasting, PREFIX));
}

export function ephemeralHomesIn(lasting: string): string[] {
  return readdirSync(lasting)
    .map((name) => join(lasting, name))
    .filter(isEphemeral);
}

export function isEphemeral(home: string): boolean {
  return basename(home).startsWith(PREFIX);
}

/** Where settings come from, and where whatever must outlive a run goes. For most homes, it is the home itself. */
export function lastingHome(home: string): string {
  return isEphemeral(home) ? dirname(home) : home;
}
