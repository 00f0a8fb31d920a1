// Preloaded into the CLI. It counts the calls that change a file or the registry, and at the one that KILL_AT names,
// as "<number> <before|half|after>", it kills its own process. With no KILL_AT it lists the calls in KILL_LOG.
const fs = require('node:fs');
const http = require('node:http');

const [target, manner] = (process.env.KILL_AT ?? '').split(' ');
const { writeFileSync } = fs;
const calls = [];
const die = () => process.kill(process.pid, 'SIGKILL');
const firstHalf = (data = '') => Buffer.from(data).subarray(0, Buffer.byteLength(data) >> 1);
const isDue = (call) => calls.push(call) === Number(target);
const exists = (file) => fs.existsSync(file);

/** Each function, and whether a call changes anything. */
const CHANGES = {
  mkdirSync: (folder) => !exists(folder),
  rmSync: exists,
  rmdirSync: (folder) => exists(folder) && fs.readdirSync(folder).length === 0,
  unlinkSync: exists,
  renameSync: exists,
  linkSync: exists,
  copyFileSync: exists,
  chmodSync: exists,
  symlinkSync: () => true,
  writeFileSync: () => true,
};
for (const [name, changes] of Object.entries(CHANGES)) {
  const original = fs[name];
  fs[name] = (...args) => {
    if (changes(args[0]) && isDue(`${name} ${args[name === 'renameSync' ? 1 : 0]}`)) {
      if (manner === 'half') writeFileSync(args[0], firstHalf(args[1]));
      die();
    }
    return original(...args);
  };
}

const { request } = http;
http.request = (url, options) => {
  const outgoing = request(url, options);
  if (['GET', 'HEAD'].includes(options.method) || !isDue(`request ${options.method} ${url.pathname}`)) return outgoing;
  if (manner === 'before') die();
  if (manner === 'half') {
    outgoing.end = (body) => {
      outgoing.write(firstHalf(body), die);
      return outgoing;
    };
  }
  return outgoing.prependListener('response', die);
};

if (!target) process.on('exit', () => writeFileSync(process.env.KILL_LOG, JSON.stringify(calls)));
