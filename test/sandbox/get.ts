/** `get URL` goes through the proxy, also for localhost, and `get URL tunnel` as HTTPS would. */
export const FILES = {
  'get.js': `
    const http = require('http');
    const [url, tunnel] = process.argv.slice(2);
    const { hostname: host, port } = new URL(process.env.HTTPS_PROXY);
    const show = (response) => { process.stdout.write(response.statusCode + ' '); response.pipe(process.stdout); };
    if (!tunnel) http.get({ host, port, path: url, agent: false }, show);
    else http.request({ host, port, method: 'CONNECT', path: url.split('/')[2] }).end().on('connect', (response, socket) =>
      response.statusCode === 200 ? http.get(url, { createConnection: () => socket }, show) : (console.log(response.statusCode), socket.destroy()));`,
};
export const get = (url: string, how = '') => `node get.js '${url}' ${how}`;
