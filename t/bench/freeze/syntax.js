// JavaScript twin of syntax.pir.
"use strict";
const { measure, mix, nextRandom } = require("./timing");

const symbols = Array.from({ length: 200 }, (_, i) => ({ name: `name${i}` }));

function expression(depth) {
  const state = nextRandom();
  const kind = state % (depth ? 8 : 2), rest = Math.floor(state / 8);
  if (kind === 0) return symbols[rest % 200];
  if (kind === 1) return { value: rest % 1000 };
  if (kind === 2) {
    return { callee: symbols[rest % 200], arguments: Array.from({ length: rest % 3 }, () => expression(depth - 1)) };
  }
  return { operator: "+-*/"[rest % 4], left: expression(depth - 1), right: expression(depth - 1) };
}

function build(n) {
  return Array.from({ length: n }, () => expression(9));
}

function walk(node, check = 0) {
  if ("name" in node) return mix(check, node.name.length);
  if ("value" in node) return mix(check, node.value);
  if ("callee" in node) return walk(node.arguments, walk(node.callee, check));
  if ("operator" in node) return walk(node.right, walk(node.left, mix(check, node.operator.charCodeAt(0))));
  return node.reduce((sum, item) => walk(item, sum), check);
}

measure(build, walk);
