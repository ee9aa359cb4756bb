// What the JavaScript twins share. Arguments: SIZE ROUNDS [json]
"use strict";
const v8 = require("v8");

function mix(check, ...values) {
  for (const value of values) check = (check * 31 + value) % 1000000007;
  return check;
}

let state = 1;

function nextRandom() {
  return state = state * 48271 % 2147483647;
}

function bestOfRounds(action) {
  let best = Infinity, result;
  for (let round = 0; round < Number(process.argv[3]); round++) {
    result = null;
    const start = performance.now();
    result = action();
    best = Math.min(best, (performance.now() - start) / 1000);
  }
  return [best, result];
}

function measure(build, walk) {
  const [encode, decode] =
    process.argv[4] === "json" ? [JSON.stringify, JSON.parse] : [v8.serialize, v8.deserialize];
  const graph = build(Number(process.argv[2]));
  const [freezeS, image] = bestOfRounds(() => encode(graph));
  const [thawS, copy] = bestOfRounds(() => decode(image));
  const times = `freeze_s=${freezeS.toFixed(6)} thaw_s=${thawS.toFixed(6)}`;
  console.log(`${times} bytes=${Buffer.byteLength(image)} check=${walk(copy)}`);
}

module.exports = { measure, mix, nextRandom };
