// Node loads this at start-up, through NODE_OPTIONS. It listens to node:test, Jest, vitest and mocha, and appends to
// the log that hook_log.py reads. It adds no reporter, since that would displace the user's or clash with it.
"use strict";

// A test may replace these in their modules while it runs.
const { openSync, writeSync, closeSync, readFileSync, readlinkSync, realpathSync, statSync } = require("fs");
const { createRequire } = require("module");
const logPath = process.env.FDE_RUN_LOG;
const processId = `${process.pid}-${Math.random().toString(36).slice(2)}`;
const processes = [process.env.FDE_PROCESSES, isStartedByTest() && "in-test", processId].filter(Boolean).join(" ");
let runsBegun = 0;

// Nothing that goes wrong here may reach the program.
function quietly(action) {
  return (...values) => {
    try {
      return action(...values);
    } catch (error) {
      return undefined;
    }
  };
}

// python/lineage.py explains these signs.
function isStartedByTest() {
  const marks = ["PYTEST_CURRENT_TEST", "JEST_WORKER_ID", "VITEST_WORKER_ID"].map((name) => process.env[name]).join("");
  const parent = quietly(readlinkSync)(`/proc/${process.ppid}/exe`) || "";
  return !["", process.env.FDE_OUTER_TEST].includes(marks) || /\.test$|\/deps\/[^/]+$/.test(parent);
}

const append = quietly((...fields) => {
  const log = openSync(logPath, "a");
  writeSync(log, fields.map((field) => String(field).slice(0, 10000).replace(/[\t\n]/g, " ")).join("\t") + "\n");
  closeSync(log);
});

function begin(runner) {
  const id = `${processId}-${runsBegun++}`;
  append("begin", id, runner, processes);
  const run = {
    hasFailure: false,
    test(outcome, file, titles) {
      run.hasFailure = run.hasFailure || outcome === "failed";
      append("test", id, outcome, [file, ...titles].filter(Boolean).join("::"), file || "");
    },
    end: () => append("end", id),
  };
  return run;
}

// Calls `listener` ahead of the method. Returns a function that undoes this.
function before(prototype, method, listener) {
  const own = Object.getOwnPropertyDescriptor(prototype, method);
  const original = prototype[method];
  function listenAndCall(...values) {
    quietly(listener)(this, ...values);
    return original.apply(this, values);
  }
  Object.defineProperty(prototype, method, { value: listenAndCall, configurable: true, writable: true });
  return () => {
    if (own) Object.defineProperty(prototype, method, own);
    else delete prototype[method];
  };
}

// Hands over the first emitter of a kind, ahead of its first event, and then gets out of the way.
function findEmitter(prototype, isWanted, found) {
  const undo = before(prototype, "emit", (emitter, event) => {
    if (isWanted(emitter, event)) {
      undo();
      found(emitter);
    }
  });
}

