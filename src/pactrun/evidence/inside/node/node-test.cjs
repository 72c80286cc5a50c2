// A reporter for `node --test`, and a watch on the process that runs one of its files.
const { resolve } = require("path");
const report = require("./report.cjs");

module.exports = async function* (events) {
  yield report.line("start");
  const open = [];
  for await (const { type, data } of events) {
    if (type === "test:start") open.splice(data.nesting, Infinity, data.name);
    if (type !== "test:pass" && type !== "test:fail") continue;
    const isFile = data.nesting === 0 && (!data.file || resolve(data.name) === data.file);
    const file = data.file?.replace(/^file:[/][/]/, "") ?? resolve(data.name);
    const error = data.details?.error;
    const why = String(error?.cause?.stack ?? error?.message ?? "");
    const titles = isFile ? [] : [...open.slice(0, data.nesting), data.name];
    if (data.skip || data.todo) yield report.line("skipped", file, titles);
    else if (error?.failureType === "subtestsFailed") continue;
    else if (type === "test:fail") yield report.line(isFile ? "unloaded" : "failed", file, titles, why);
    else if (data.details?.type !== "suite") yield report.line("passed", file, titles);
  }
  yield report.line("end");
};

module.exports.watchFile = () => {
  delete process.env.PACT_CANARY;
  const canary = report.canary(() => {
    const runner = require("node:test");
    return { runner, test: runner.test, it: runner.it, describe: runner.describe, assert: require("node:assert") };
  });
  process.on("exit", canary);
  // The runner takes a file that exits with 0 for one that passed. Only the file itself may decide that.
  for (const name of ["exit", "reallyExit"]) {
    const exit = process[name];
    process[name] = function (...code) {
      const caller = String(new Error().stack).split("\n")[2] ?? "";
      if (!caller.includes(process.argv[1]) && !caller.includes("node:")) report.write("start");
      return exit.apply(this, code);
    };
  }
};
