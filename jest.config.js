const shared = {
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  moduleNameMapper: {
    '^cdk8s-fleet$': '<rootDir>/lib/index.ts',
    '^\\./pool-worker$': '<rootDir>/test/support/pool-worker.js',
  },
  roots: ['<rootDir>/test'],
};

module.exports = {
  testTimeout: 120_000,
  // Jest's default leaves one core idle, which on two cores is half.
  maxWorkers: Math.max(2, require('node:os').availableParallelism() - 1),
  // Workers grow with each file, and a large process is slow to start git.
  workerIdleMemoryLimit: '500MB',
  projects: [
    {
      ...shared,
      displayName: 'unit',
      // Reading a global through the sandbox is slow, and these are read in every hot loop.
      sandboxInjectedGlobals: ['Array', 'Map', 'Math', 'Number', 'Object', 'Set', 'String', 'Symbol'],

      testMatch: ['**/*.test.ts'],
      testPathIgnorePatterns: ['/test/e2e/', '\\.slow\\.test'],
    },
    {
      ...shared,
      displayName: 'e2e',
      testMatch: ['**/test/e2e/**/*.test.ts', '**/*.slow.test.ts'],
      globalSetup: '<rootDir>/test/e2e/support/global-setup.ts',
    },
  ],
};
