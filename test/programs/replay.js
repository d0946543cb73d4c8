// Stands on the PATH in place of an agent program, and prints what the real one printed.
// The folder in REPLAY has `takes.json`, and gets a `call-N.json` for each invocation.
const fs = require('node:fs');
const { spawn } = require('node:child_process');
const { join } = require('node:path');
const { setTimeout: sleep } = require('node:timers/promises');

async function replay(folder) {
  const index = fs.readdirSync(folder).filter((name) => name.startsWith('call-')).length;
  const take = JSON.parse(fs.readFileSync(join(folder, 'takes.json'), 'utf8'))[index];
  // As the real ones do, it runs a command in a process group of its own.
  const command = take.startsCommand && spawn('sleep', ['600'], { detached: true, stdio: 'ignore' });
  const stdin = fs.readFileSync(0, 'utf8');
  const call = {
    args: process.argv.slice(2),
    prompt: process.argv.includes('--input-format') ? JSON.parse(stdin).message.content : stdin,
    env: process.env,
    pid: process.pid,
    commandPid: command?.pid,
    at: Date.now(),
  };
  fs.writeFileSync(join(folder, 'draft'), JSON.stringify(call));
  fs.renameSync(join(folder, 'draft'), join(folder, `call-${index}.json`));

  for (const line of take.stderr) fs.writeSync(2, `${line}\n`);
  for (const [number, line] of take.stdout.entries()) {
    while (number === take.pausesAt && !fs.existsSync(join(folder, 'go'))) await sleep(25);
    fs.writeSync(1, `${line}\n`);
  }
  if (take.code === undefined) await sleep(600_000);
  process.exit(take.code);
}

replay(process.env.REPLAY);
