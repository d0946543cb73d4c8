// Runs a command in a network namespace that the test made, where nothing real can be reached. It stands in
// for the internet and for a company's proxy there, and leads one port to the model's stand-in outside.
const { execFileSync, spawn } = require('node:child_process');
const http = require('node:http');
const net = require('node:net');

const [modelSocket, modelPort, program, ...args] = process.argv.slice(2);

execFileSync('ip', ['link', 'set', 'lo', 'up']);
// The namespace answers for this documentation range, and no interface has an address in it.
execFileSync('ip', ['route', 'add', 'local', '203.0.113.0/24', 'dev', 'lo']);
net.createServer((socket) => join(socket, net.connect(modelSocket))).listen(Number(modelPort), '127.0.0.1');
http
  .createServer((request, response) => response.end(`internet ${request.url}\n`))
  .listen(8080, '203.0.113.7');
http.createServer((request, response) => response.end(`company ${request.url}\n`)).listen(3128, '127.0.0.1');
spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code));

function join(left, right) {
  left.on('error', () => right.destroy()).pipe(right);
  right.on('error', () => left.destroy()).pipe(left);
}
