#!/usr/bin/env node
require('../build/cli/module-cache').cacheModules();
require('../build/main').main();
