// Jest compiles lib/ only for its own process, so jest.config.js has `runAll` start this file as its worker.
require('ts-node').register({ transpileOnly: true, dir: __dirname });
require('../../lib/exec/pool-worker.ts');
