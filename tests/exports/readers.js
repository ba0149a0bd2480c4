// Readers of the vendor's formats, which throw where MindStudio Insight or a script would go wrong.
// They assume nothing of pemsim, so they read the vendor's own files too.
import assert from "node:assert/strict";

/** An object for each row, by the names in the first. */
export function readCsv(text) {
  assert.ok(text.endsWith("\n") && !text.includes("\r"), "lines end in LF");
  const rows = [[]];
  let done = 0;
  for (const [whole, quoted, plain, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^",\n]*))(,|\n)/gy)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? plain);
    if (end === "\n") rows.push([]);
    done += whole.length;
  }
  assert.equal(done, text.length, "quotes are balanced");
  const [names, ...values] = rows.slice(0, -1);
  return values.map((row) => {
    assert.equal(row.length, names.length, row.join());
    return Object.fromEntries(names.map((name, index) => [name, row[index]]));
  });
}

function assertLongestFirst(rows) {
  rows.forEach((row, index) => {
    assert.match(`${row.call_count} ${row.cycles} ${row["running_time(us)"]}`, /^\d+ \d+ \d+\.\d\d0000$/);
    assert.ok(index === 0 || Number(rows[index - 1].cycles) >= Number(row.cycles), "sorted by cycles");
  });
  return rows;
}

export function readInstructionCsv(text) {
  assert.ok(text.startsWith("instr,addr,pipe,call_count,cycles,running_time(us),detail\n"));
  for (const line of text.trimEnd().split("\n").slice(1))
    assert.match(line, /^[^,]+,\d+,[A-Z0-9]+,.*,"\S*"$/);
  const rows = assertLongestFirst(readCsv(text));
  assert.equal(new Set(rows.map((row) => row.addr)).size, rows.length, "one row for each PC");
  return rows;
}

export function readCodeCsv(text) {
  assert.ok(text.startsWith("code,call_count,cycles,running_time(us)\n"));
  const rows = assertLongestFirst(readCsv(text));
  for (const row of rows) assert.match(row.code, /:\d+$/);
  return rows;
}

export function readBoardCsv(text) {
  for (const line of text.trimEnd().split("\n"))
    assert.ok(line.endsWith(","), "every line ends with a comma");
  const rows = readCsv(text);
  for (const row of rows.filter((one) => "block_id" in one)) {
    assert.match(`${row.block_id} ${row.sub_block_id}`, /^\d+ (cube0|vector[01])$/);
    const other = row.sub_block_id === "cube0" ? "aiv_" : "aic_";
    for (const [name, value] of Object.entries(row).slice(2, -1)) {
      assert.match(value, name.startsWith(other) ? /^NA$/ : /^(NA|\d+|\d+\.\d{6})$/, name);
      if (name.endsWith("_ratio") && value !== "NA") assert.ok(Number(value) <= 1, `${name} is a fraction`);
    }
  }
  return rows;
}

export function readTrace(text) {
  assert.match(text.slice(0, text.indexOf("[")), /"profilingType":\s*"op"/);
  const trace = JSON.parse(text);
  const count = (phase) => trace.traceEvents.filter(({ ph }) => ph === phase).length;
  for (const event of trace.traceEvents) {
    assert.match(event.ph, /^[MXBEstC]$/);
    if (event.ph !== "M") assert.ok(event.ts >= 0);
    if (event.ph === "X") assert.ok(event.dur >= 0);
    if (event.args?.pc_addr) assert.ok(Object.values(event.args).every((value) => typeof value === "string"));
  }
  assert.equal(count("B"), count("E"));
  assert.equal(count("s"), count("t"));
  return trace;
}

const hasKeys = (object, keys) => keys.split(" ").forEach((key) => assert.ok(key in object, key));

function checkColumns(text, cores, types, rows) {
  for (const [name, type] of Object.entries(types)) {
    for (const value of rows.map((row) => row[name])) {
      assert.notEqual(value, undefined, name);
      if (type !== 0 && Array.isArray(value)) assert.equal(value.length, cores.length, name);
      if (type === 1)
        assert.ok(
          [value].flat().every((number) => number === (number | 0)),
          `${name} fits 32 bits`,
        );
    }
    if (type === 2 || type === 4)
      assert.doesNotMatch(
        text,
        new RegExp(`"${name}":\\[([^\\]]*,)?-?\\d+[,\\]]`),
        `${name} has decimal points`,
      );
  }
}

const PAYLOAD_CHECKS = {
  3: (block, text) =>
    checkColumns(
      text,
      block.Cores,
      block["Files Dtype"].Lines,
      block.Files.flatMap((file) => file.Lines),
    ),
  4: (block, text) =>
    checkColumns(text, block.Cores, block["Instructions Dtype"].Instructions, block.Instructions),
  5: (block) => {
    hasKeys(block, "name soc op_type block_dim mix_block_dim device_id pid duration advice");
    const {
      head_name: heads,
      row,
      size,
    } = block[block.op_type === "mix" ? "mix_block_detail" : "block_detail"];
    assert.deepEqual(size, [row.length + 1, heads.length]);
    for (const { value } of row) assert.equal(value.length, heads.length);
  },
  6: (block) =>
    block.subblock_detail.forEach((row) => hasKeys(row, "block_id block_type name unit value origin_value")),
  7: (block) => block.subblock_detail.forEach((row) => hasKeys(row, "block_id block_type name unit value")),
  8: (block) =>
    block.core_memory_map.forEach((map) => {
      hasKeys(map, "core_no op_type soc advice");
      hasKeys(map.L2cache, "hit miss total_request hit_ratio");
      for (const unit of map.memory_unit) hasKeys(unit, "memory_path request bandwidth peak_ratio display");
    }),
  9: (block) => {
    for (const { header_name: heads, row, size } of block.table_per_block.flatMap(
      (one) => one.table_detail,
    )) {
      assert.equal(size[1], heads.length - 1);
      for (const { value } of row) assert.equal(value.length, size[1]);
    }
  },
  12: (block) =>
    block.op_detail
      .flatMap((core) => core.core_detail)
      .forEach((row) => hasKeys(row, "subcore_id subcore_type cycles throughput L2cache_hit_rate")),
  13: (block) =>
    block.multiple_rooflines
      .flatMap((chart) => chart.rooflines)
      .forEach((line) => hasKeys(line, "bw bw_name computility computility_name point ratio")),
  14: (block) =>
    block["Cacheline Records"].forEach((record, index) => {
      assert.equal(record["Cacheline Id"], index);
      for (const side of [record.Hit, record.Miss])
        assert.ok(side.Value[1] <= 1 && side.Value[0] > 0 === side["Address Range"].length > 0);
    }),
};

/** visualize_data.bin: its sources by path, and its other blocks by type. */
export function readBlocks(bytes) {
  assert.ok(bytes.readBigUInt64LE(0) > 0 && bytes[10] === 0x5a && bytes[11] === 0x5a, "the first header");
  const file = { sources: {}, blocks: {} };
  let at = 0;
  while (at < bytes.length) {
    const [length, type, padding] = [Number(bytes.readBigUInt64LE(at)), bytes[at + 8], bytes[at + 9]];
    assert.ok(
      length > padding && length % 4 === 0 && padding < 4 && bytes[at + 11] === 0x5a,
      `the header at ${at}`,
    );
    const start = at + 12 + (type === 1 ? 4096 : 0);
    const text = bytes.toString("utf8", start, start + length - padding);
    if (type === 1) file.sources[bytes.toString("utf8", at + 12, bytes.indexOf(0, at + 12))] = text;
    else file.blocks[type] ??= type === 2 ? readTrace(text) : JSON.parse(text);
    PAYLOAD_CHECKS[type]?.(file.blocks[type], text);
    at = start + length;
  }
  assert.equal(at, bytes.length);
  return file;
}
