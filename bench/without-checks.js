// Preloaded to time a synth with no checks, for which the product has no switch. The checks are not even loaded.
const uncalled = new Set(['checkDefinitions', 'checkCluster', 'checkFleet']);

class FleetChecks {
  needsEveryCluster = false;
}
for (const method of uncalled) {
  FleetChecks.prototype[method] = () => {
    uncalled.delete(method);
    return [];
  };
}

const id = require.resolve('../build/check');
require.cache[id] = { id, filename: id, loaded: true, exports: { FleetChecks } };

process.on('exit', () => {
  if (uncalled.size === 0) return;
  console.error(`The synth did not call ${[...uncalled].join(' or ')}, so its checks may have run.`);
  process.exitCode = 1;
});
