// JavaScript twin of index.pir.
"use strict";
const { measure, mix, nextRandom } = require("./timing");

function build(n) {
  const index = {};
  for (let i = 0; i < 6 * n; i++) (index[`word${nextRandom() % n}`] ??= []).push(Math.floor(i / 50));
  return index;
}

function walk(index) {
  return Object.entries(index).reduce((total, [word, pages]) => total + mix(word.length, ...pages), 0);
}

measure(build, walk);