// `node --test` runs each file in a process of its own, and each of those is logged as a run.
function watchNodeTests(file, source, isChildOfRunner) {
  let run = isChildOfRunner ? begin("node") : null;
  let hasTests = false;
  let isComplete = false;
  const titles = [];

  function record(outcome, test) {
    const { type, error } = test.details || {};
    const isSkipped = [test.skip, test.todo].some((mark) => mark !== undefined && mark !== false);
    const failedByItself = outcome === "failed" && !(error && error.failureType === "subtestsFailed");
    if (type !== "suite" || failedByItself) {
      run.test(isSkipped ? "skipped" : outcome, file || test.file, [...titles.slice(0, test.nesting), test.name]);
    }
  }

  const isTestsStream = (_, event) => event === "test:enqueue" || event === "test:start";
  findEmitter(require("stream").Readable.prototype, isTestsStream, (stream) => {
    run = run || begin("node");
    hasTests = true;
    isComplete = false;
    stream.on("test:start", quietly((test) => (titles[test.nesting] = test.name)));
    stream.on("test:pass", quietly((test) => record("passed", test)));
    stream.on("test:fail", quietly((test) => record("failed", test)));
    stream.on("test:plan", quietly((plan) => (isComplete = isComplete || plan.nesting === 0)));
  });

  process.on("beforeExit", () => (isComplete = isComplete || !hasTests));
  process.on("exit", (code) => {
    if (!run) return;
    const isPlainScript = !hasTests && !source.includes("node:test");
    if (code && !run.hasFailure && isChildOfRunner) run.test("failed", file, []);
    // Node passes any file that exits with 0. That means something only if the file asserts something.
    else if (isPlainScript && /^[^/*\n]*\b(assert(\.\w+)*|expect)\(/m.test(source)) run.test("passed", file, []);
    if (isComplete || isPlainScript || (code && !hasTests)) run.end();
  });
}

function watchMocha() {
  const isRunner = (emitter, event) => event === "start" && emitter.suite && typeof emitter.runSuite === "function";
  let run = null;
  findEmitter(require("events").prototype, isRunner, (runner) => {
    run = begin("mocha");
    const record = (outcome) => quietly((test) => run.test(outcome, test.file, test.titlePath()));
    runner.on("pass", record("passed")).on("fail", record("failed")).on("pending", record("skipped"));
    runner.on("end", run.end);
  });
  process.on("exit", (code) => {
    // mocha defines these just before it loads the first file, so a file has stopped it from starting.
    if (run || !(globalThis.describe || globalThis.suite)) return;
    run = begin("mocha");
    if (code) {
      run.test("failed", "", ["loading the test files"]);
      run.end();
    }
  });
}

function watchJest(program) {
  const core = createRequire(program).resolve("@jest/core");
  const { prototype } = createRequire(core)("@jest/reporters").SummaryReporter;
  const runs = new Map();
  before(prototype, "onRunStart", (reporter) => runs.set(reporter, begin("jest")));
  before(prototype, "onRunComplete", (reporter, _, results) => {
    const run = runs.get(reporter);
    for (const { testFilePath, testResults, testExecError } of results.testResults) {
      if (testExecError) run.test("failed", testFilePath, []);
      for (const { status, ancestorTitles, title } of testResults) {
        run.test(["passed", "failed"].includes(status) ? status : "skipped", testFilePath, [...ancestorTitles, title]);
      }
    }
    run.end();
  });
}

async function watchVitest(program) {
  const { pathToFileURL } = require("url");
  const load = (entry) => import(pathToFileURL(require("path").join(program, "../dist", entry)).href);
  const DefaultReporter = (await load("node.js")).DefaultReporter || (await load("reporters.js")).DefaultReporter;
  // The reporters that write for people all derive from this one. Before vitest 4 the output has to do.
  const { prototype } = Object.getPrototypeOf(DefaultReporter);
  if (!prototype.onTestRunStart || !prototype.onTestRunEnd) return;
  let run = null;
  before(prototype, "onTestRunStart", () => (run = run || begin("vitest")));
  before(prototype, "onTestRunEnd", (_, modules, unhandledErrors) => {
    if (!run) return;
    for (const testModule of modules) {
      const file = testModule.moduleId;
      if (testModule.errors().length) run.test("failed", file, []);
      for (const suite of testModule.children.allSuites()) {
        if (suite.errors().length) run.test("failed", file, suite.fullName.split(" > "));
      }
      for (const test of testModule.children.allTests()) {
        const { state } = test.result();
        const isDecided = state === "failed" || (state === "passed" && !test.options.fails);
        run.test(isDecided ? state : "skipped", file, test.fullName.split(" > "));
      }
    }
    if (unhandledErrors.length) run.test("failed", "", ["unhandled errors"]);
    run.end();
    run = null;
  });
}

const sourceOf = quietly((file) => (statSync(file).size < 1e6 ? readFileSync(file, "utf8") : ""));

function watch() {
  if (!logPath || !require("worker_threads").isMainThread) return;
  process.env.FDE_PROCESSES = processes;
  const options = process.execArgv.join(" ");
  const program = quietly(realpathSync)(process.argv[1]) || "";

  if (process.execArgv.includes("--test")) {
    begin("node").end(); // The runner has run even if it finds no file.
    if (/test-isolation[= ]none/.test(options)) watchNodeTests("", "node:test", false);
  } else if (/\/node_modules\/jest(-cli)?\/bin\//.test(program)) {
    watchJest(program);
  } else if (/\/node_modules\/vitest\/vitest\.mjs$/.test(program)) {
    watchVitest(program).catch(() => {});
  } else if (/\/node_modules\/mocha\/(bin|lib\/cli)\//.test(program)) {
    watchMocha();
  } else if (program) {
    const source = sourceOf(program) || "";
    const isChildOfRunner = Boolean(process.env.NODE_TEST_CONTEXT);
    if (isChildOfRunner || source.includes("node:test")) watchNodeTests(program, source, isChildOfRunner);
  }
}

quietly(watch)();
