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
  projects: [
    { ...shared, displayName: 'unit', testMatch: ['**/*.test.ts'], testPathIgnorePatterns: ['/test/e2e/'] },
    {
      ...shared,
      displayName: 'e2e',
      testMatch: ['**/test/e2e/**/*.test.ts'],
      globalSetup: '<rootDir>/test/e2e/support/global-setup.ts',
    },
  ],
};
