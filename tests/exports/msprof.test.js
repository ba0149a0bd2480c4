// msprof op simulator, msprof op and msopprof.
import assert from "node:assert/strict";
import fs from "node:fs";
import { before, test } from "node:test";
import { readBlocks, readBoardCsv, readCodeCsv, readInstructionCsv, readTrace } from "./readers.js";
import { lineWith, mixedSource, root, sum, Workspace } from "./workspace.js";

const workspace = new Workspace();
const BOARD_FILES = [
  "ArithmeticUtilization",
  "L2Cache",
  "Memory",
  "MemoryL0",
  "MemoryUB",
  "OpBasicInfo",
  "PipeUtilization",
  "ResourceConflictRatio",
];
const loadLine = `${mixedSource}:${lineWith(mixedSource, "@load")}`;
let launch;

/** Returns the OPPROF folder and what was printed. */
function msprof(status, ...words) {
  const { stdout } = workspace.expect(status, "msprof", "op", ...words);
  return { folder: /Profiling results saved in (.*)/.exec(stdout)?.[1], stdout };
}

const list = (...names) => fs.readdirSync(workspace.path(...names)).sort();
const blocksIn = (...names) => readBlocks(fs.readFileSync(workspace.path(...names, "visualize_data.bin")));
const coresIn = (folder) => list(folder, "simulator").filter((name) => name.startsWith("core"));
const instructionsOf = (folder, core) =>
  readInstructionCsv(workspace.read(folder, "simulator", core, `${core}_instr_exe.csv`));

before(() => {
  workspace.buildMixed();
  workspace.pemsim("run", "--json", "run.json", "./mixed");
  [launch] = workspace.json("run.json").launches;
});

test("the simulator's tree and messages are the vendor's, and its totals are pemsim run's", () => {
  const { folder, stdout } = msprof(
    0,
    "simulator",
    "--soc-version=Ascend910B1",
    "--output=new/place",
    "./mixed",
  );
  assert.match(folder, /\/new\/place\/OPPROF_\d{14}_[A-Z]{16}$/);
  assert.match(
    stdout,
    /analysis start[^]*Running simulation task[^]*All task success[^]*\ncore0.cubecore0 {5}\d+\.\d+ +\d+\.\d+ *\n[^]*parse finished[^]*Welcome to next use/,
  );
  assert.deepEqual(list(folder), ["dump", "simulator"]);
  const cores = coresIn(folder);
  assert.deepEqual(cores.slice(0, 4), [
    "core0.cubecore0",
    "core0.veccore0",
    "core0.veccore1",
    "core1.cubecore0",
  ]);
  const rows = cores.flatMap((core) => instructionsOf(folder, core));
  assert.equal(
    sum(rows, (row) => row.call_count),
    launch.metrics.instructions,
  );
  assert.equal(
    sum(
      rows.filter((row) => row.instr === "MMAD" && row.pipe === "CUBE"),
      (row) => row.call_count,
    ),
    4 * 3 * 8,
  );
  assert.ok(
    rows.some(
      (row) =>
        row.instr === "WAIT_FLAG" &&
        row.pipe === "VECTOR" &&
        /^PIPE:MTE2,TRIGGERPIPE:VEC,FLAGID:\d,$/.test(row.detail),
    ),
  );
  const code = readCodeCsv(workspace.read(folder, "simulator/core0.veccore1/core0.veccore1_code_exe.csv"));
  assert.ok(Number(code.find((row) => row.code === loadLine).cycles) > 0);
  for (const name of fs.readdirSync(folder, { recursive: true }))
    assert.equal(fs.statSync(workspace.path(folder, name)).mode & 0o007, 0, name);

  const all = readTrace(workspace.read(folder, "simulator/trace.json")).traceEvents;
  const loads = all.filter(
    ({ ph, args }) => ph === "X" && args.process_bytes && args.code.split("\n")[0] === loadLine,
  );
  assert.equal(loads.length, 8 * 3);
  assert.equal(
    sum(all, ({ args }) => args?.process_bytes ?? 0),
    launch.metrics.gm_bytes,
  );
  const flow = all.find(({ ph, cat }) => ph === "s" && cat === "MTE2ToVECTOR");
  assert.deepEqual(
    all
      .filter(({ ph, id }) => ph === "B" && id === flow.id)
      .map(({ name }) => name)
      .sort(),
    ["SET_FLAG", "WAIT_FLAG"],
  );
  const own = readTrace(workspace.read(folder, "simulator/core0.cubecore0/trace.json")).traceEvents;
  assert.equal(own.filter(({ name, pid }) => name === "MMAD" && pid === 40).length, 3 * 8);
});

