// A Jest reporter, added to the settings as Jest reads them.
'use strict';

const { TREE, only, writeResult } = require('./report.cjs');
const running = require('./running.cjs');

const OUTCOMES = { passed: 'passed', failed: 'failed' };
const WORKER_DIED = /Jest worker encountered|A jest worker process/;

let complete = true;

class Reporter {
  static attach(jestConfig) {
    const { readConfigs } = jestConfig;
    jestConfig.readConfigs = async (...parameters) => {
      const read = await readConfigs(...parameters);
      if (!running.claim('jest')) return read;
      running.finishIfEmpty();
      const globalConfig = reporting(read.globalConfig);
      return {
        ...read,
        globalConfig,
        configs: only.length ? read.configs.map(narrowed) : read.configs,
      };
    };
  }

  onRunStart() {
    running.hasTests = true;
  }

  onTestResult(_, { testFilePath: file, testResults, testExecError, failureMessage, console }) {
    const logs = (console ?? []).map((entry) => `console.${entry.type}: ${entry.message}`);
    for (const { fullName, status, failureMessages } of testResults) {
      const output = status === 'failed' ? [...failureMessages, ...logs].join('\n') : '';
      writeResult(file, [fullName], OUTCOMES[status] ?? 'skipped', output);
    }
    if (testExecError) {
      const died = WORKER_DIED.test(testExecError.message);
      complete &&= !died;
      writeResult(file, [], died || testResults.length ? 'failed' : 'broken', failureMessage ?? '');
    }
  }

  onRunComplete(_, { wasInterrupted }) {
    running.finish(complete && !wasInterrupted);
  }
}

function reporting(config) {
  return Object.freeze({
    ...config,
    bail: 0,
    reporters: [...(config.reporters ?? [['default', {}]]), [__filename, {}]],
    // Jest turns verbose for a single file, and then hands reporters no logs.
    verbose: config.verbose ?? false,
    ...(only.length && { passWithNoTests: true, coverageThreshold: undefined }),
  });
}

function narrowed(project) {
  const wanted = only.map((path) => (TREE + path).replace(/[^\w/]/g, '\\$&'));
  const testPathIgnorePatterns = [...project.testPathIgnorePatterns, `^(?!(${wanted.join('|')})$)`];
  return Object.freeze({ ...project, testPathIgnorePatterns });
}

module.exports = Reporter;
