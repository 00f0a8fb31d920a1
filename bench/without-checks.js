// Preloaded to time a synth with no checks, for which the product has no switch. The checks are not even loaded.
const fs = require('node:fs');

const uncalled = new Set();

function skipped(name) {
  uncalled.add(name);
  return () => {
    uncalled.delete(name);
    return [];
  };
}

class PolicyRun {
  needsEveryCluster = false;
}
for (const method of ['unusedExemptions', 'checkCluster', 'checkFleet']) {
  PolicyRun.prototype[method] = skipped(`PolicyRun.${method}`);
}

const STAND_INS = {
  'check-cluster': { checkCluster: skipped('checkCluster') },
  'delivery/contents': { checkContents: skipped('checkContents') },
  'delivery/destinations': { checkDestinations: skipped('checkDestinations') },
  'delivery/sizes': { checkSizes: skipped('checkSizes') },
  'exclusive-names': { checkExclusiveNames: skipped('checkExclusiveNames') },
  'policies/policy-run': { PolicyRun },
};

const build = fs.readFileSync(require.resolve('../build/fleet/build'), 'utf8');
for (const [, file] of build.matchAll(/require\(["']\.\.\/check\/(.+?)["']\)/g)) {
  const exports = STAND_INS[file];
  if (!exports) throw new Error(`A synth now runs lib/check/${file}.ts. Give it a stand-in in ${__filename}.`);
  const id = require.resolve(`../build/check/${file}`);
  require.cache[id] = { id, filename: id, loaded: true, exports };
}

process.on('exit', () => {
  if (uncalled.size === 0) return;
  console.error(`The synth did not call ${[...uncalled].join(' or ')}, so its checks may have run.`);
  process.exitCode = 1;
});