test("a cell of Insight's cache heatmap leads through an instruction to a line of its source", () => {
  const { sources, blocks } = blocksIn(msprof(0, "simulator", "./mixed").folder, "simulator");
  assert.deepEqual(Object.keys(blocks).map(Number), [2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 14]);
  assert.equal(sources[mixedSource], fs.readFileSync(mixedSource, "utf8"));
  const records = blocks[14]["Cacheline Records"];
  assert.deepEqual(
    [sum(records, (set) => set.Hit.Value[0]), sum(records, (set) => set.Miss.Value[0])],
    [launch.l2.hits, launch.l2.misses],
  );
  const lineAt = new Map(blocks[4].Instructions.map((row) => [row.Address, row["AscendC Inner Code"]]));
  const lines = new Set(
    records.flatMap((set) => set.Hit["Address Range"].map(([first]) => lineAt.get(first))),
  );
  assert.ok(lines.has(loadLine) && !lines.has(undefined));
  const line = blocks[3].Files.find((file) => file.Source === mixedSource).Lines.find((row) =>
    loadLine.endsWith(`:${row.Line}`),
  );
  assert.equal(
    sum(line["Process Bytes"], (bytes) => Math.max(bytes, 0)),
    1536 * 128 * 2,
  );
  assert.ok(blocks[13].multiple_rooflines.some((chart) => chart.title === "GM/L2"));
});

test("the board's eight tables agree with pemsim run", () => {
  const { stdout } = workspace.expect(0, "msopprof", "--aic-metrics=default,roofline", "./mixed");
  const folder = /saved in (.*)/.exec(stdout)[1];
  assert.match(stdout, /Operator Basic Information:\n\n\tOp Name: scaled<.*\n\tOp Type: mix\n/);
  assert.deepEqual(list(folder), [...BOARD_FILES.map((name) => `${name}.csv`), "dump", "visualize_data.bin"]);
  const tables = Object.fromEntries(
    BOARD_FILES.map((name) => [name, readBoardCsv(workspace.read(folder, `${name}.csv`))]),
  );
  const [basic] = tables.OpBasicInfo;
  assert.deepEqual(
    [basic["Op Name"], basic["Task Duration(us)"], basic["Block Dim"], basic["Mix Block Dim"]],
    [launch.kernel, launch.duration_us.toFixed(6), "4", "8"],
  );
  const total = (table, pattern) =>
    sum(
      tables[table].flatMap(Object.entries).filter(([name, value]) => pattern.test(name) && value !== "NA"),
      ([, value]) => value,
    );
  assert.equal(total("L2Cache", /cache_hit$/), launch.l2.hits);
  assert.equal(total("L2Cache", /miss_allocate$/), launch.l2.misses);
  assert.equal(total("Memory", /main_memory_datas/) * 1024, launch.metrics.gm_bytes);
  assert.equal(total("ArithmeticUtilization", /cube_fops/), 2 * 1536 * 128 * 512);
  assert.equal(total("ArithmeticUtilization", /cube_fp16_ratio/), total("PipeUtilization", /cube_ratio/));
  assert.ok(total("PipeUtilization", /aiv_scalar_wait_id3_time/) > 0);
  assert.deepEqual(
    tables.Memory.slice(2, 4).map((row) => `${row.block_id} ${row.sub_block_id}`),
    ["0 vector1", "1 cube0"],
  );
  assert.equal(blocksIn(folder).blocks[5].duration, launch.duration_us);
});

