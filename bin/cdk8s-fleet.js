#!/usr/bin/env node
require('../build/main').main();
