#!/usr/bin/env node
// Loading is most of a command's time. So the build joins `run-program.ts` and its imports into one file, and this
// keeps what V8 has compiled of it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { CodeCache } from './code-cache';
import { EXIT } from './exit';

const BUNDLE = join(__dirname, 'bundle.js');

// Some dependencies are ES modules that load late, so a Node that cannot require them would fail in mid-run.
if (!process.features.require_module) {
  console.error(
    `error: Tenuto needs Node 20.19, 22.12 or later, which can require ES modules. This Node ${process.versions.node} cannot.`,
  );
  process.exit(EXIT.usage);
}

// Nearly all that a command allocates as it loads stays in use, so early collections would only copy it.
setFlagsFromString('--semi-space-growth-factor=16');

const source = readFileSync(BUNDLE, 'utf8');
const cache = new CodeCache(BUNDLE, /^[a-z-]{1,20}$/.exec(process.argv[2] ?? '')?.[0] ?? '');
const script = new Script(source, { filename: BUNDLE, cachedData: cache.code });
// A command that fails may have refused the home, and must leave it as it is.
process.on('exit', (code) => code === 0 && cache.update(script));
(script.runInThisContext() as (...module: unknown[]) => void)({}, require, __filename, __dirname);
