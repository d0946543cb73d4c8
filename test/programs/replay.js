// Stands on the PATH in place of an agent program, and prints what the real one printed.
// The folder in REPLAY has `takes.json`. The run's scratch folder gets a `call-N.json` for each invocation.
const fs = require('node:fs');
const { spawn } = require('node:child_process');
const { basename, join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

async function replay(folder) {
  const calls = join(process.env.TENUTO_SCRATCH, `.${basename(folder)}`);
  fs.mkdirSync(calls, { recursive: true });
  const title = (process.title = `replay-${Math.random().toString(36).slice(2, 10)}`);
  const index = fs.readdirSync(calls).filter((name) => name.startsWith('call-')).length;
  const take = JSON.parse(fs.readFileSync(join(folder, 'takes.json'), 'utf8'))[index];
  // As the real ones do, it runs a command in a process group of its own.
  if (take.startsCommand)
    spawn('/bin/sh', ['-c', 'sleep 600; :'], { argv0: `${title}-command`, detached: true, stdio: 'ignore' });
  const stdin = fs.readFileSync(0, 'utf8');
  const call = {
    args: process.argv.slice(2),
    prompt: process.argv.includes('--input-format') ? JSON.parse(stdin).message.content : stdin,
    env: process.env,
    title,
    at: Date.now(),
  };
  fs.writeFileSync(join(calls, 'draft'), JSON.stringify(call));
  fs.renameSync(join(calls, 'draft'), join(calls, `call-${index}.json`));

  for (const line of take.stderr) fs.writeSync(2, `${line}\n`);
  for (const [number, line] of take.stdout.entries()) {
    while (number === take.pausesAt && !fs.existsSync(join(folder, 'go'))) await sleep(25);
    fs.writeSync(1, `${line}\n`);
  }
  if (take.code === undefined) await sleep(600_000);
  process.exit(take.code);
}

replay(process.env.REPLAY);