test("options choose launches, cores and metrics", () => {
  const several = msprof(
    0,
    "--launch-count=2",
    "--kernel-name=other|*scal*",
    "--aic-metrics=L2Cache",
    "--application=./mixed 3",
  ).folder;
  const [kernel] = list(several);
  assert.deepEqual(list(several, kernel), ["0", "1"]);
  assert.match(
    list(several, kernel, "1").join(),
    /^L2Cache_\d{17}\.csv,OpBasicInfo_\d{17}\.csv,dump,visualize_data.bin$/,
  );

  const { folder } = msprof(
    0,
    "simulator",
    "--core-id=1",
    "--aic-metrics=PipeUtilization,PMSampling",
    "./mixed",
  );
  assert.deepEqual(coresIn(folder), ["core1.cubecore0", "core1.veccore0", "core1.veccore1"]);
  assert.ok(instructionsOf(folder, "core1.veccore0").every((row) => row.instr !== "SET_FLAG"));
  const counters = readTrace(workspace.read(folder, "simulator/trace.json")).traceEvents.filter(({ name }) =>
    /TOTAL/.test(name),
  );
  assert.ok(
    Math.abs(sum(counters, ({ args }) => args["throughput(MB/s)"]) * 1.048576 - launch.metrics.gm_bytes) < 10,
  );

  const again = msprof(0, "simulator", `--export=${folder}/dump`).folder;
  assert.equal(coresIn(again).length, 12);
  assert.doesNotMatch(msprof(0, "--kill=on", "./mixed").stdout, /PASSED/);
});

test("a failed run exits non-zero, and a rejected command line with 255", () => {
  const failed = msprof(1, "simulator", "./mixed", "1", "9");
  assert.match(failed.stdout, /\[ERROR\].*status 9/);
  assert.equal(coresIn(failed.folder).length, 12);
  assert.match(msprof(2, "--kernel-name=absent", "./mixed").stdout, /no kernel's name matches/);
  for (const [message, ...words] of [
    [/argument --output miss value/, "--output", "x", "./mixed"],
    [/unexpected argument --kill/, "simulator", "--kill=on", "./mixed"],
    [/from 1 to 5000/, "--launch-count=0", "./mixed"],
    [/metric Default is not supported/, "simulator", "--aic-metrics=Default", "./mixed"],
    [/exactly one of/, "--config=a.json", "./mixed"],
    [/Ascend910X/, "simulator", "--soc-version=Ascend910X", "./mixed"],
    [/cannot run/, "./absent"],
    [/no dump folder/, "simulator", "--export=."],
  ]) {
    assert.match(msprof(255, ...words).stdout, message);
  }
});

test("--config launches a kernel of a device-only object, and saves its outputs", () => {
  workspace.pemsim("cc", "--device-only", "-g", `-I${root}/examples`, mixedSource, "-o", "kernels.o");
  const ones = (count) => Buffer.alloc(2 * count, "003c", "hex");
  fs.writeFileSync(workspace.path("a.bin"), ones(1536 * 512));
  fs.writeFileSync(workspace.path("b.bin"), ones(512 * 128));
  const tensor = (param_type, name, shape) => ({
    param_type,
    name,
    shape,
    type: "float16",
    data_path: `${name}.bin`,
  });
  const run = (status, changes, shape = [512, 128]) => {
    const param_desc = [
      tensor("input", "a", [1536, 512]),
      tensor("input", "b", shape),
      tensor("output", "c", [1536, 128]),
    ];
    const config = {
      kernel_name: launch.kernel,
      kernel_path: "kernels.o",
      blockdim: 4,
      mode: "ca",
      magic: "RT_DEV_BINARY_MAGIC_ELF",
      test_cases: [{ case_name: "one", param_desc }],
    };
    fs.writeFileSync(workspace.path("case.json"), JSON.stringify({ ...config, ...changes }));
    return msprof(status, "simulator", "--config=case.json");
  };
  assert.equal(blocksIn(run(0, {}).folder, "simulator").blocks[5].duration, launch.duration_us);
  assert.deepEqual(
    fs.readFileSync(workspace.path("msopt_test_result/one/c.bin")),
    Buffer.alloc(2 * 1536 * 128, "0064", "hex"),
  );
  assert.match(run(255, { magic: undefined }).stdout, /Json config error, param:\[magic\] is not exist\./);
  assert.match(run(255, { mode: "onboard" }).stdout, /must be ca/);
  assert.match(run(255, { kernel_name: "absent" }).stdout, /has only scaled/);
  assert.match(run(255, { kernel_path: "a.bin" }).stdout, /pemsim cc --device-only/);
  assert.match(run(255, {}, [512, 64]).stdout, /b.bin has 131072 bytes/);
});
