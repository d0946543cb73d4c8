// Installs llama.cpp and a small model in a cache, and runs test/model/ against them. Arguments go to jest.
const { execFileSync, spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { homedir } = require('node:os');
const { dirname, join } = require('node:path');
const which = require('which');

const MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';

const root = dirname(__dirname);
const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tenuto', 'model');
const server = join(cache, 'llama', 'bin', 'llama-server');
const weights = join(cache, 'model.gguf');
const run = (program, ...args) => execFileSync(program, args, { cwd: root, stdio: 'inherit' });

function installServer() {
  const conda = ['micromamba', 'mamba', 'conda'].find((name) => which.sync(name, { nothrow: true }));
  if (!conda) throw new Error('This test needs micromamba, mamba or conda, to install llama.cpp.');
  console.error(`Installing llama.cpp in ${cache}…`);
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  run(conda, 'create', '--yes', '--quiet', '--prefix', join(cache, 'llama'), ...channel, 'llama.cpp=*=cpu*');
}

function installModel() {
  console.error(`Downloading and converting ${MODEL} (270 MB)…`);
  const venv = join(cache, 'python');
  const python = join(venv, 'bin', 'python');
  run('python3', '-m', 'venv', venv);
  run(python, '-m', 'pip', 'install', '--quiet', 'gguf', 'huggingface_hub');
  run(python, 'test/model/convert.py', MODEL, `${weights}.part`);
  fs.renameSync(`${weights}.part`, weights);
  fs.rmSync(venv, { recursive: true });
}

try {
  if (!fs.existsSync(server)) installServer();
  if (!fs.existsSync(weights)) installModel();
  const jest = [require.resolve('jest/bin/jest'), '--config', 'test/model/jest.config.js'];
  const { status } = spawnSync(process.execPath, [...jest, ...process.argv.slice(2)], {
    cwd: root,
    env: { ...process.env, TENUTO_TEST_LLAMA: server, TENUTO_TEST_WEIGHTS: weights },
    stdio: 'inherit',
  });
  process.exitCode = status ?? 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
